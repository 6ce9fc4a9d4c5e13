package fix

import (
	"math"

	"github.com/mdsync/mdsync/internal/style"
)

// If T is further than a window from T₀, then T ← T + fraction · (T₀ − T).
var _ = style.About{
	Name:      "temp/rescale",
	Arguments: "The interval, two temperatures, the window and the fraction",
	Values:    "The energy taken",
}.RegisterFix(func(d *style.Definition) style.Fix {
	interval := d.Interval()
	wanted := readTarget(d)
	window := d.Float("a window")
	fraction := d.Float("a fraction")
	return newRescaler(d, interval, wanted, func(_ *style.Step, present, wanted, _ float64) float64 {
		if math.Abs(present-wanted) <= window {
			return present
		}
		return present + float64(fraction*(wanted-present))
	})
})
