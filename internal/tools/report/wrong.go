package report

import (
	"fmt"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/engine/summary"
)

// WrongNote says that a run skipped syncs on purpose, and what first came of it. For any other it returns "".
func WrongNote(s *summary.Summary) string {
	if s.Wrong == "" {
		return ""
	}
	var first *summary.Rank
	for k, rank := range s.PerRank {
		if rank.Lapses != nil && (first == nil || rank.Lapses[0].Step < first.Lapses[0].Step) {
			first = &s.PerRank[k]
		}
	}
	if first == nil {
		return s.Wrong + "\nNo skipped sync would have changed a value. Another strategy, a dump or a fix may need one."
	}
	lapse := first.Lapses[0]
	return fmt.Sprintf("%s\nIt first mattered at step %d, on rank %d:\n%s",
		s.Wrong, lapse.Step, first.Rank, strings.TrimSuffix(Lapse(lapse), "\n"))
}

// Lapse shows the stale value beside the true one.
func Lapse(l profile.Lapse) string {
	what, staleSide, trueSide := "down for", "host", "device"
	if l.Upload {
		what, staleSide, trueSide = "up from", "device", "host"
	}
	var t text
	t.linef("  %s did not go %s %s, so slot %d is", l.What, what, l.Asker, l.Slot)
	t.linef("    stale on the %-7s %s", staleSide+":", l.Stale)
	t.linef("    true on the %-8s %s", trueSide+":", l.True)
	return t.String()
}
