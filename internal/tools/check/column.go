package check

import (
	"fmt"
	"math"
)

// difference is a pair of values that may be too far apart.
type difference struct {
	order int // among all comparisons
	where string
	a, b  float64
}

func (d difference) String() string {
	return fmt.Sprintf("%s is %.12g in REF and %.12g in NEW", d.where, d.a, d.b)
}

// column compares one column's values. Its default --abstol depends on all of them,
// so until the end it keeps the distances that only that bound could excuse.
type column struct {
	relative, absolute float64
	scaled             bool // absolute is yet to be found
	sizes              magnitudes
	distances          []float64
	// records are the differences that were wider than all before. Whatever the bound, the first beyond it is one.
	records []difference
	worst   difference
}

func newColumn(name string, options Options) *column {
	c := &column{relative: defaultRelative, sizes: magnitudes{}}
	if relative, given := options.Relative.of(name); given {
		c.relative = relative
	}
	absolute, given := options.Absolute.of(name)
	c.absolute, c.scaled = absolute, !given
	return c
}

// excess returns how many times over the kinder bound a difference is.
func (c *column) excess(a, b float64) float64 {
	const tiny = math.SmallestNonzeroFloat64 * (1 << 60)
	return math.Abs(a-b) / max(c.absolute, c.relative*(math.Abs(a)/2+math.Abs(b)/2), tiny)
}

func (c *column) compare(order int, where func() string, a, b float64) {
	c.sizes.add(a)
	excess := c.excess(a, b)
	if !(excess > 1) { // NaN has been dealt with
		return
	}
	c.distances = append(c.distances, math.Abs(a-b))
	if last := len(c.records) - 1; last < 0 || math.Abs(a-b) > math.Abs(c.records[last].a-c.records[last].b) {
		c.records = append(c.records, difference{order, where(), a, b})
	}
	if excess > c.excess(c.worst.a, c.worst.b) {
		c.worst = difference{order, where(), a, b}
	}
}

// settle fixes the absolute bound. It returns how many values are beyond both, and a few with the first and worst.
func (c *column) settle(floor float64) (count int, notable []difference) {
	if c.scaled {
		c.absolute = max(c.relative*c.sizes.median(floor), floor)
	}
	for _, distance := range c.distances {
		if distance > c.absolute {
			count++
		}
	}
	for _, d := range append(c.records, c.worst) {
		if math.Abs(d.a-d.b) > c.absolute {
			notable = append(notable, d)
		}
	}
	return count, notable
}
