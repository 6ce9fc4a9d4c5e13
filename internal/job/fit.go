package job

import (
	"context"
	"math"

	"github.com/mdsync/mdsync/internal/fault"
)

// Fit finds the value of a cost, from 0 up, at which a step takes so many seconds. It leaves the cost at that.
func (s *Scenario) Fit(
	ctx context.Context, seconds float64, set func(cost float64), guess float64,
) (cost float64, err error) {
	defer fault.Catch(&err)
	excess := func(cost float64) float64 {
		set(cost)
		result := fault.Must(s.Run(ctx))
		return result.Seconds.Wall/float64(result.TimedSteps) - seconds
	}
	// The time is nearly linear in any cost, so the secant method needs few rounds.
	const rounds, most = 6, 1e6
	before, cost := 0.0, guess
	missedBefore := excess(before)
	if missedBefore >= 0 {
		return 0, nil
	}
	for range rounds {
		missed := excess(cost)
		if math.Abs(missed) < 1e-4*seconds {
			break
		}
		next := 4 * cost // while the cost hides behind something else
		if missed != missedBefore {
			next = cost - missed*(cost-before)/(missed-missedBefore)
		}
		before, missedBefore, cost = cost, missed, min(max(next, 0), most)
	}
	set(cost)
	return cost, nil
}
