// Package explain watches the real tracker of rank 0, and says what crossed at each step and why.
package explain

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/engine/transfer"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/job"
	"github.com/mdsync/mdsync/internal/text/words"
	"github.com/mdsync/mdsync/internal/tools/report"
	"github.com/mdsync/mdsync/md"
)

// MaxSteps limits how many steps are explained, so that the record holds them all.
const MaxSteps = 10_000

type validity struct{ present, onHost, onDevice md.Field }

func validityOf(present md.Field, valid gpu.Validity[md.Field]) validity {
	return validity{present, valid[gpu.Host], valid[gpu.Device]}
}

func (v validity) of(field md.Field) string {
	return map[[2]bool]string{
		{true, true}: "both", {true, false}: "host", {false, true}: "device", {}: "not computed",
	}[[2]bool{v.onHost&field != 0, v.onDevice&field != 0}]
}

func (v validity) String() string {
	var parts []string
	both, either := v.onHost&v.onDevice, v.onHost|v.onDevice
	for _, fields := range []md.Field{both, v.onHost &^ both, v.onDevice &^ both, ^either} {
		fields &= v.present
		if fields != 0 {
			parts = append(parts, fmt.Sprintf("%s: %v", v.of(fields), fields))
		}
	}
	return strings.Join(parts, "; ")
}

// moment is the tracker at the end of a step, before and after output.
type moment struct {
	first, last   int64  // steps with no output, the same state and the same copies are merged
	fixes         string // what fixes and computes moved, and the syncs that were skipped
	before, after validity
	requests      []transfer.Request
}

// Run executes a program without writing its files. The process with rank 0 gets the text.
func Run(
	ctx context.Context, launcher comm.Launcher, program *config.Program, options job.Options,
) (string, *summary.Summary, error) {
	var moments []moment
	options.Detail = true
	options.NoFiles = true
	options.NoExpect = true
	options.Log = nil
	options.Watch = func(step int64, tracker *gpu.Tracker, requests []transfer.Request, fetch func()) {
		now := moment{first: step, last: step, before: validityOf(tracker.Valid()), requests: requests}
		fetch()
		now.after = validityOf(tracker.Valid())
		moments = append(moments, now)
	}
	result, err := job.Run(ctx, launcher, program, options)
	if result == nil {
		return "", nil, err
	}

	var moves []profile.Transfer
	forFixes := map[int64][]profile.Transfer{}
	for _, move := range result.PerRank[0].Transfers {
		switch move.Purpose {
		case profile.ForOutput:
			moves = append(moves, move)
		case profile.ForFix:
			forFixes[move.Step] = append(forFixes[move.Step], move)
		}
	}
	text := fmt.Sprintf("%s under %s: rank 0 of %d, %s.\n",
		result.Input.Name, result.Sync, result.Ranks, words.Count(result.Steps, "step")) +
		"A field is valid on the host, the device or both, or is not computed. Only a stale one moves.\n" +
		"Each step makes x and v stale on the host. A list build sorts the atoms, and so makes every field stale.\n"
	var out strings.Builder
	if result.Wrong != "" {
		text = result.Wrong + "\n" + text
	}
	skipped := map[int64]string{}
	for _, read := range result.PerRank[0].StaleReads {
		skipped[read.Step] += report.StaleRead(read)
	}
	for _, m := range merged(moments, forFixes, skipped) {
		moves = m.describe(&out, moves, options.Forget)
	}
	own := result.PerRank[0]
	fmt.Fprintf(&out, "\nIn all, rank 0 copied %d bytes for output, of which %d were never read.\n",
		own.OutputBytes, own.UnreadBytes)
	if own.FixBytes.Both() > 0 {
		fmt.Fprintf(&out, "For fixes and computes it copied %d down and %d up. "+
			"A field goes up only when the device next reads it.\n", own.FixBytes.Down, own.FixBytes.Up)
	}
	return text + out.String(), result, err
}

