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
		if rank.StaleReads != nil && (first == nil || rank.StaleReads[0].Step < first.StaleReads[0].Step) {
			first = &s.PerRank[k]
		}
	}
	if first == nil {
		return s.Wrong + "\nNo skipped sync would have changed a value. Another strategy, a dump or a fix may need one."
	}
	read := first.StaleReads[0]
	return fmt.Sprintf("%s\nIt first mattered at step %d, on rank %d:\n%s",
		s.Wrong, read.Step, first.Rank, strings.TrimSuffix(StaleRead(read), "\n"))
}

// StaleRead shows the stale value beside the true one.
func StaleRead(l profile.StaleRead) string {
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
