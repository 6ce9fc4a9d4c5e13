package pair

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/words"
)

// MaxPoints limits a table file's section, and the table that pair style table makes of it.
const MaxPoints = 1 << 20

// section is one function of a table file.
type section struct {
	energy, force spline
	inner, outer  float64
	bits          int         // if the points are those of a bitmap
	forceSlopes   *[2]float64 // at both ends, if the file gives them
}

func readSection(f file, keyword string) *section {
	for first := ""; first != keyword; {
		words, _ := f.Words()
		if len(words) == 0 {
			f.Failf("the file ends with no section %.40q", keyword)
		}
		first = words[0]
	}
	s, points := &section{}, 0
	var args words.List
	var ends []float64
	var grid string
	readEnds := func(keyword string) func() {
		return func() {
			grid, ends = keyword, []float64{args.Positive("two distances"), args.Positive("two distances")}
			if ends[0] >= ends[1] {
				fault.Raisef("the distances must rise")
			}
		}
	}
	var mapped bitmap
	args.Left, _ = f.Words()
	f.Check(fault.Try(func() {
		args.Options(map[string]func(){
			"N":      func() { points = int(args.Int("a count", 2, MaxPoints)) },
			"R":      readEnds("R"),
			"RSQ":    readEnds("RSQ"),
			"BITMAP": readEnds("BITMAP"),
			"FPRIME": func() { s.forceSlopes = &[2]float64{args.Float("two slopes"), args.Float("two slopes")} },
		})
		if points == 0 {
			fault.Raisef("expected N and the number of points")
		}
		if grid == "BITMAP" {
			s.bits = bits.TrailingZeros(uint(points))
			if points != 1<<s.bits {
				fault.Raisef("a bitmap's N must be a power of two")
			}
			mapped = newBitmap(s.bits, ends[0], ends[1])
		}
	}))

	var r, energy, force []float64
	for k := range points {
		words := f.line(4, fmt.Sprintf("point %d of %d: an index, r, the energy and the force", k+1, points))
		f.Float(words[0])
		distance, along := f.Float(words[1]), float64(k)/float64(points-1)
		switch {
		case grid == "BITMAP":
			distance = mapped.distance(k)
		case ends != nil && k == points-1:
			distance = ends[1]
		case grid == "RSQ":
			distance = math.Sqrt(ends[0]*ends[0] + (ends[1]*ends[1]-ends[0]*ends[0])*along)
		case ends != nil:
			distance = ends[0] + (ends[1]-ends[0])*along
		}
		if distance <= 0 || distance > 1e12 || k > 0 && distance <= r[k-1] {
			f.Failf("the distances must rise, from above 0 to at most 1e12")
		}
		r = append(r, distance)
		energy = append(energy, f.Float(words[2])*f.energy)
		force = append(force, f.Float(words[3])*f.energy)
	}
	if grid == "BITMAP" {
		first := mapped.firstLine(points)
		energy, force = slices.Concat(energy[first:], energy[:first]), slices.Concat(force[first:], force[:first])
	}
	last := points - 1
	s.inner, s.outer = r[0], r[last]
	if ends != nil {
		s.inner, s.outer = ends[0], ends[1]
	}
	slopes := [2]float64{(force[1] - force[0]) / (r[1] - r[0]), (force[last] - force[last-1]) / (r[last] - r[last-1])}
	if s.forceSlopes != nil {
		slopes = [2]float64{s.forceSlopes[0] * f.energy, s.forceSlopes[1] * f.energy}
		s.forceSlopes = &slopes
	}
	s.energy, s.force = newSpline(r, energy, -force[0], -force[last]), newSpline(r, force, slopes[0], slopes[1])
	return s
}
