package check

import (
	"fmt"
	"slices"

	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/md"
)

// cell is a box that may be tilted.
type cell struct {
	origin md.Vec
	edges  [3]md.Vec
}

// readCell reads the three lines after ITEM: BOX BOUNDS, whose further words say which form they have.
func readCell(lines *textfile.Lines, form []string) *cell {
	general, tilted := slices.Contains(form, "abc"), slices.Contains(form, "xy")
	width := 2
	if general {
		width = 4
	} else if tilted {
		width = 3
	}
	var rows [3][4]float64
	for axis := range 3 {
		for k, word := range expect(lines, width) {
			rows[axis][k] = lines.Float(word)
		}
	}
	c := &cell{}
	if general { // each line has an edge, and one coordinate of the origin
		for axis, values := range rows {
			c.edges[axis], c.origin[axis] = md.Vec(values[:3]), values[3]
		}
		return c
	}
	// The bounds are those of the upright box around the tilted one.
	xy, xz, yz := rows[0][2], rows[1][2], rows[2][2]
	c.edges[1][0], c.edges[2][0], c.edges[2][1] = xy, xz, yz
	below, above := md.Vec{min(0, xy, xz, xy+xz), min(0, yz)}, md.Vec{max(0, xy, xz, xy+xz), max(0, yz)}
	for axis, values := range rows {
		c.origin[axis] = values[0] - below[axis]
		c.edges[axis][axis] = values[1] - above[axis] - c.origin[axis]
	}
	return c
}

func (c *comparer) cells(at place, a, b *cell) {
	for axis := range 3 {
		bound := func() string { return fmt.Sprintf("a bound of the box along %c", 'x'+axis) }
		c.values(at, "box", bound, a.origin[axis], b.origin[axis])
		c.values(at, "box", bound, a.origin[axis]+a.edges[axis][axis], b.origin[axis]+b.edges[axis][axis])
		for edge := range 3 {
			if edge != axis && (a.edges[edge][axis] != 0 || b.edges[edge][axis] != 0) {
				tilt := func() string { return fmt.Sprintf("the box's tilt %c%c", 'x'+axis, 'x'+edge) }
				c.values(at, "box", tilt, a.edges[edge][axis], b.edges[edge][axis])
			}
		}
	}
}