func merged(moments []moment, forFixes map[int64][]profile.Transfer, skipped map[int64]string) (fewer []moment) {
	for _, now := range moments {
		now.fixes = describeFixes(forFixes[now.first]) + skipped[now.first]
		delete(forFixes, now.first) // a later run may start on the same step
		delete(skipped, now.first)
		n := len(fewer) - 1
		if n >= 0 && now.requests == nil && fewer[n].requests == nil &&
			fewer[n].before == now.before && fewer[n].fixes == now.fixes {
			fewer[n].last = now.first
		} else {
			fewer = append(fewer, now)
		}
	}
	return fewer
}

// describeFixes gives a line to each series of copies that go one way for one asker.
func describeFixes(moves []profile.Transfer) (text string) {
	for len(moves) > 0 {
		first, bytes := moves[0], int64(0)
		var fields []string
		for ; len(moves) > 0 && moves[0].Asker == first.Asker && moves[0].Upload == first.Upload; moves = moves[1:] {
			fields, bytes = append(fields, moves[0].What), bytes+moves[0].Bytes
		}
		text += fmt.Sprintf("  %-4s %-34s %10d  %s\n", first.Way(), strings.Join(fields, " "), bytes, first.Asker)
	}
	return text
}

// describe prints a moment, and returns the transfers that are left for later ones.
func (m moment) describe(out *strings.Builder, moves []profile.Transfer, forgotten md.Field) []profile.Transfer {
	if m.requests == nil {
		steps := fmt.Sprint("step ", m.first)
		if m.last != m.first {
			steps = fmt.Sprintf("steps %d-%d", m.first, m.last)
		}
		if m.fixes == "" {
			fmt.Fprintf(out, "\n%s: no output, so nothing moves (%v)\n", steps, m.before)
		} else {
			fmt.Fprintf(out, "\n%s: no output, and a step copies these bytes (%v)\n%s", steps, m.before, m.fixes)
		}
		return moves
	}
	fmt.Fprintf(out, "\nstep %d\n%s", m.first, m.fixes)
	var wanted md.Field
	for _, request := range m.requests {
		wanted |= request.Fields
		needs := request.Fields.String()
		if request.Sums != 0 {
			needs = strings.TrimSpace(needs + " sums")
		}
		fmt.Fprintf(out, "  %s needs %s\n", request.Asker, needs)
	}
	row := func(what, before, after string, moved bool, otherwise string) {
		var move profile.Transfer
		at := slices.IndexFunc(moves, func(t profile.Transfer) bool { return t.Step == m.first && t.What == what })
		if moved && at >= 0 {
			move = moves[at]
			otherwise, moves = move.Asker, slices.Delete(moves, at, at+1)
		}
		out.WriteString(strings.TrimRight(fmt.Sprintf("  %-8s %-7s %-7s %10d %10d  %s",
			what, before, after, move.Bytes, move.Unread, otherwise), " ") + "\n")
	}
	fmt.Fprintf(out, "  %-8s %-7s %-7s %10s %10s  %s\n", "field", "before", "after", "bytes", "unread", "asked by")
	rest := m.before // the fields that need no row
	for field := range atom.Each(m.before.present) {
		moved := m.after.onHost&^m.before.onHost&field != 0
		wentUp := m.after.onDevice&^m.before.onDevice&field != 0
		var remark string
		switch {
		case forgotten&field != 0 && wentUp:
			remark = "(forgotten: the device keeps its old copy)"
		case forgotten&field != 0 && (moved || wanted&field != 0):
			remark = "(forgotten: the host keeps its old copy)"
		case wentUp:
			remark = "(it went up, and is counted above)"
		case wanted&field != 0 && !moved:
			remark = "(the host's copy is still good)"
		}
		if moved || remark != "" {
			row(field.String(), m.before.of(field), m.after.of(field), moved, remark)
			rest.present &^= field
		}
	}
	row("sums", "", "", true, "")
	if rest.present != 0 {
		fmt.Fprintf(out, "  nothing else moves (%v)\n", rest)
	}
	return moves
}
