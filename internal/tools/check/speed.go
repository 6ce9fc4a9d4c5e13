package check

import (
	"fmt"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/summary"
)

const (
	// With fewer repeats, two ranges often miss each other by chance.
	fewestRepeats = 3
	// leastChange is what a machine may drift by between two comparisons, which neither one's spread shows.
	leastChange = 0.05
)

// speed fails a run that is slower, as far as that can be told.
func speed(a, b *summary.Summary) Finding {
	if a.Predicted() {
		return predictedSpeed(a.FOM, b.FOM)
	}
	if reason := doubt(a, b); reason != "" {
		return undecided("speed", "%s", reason)
	}
	was, is := timing(a), timing(b)
	figures := fmt.Sprintf("%s in NEW and %s in REF", speeds(b), speeds(a))
	switch {
	case is.SlowerThan(was) && is.Median > (1+leastChange)*was.Median:
		return failed("speed", "it is slower: %s", figures)
	case was.SlowerThan(is) && was.Median > (1+leastChange)*is.Median:
		return passed("speed", "it is faster: %s", figures)
	}
	return undecided("speed", "%s are within their spreads, or %g%%", figures, 100*leastChange)
}

func predictedSpeed(was, is float64) Finding {
	figures := fmt.Sprintf("%v Matom-steps/s in NEW and %v in REF", is, was)
	switch {
	case is < was:
		return failed("speed", "it is predicted to be %.3g%% slower: %s", 100*(1-is/was), figures)
	case is > was:
		return passed("speed", "it is predicted to be faster: %s", figures)
	}
	return passed("speed", "the predicted speed is the same, %v Matom-steps/s", is)
}

// doubt says why two measured speeds cannot be compared, or returns "".
func doubt(a, b *summary.Summary) string {
	for _, s := range []*summary.Summary{a, b} {
		switch {
		case s.Comparison == nil || len(s.Comparison.FOMs) < fewestRepeats:
			return fmt.Sprintf("that needs --slowdown, or the summaries of predict, "+
				"or of compare with --repeats %d or more", fewestRepeats)
		case s.FOM <= 0 || slices.Min(s.Comparison.FOMs) <= 0:
			return "no step was timed"
		case s.Crowding() != "":
			return s.Crowding()
		}
	}
	if a.DeviceName != b.DeviceName || a.Kernel != b.Kernel {
		return "the two ran on different devices or kernels"
	}
	if a.Modelled != b.Modelled {
		return "only one of the two has times from a link model"
	}
	return ""
}

// timing is for a million atom-steps.
func timing(s *summary.Summary) summary.Timing {
	return summary.TimingOf(1/s.FOM, s.FOM, s.Comparison.FOMs)
}

func speeds(s *summary.Summary) string {
	unit := "Matom-steps/s"
	if s.Modelled {
		unit = "modelled " + unit
	}
	return fmt.Sprintf("%.4g (%.4g to %.4g) %s",
		s.FOM, slices.Min(s.Comparison.FOMs), slices.Max(s.Comparison.FOMs), unit)
}
