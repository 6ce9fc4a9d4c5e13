package check

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/textfile"
)

const (
	defaultRelative = 1e-3
	// roundOff is the least default --abstol. Sums that should vanish, such as the momentum, are noise below it.
	roundOff = 1e-10
	// anyColumn is the key of a bound for the columns that have none of their own.
	anyColumn = ""
)

// Bounds are the values of --tol or of --abstol, by column.
type Bounds map[string]float64

// ParseBounds reads a flag's values: each is NUMBER, or COLUMN=NUMBER.
func ParseBounds(flag string, given []string) Bounds {
	bounds := Bounds{}
	for _, text := range given {
		at := strings.LastIndex(text, "=")
		value, err := textfile.Float(strings.TrimSpace(text[at+1:]))
		if err != nil || value < 0 || at == 0 {
			fault.Raise(fault.Inputf("%s: %.60q must be a number from 0 up, or COLUMN=NUMBER", flag, text))
		}
		bounds[keywordOf(strings.TrimSpace(text[:max(at, 0)]))] = value
	}
	return bounds
}

func (b Bounds) of(column string) (value float64, given bool) {
	twin, _, _ := twinOf(column)
	for _, name := range []string{column, twin, anyColumn} {
		value, given = b[name]
		if given {
			break
		}
	}
	return value, given
}

// columns lists those that have a bound of their own.
func (b Bounds) columns() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(b)), func(name string) bool { return name == anyColumn })
}

// describe gives the general bound, and then the exceptions.
func (b Bounds) describe(otherwise string) string {
	if value, given := b[anyColumn]; given {
		otherwise = fmt.Sprint(value)
	}
	var own []string
	for _, name := range b.columns() {
		own = append(own, fmt.Sprintf("%s=%g", name, b[name]))
	}
	if own == nil {
		return otherwise
	}
	return fmt.Sprintf("%s (but %s)", otherwise, strings.Join(own, ", "))
}

// magnitudes is a histogram of absolute values, with eight bins for each factor of two.
type magnitudes map[uint64]int

const bitsWithinBin = 49

func (m magnitudes) add(value float64) { m[math.Float64bits(math.Abs(value))>>bitsWithinBin]++ }

// median returns the lower one of those above a floor, or 0.
// A mean would let one huge row, such as a minimization's first, excuse all the others.
func (m magnitudes) median(floor float64) float64 {
	edge := func(bin uint64) float64 { return math.Float64frombits(bin << bitsWithinBin) }
	bins := slices.DeleteFunc(slices.Sorted(maps.Keys(m)), func(bin uint64) bool {
		return !(edge(bin) > floor && edge(bin) <= math.MaxFloat64)
	})
	left := 0
	for _, bin := range bins {
		left += m[bin]
	}
	for _, bin := range bins {
		left -= 2 * m[bin]
		if left <= 0 {
			return edge(bin)
		}
	}
	return 0
}

// digits is the most that a file has printed of any number.
type digits struct{ significant, decimals int }

func (d *digits) add(word string) {
	mantissa, power, scientific := strings.Cut(strings.ToLower(word), "e")
	whole, fraction, _ := strings.Cut(strings.TrimLeft(mantissa, "+-"), ".")
	if fraction == "" { // a count, or a number that happens to be round
		return
	}
	significant := len(whole) + len(fraction)
	if whole == "0" {
		significant = len(strings.TrimLeft(fraction, "0"))
	}
	exponent := 0
	if scientific {
		exponent, _ = strconv.Atoi(power) // it has been read as a number
	}
	d.significant, d.decimals = max(d.significant, significant), max(d.decimals, len(fraction)-exponent)
}

// explain reports whether rounding to these digits can make two values differ as they do.
func (d *digits) explain(a, b float64) bool {
	const slack = 1.000001 // for the subtraction's own rounding
	leading := math.Floor(math.Log10(max(math.Abs(a), math.Abs(b))))
	lastDigit := math.Pow(10, max(leading+1-float64(d.significant), -float64(d.decimals)))
	return d.significant > 0 && math.Abs(a-b) <= slack*lastDigit
}
