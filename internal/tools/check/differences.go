package check

import (
	"fmt"
	"maps"
	"slices"
)

// floor returns roundOff, or less in units such as si, where every energy and length is tiny.
func (c *comparer) floor() float64 {
	unit := 0.0
	for _, name := range []string{"pe", "ke", "etotal", "epair", "evdwl", "vol", "lx", "box", "x"} {
		if column := c.columns[name]; column != nil {
			unit = max(unit, column.sizes.median(0))
		}
	}
	if unit == 0 {
		return roundOff
	}
	return roundOff * min(unit, 1)
}

// judgeValues reports those that meet neither bound. It returns the columns that only round-off excuses.
func (c *comparer) judgeValues() (noise map[string]bool) {
	var first, worst difference
	total, worstExcess, floor := 0, 0.0, c.floor()
	noise = map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(c.columns)) {
		column := c.columns[name]
		count, notable := column.settle(floor)
		if column.scaled && count == 0 && column.distances != nil && column.sizes.median(floor) == 0 {
			noise[name] = true
		}
		total += count
		for _, d := range notable {
			if first.order == 0 || d.order < first.order {
				first = d
			}
			if excess := column.excess(d.a, d.b); excess > worstExcess || worst.order == 0 {
				worst, worstExcess = d, excess
			}
		}
	}
	if total > 0 {
		c.problem("%d of %d values differ\n  first: %v\n  worst: %v%s", total, c.compared, first, worst, c.hint(worst))
	}
	return noise
}

// hint says so if a difference may come from printing alone.
func (c *comparer) hint(d difference) string {
	for _, side := range []string{"REF", "NEW"} {
		if c.printed[side].explain(d.a, d.b) {
			return fmt.Sprintf("\n  That is within the digits that %s printed. Loosen the tolerance, or print more: "+
				"thermo_modify and dump_modify take format float %%.15g", side)
		}
	}
	return ""
}
