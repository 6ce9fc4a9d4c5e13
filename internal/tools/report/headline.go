package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/text/words"
)

// Headline gives the one finding of a run or of one case of a comparison, and what to do about it.
func Headline(runs []*summary.Summary) (finding, action string) {
	base := runs[0]
	switch {
	case base.Comparison == nil:
		return fmt.Sprintf("Under %s, this run made %s Matom-steps/s, and was blocked on copies for %s of its time.",
				strategyLabel(base), speed(base.FOM), words.Percent(base.Seconds.Sync/max(base.Seconds.Wall, 1e-300))),
			"To see what the other strategies would change, give the same input to mdsync compare."
	case noSpeed(base):
		return fmt.Sprintf("Under %s, copies block each rank for %s ms a step.", base.Sync,
			perStep(base, base.Seconds.Sync)), base.Comparison.NoSpeed
	case doubt(base) != "":
		return counts(runs)[0], doubt(base)
	}
	finding, _ = blame(base)
	if base.Predicted() {
		return finding, bestRemedy(base)
	}
	fastest := slices.MaxFunc(runs, func(a, b *summary.Summary) int { return cmp.Compare(a.FOM, b.FOM) })
	if !runTiming(base).SlowerThan(runTiming(fastest)) {
		return finding, "These runs cannot tell which strategy is fastest. Use a quieter machine, or more steps."
	}
	return finding, fmt.Sprintf("Use --sync %s, whose median was %.2f times as fast as that of %s.",
		fastest.Sync, fastest.FOM/base.FOM, base.Sync)
}

// bestRemedy prefers binding wherever it helps, since that alone changes neither the results nor the output.
func bestRemedy(base *summary.Summary) string {
	helping := slices.DeleteFunc(slices.Clone(base.Comparison.Remedies), func(r summary.Remedy) bool {
		return r.ChangesLAMMPS || r.Gain < 1+smallLoss
	})
	if len(helping) == 0 {
		return "Nothing: no change that a LAMMPS user can make is predicted to gain 5%."
	}
	best := helping[max(slices.IndexFunc(helping, func(r summary.Remedy) bool { return r.Change == summary.Bind }), 0)]
	change := best.Change
	if change == summary.Bind {
		change += " to the cores and the memory nearest to their GPUs"
	}
	return fmt.Sprintf("%s. That is predicted to take the speed from %s to %s Matom-steps/s.",
		strings.ToUpper(change[:1])+change[1:], speed(base.FOM), speed(best.FOM))
}
