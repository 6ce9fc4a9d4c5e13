package words

import (
	"fmt"

	"github.com/dustin/go-humanize/english"
)

// Count spells a number of things, as in "1 rank" and "2 ranks".
func Count[N int | int64](n N, noun string) string {
	return fmt.Sprint(n, " ", english.PluralWord(int(n), noun, ""))
}

// Percent spells a share for a sentence.
func Percent(share float64) string {
	switch {
	case share >= 0.0995:
		return fmt.Sprintf("%.0f%%", 100*share)
	case share >= 0.0005:
		return fmt.Sprintf("%.1f%%", 100*share)
	}
	return "under 0.1%"
}

// Figure spells a number with three digits, or with all that come before its point.
func Figure(value float64) string {
	if value >= 999.5 && value < 1e15 {
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.3g", value)
}

// Seconds spells a time for a sentence.
func Seconds(value float64) string {
	switch {
	case value >= 99.95:
		return fmt.Sprintf("%.0f s", value)
	case value >= 0.1:
		return fmt.Sprintf("%.3g s", value)
	case value >= 1e-3:
		return fmt.Sprintf("%.3g ms", 1e3*value)
	}
	return fmt.Sprintf("%.0f µs", 1e6*value)
}
