package diagnose

import (
	"fmt"

	"github.com/mdsync/mdsync/internal/tools/advise"
	"github.com/mdsync/mdsync/internal/tools/recording"
)

// largeShare is the share of the loops' time from which copies are the verdict.
const largeShare = 0.1

func verdictf(kind, format string, args ...any) advise.Verdict {
	return advise.Verdict{Kind: kind, Text: fmt.Sprintf(format, args...)}
}

func (d *Diagnosis) verdict() advise.Verdict {
	all, space := sum(d.Runs...), d.recording.Ranks[0].Space
	whole := "the loop's time"
	if all.loops == 0 {
		whole = "the job's time"
	}
	copies, kernels := all.share(all.CopySeconds), all.share(all.KernelWaitSeconds)
	switch {
	case recording.HidesCopies(space):
		return verdictf("unknown", "This lmp keeps its atoms in the memory space %s, which is managed by "+
			"the driver or is new to mdsync. So the recording cannot tell what copies cost.", space)
	case space == "Host":
		return verdictf("none", "This lmp's Kokkos keeps its atoms on the host, so there is nothing to copy.")
	case len(d.links.Slow) > 0 && all.share(d.links.Slow[0].LostSeconds) >= recording.Noticeable:
		return d.slowVerdict(all, whole)
	case all.loops == 0 && (copies < largeShare || !d.Finished && d.recording.Log.Runs == nil):
		return verdictf("unknown", "The recording shows no loop, so it cannot tell what share of one the copies "+
			"take. They took %s of the job's %s, with its set-up.", percent(copies), seconds(all.Seconds))
	case copies >= largeShare:
		return copiesVerdict(all, whole)
	case d.recording.Gaps != "":
		return verdictf("unknown", "Copies take only %s of %s on the ranks that were recorded, "+
			"but a rank that is missing may be slow.", percent(copies), whole)
	case kernels >= 0.5:
		return verdictf("compute", "Copies are not the problem. The wait for the GPU's kernels takes %s of %s, "+
			"and copies take %s.", percent(kernels), whole, percent(copies))
	}
	return verdictf("none", "Copies are not the problem: they take %s of %s. The wait for kernels takes %s, and "+
		"the other %s is host code and MPI, which the log's timing breakdown divides.",
		percent(copies), whole, percent(kernels), percent(1-copies-kernels))
}

func (d *Diagnosis) slowVerdict(all Run, whole string) advise.Verdict {
	slow := d.links.Slow[0]
	text := fmt.Sprintf("Rank %d, on host %s, has a slow link between host and GPU. The other ranks lose %s "+
		"waiting for it, which is %s of %s.", slow.Rank.Rank, slow.Host, seconds(slow.LostSeconds),
		percent(all.share(slow.LostSeconds)), whole)
	if len(d.SlowRanks) > 1 {
		text += fmt.Sprintf(" It is the worst of %d slow ranks.", len(d.SlowRanks))
	}
	return advise.Verdict{Kind: "slow-link", Text: text}
}

func copiesVerdict(all Run, whole string) advise.Verdict {
	copies, kernels := all.share(all.CopySeconds), all.share(all.KernelWaitSeconds)
	text := fmt.Sprintf("Copies between host and GPU take %s of %s (%s of %s).",
		percent(copies), whole, seconds(all.CopySeconds), seconds(all.Seconds))
	if rest := 1 - copies - kernels; max(rest, kernels) > copies && all.loops > 0 {
		largest := map[bool]string{false: "Host code and MPI take", true: "The wait for the GPU's kernels takes"}
		text = fmt.Sprintf("%s %s of %s, and copies between host and GPU take %s.",
			largest[kernels > rest], percent(max(rest, kernels)), whole, percent(copies))
	}
	switch ofCopies := func(seconds float64) string { return percent(seconds / all.CopySeconds) }; {
	case all.loops == 0:
	case len(all.Causes) > 0 && all.Causes[0].Seconds >= max(all.UnexplainedSeconds, all.OwnSeconds):
		first := all.Causes[0]
		text += fmt.Sprintf(" %s causes %s of the copying.", first.subject(), ofCopies(first.Seconds))
	case all.UnexplainedSeconds > all.OwnSeconds:
		text += fmt.Sprintf(" No line of the script explains %s of the copying.", ofCopies(all.UnexplainedSeconds))
	default:
		text += fmt.Sprintf(" LAMMPS makes %s of the copying itself, when a run starts or ends or lists are built.",
			ofCopies(all.OwnSeconds))
	}
	return advise.Verdict{Kind: "copies", Text: text}
}

func (c Cause) subject() string {
	if c.Style == "MPI" {
		return "An MPI that is not GPU-aware"
	}
	return fmt.Sprintf("The %s %s %v", c.Style, map[bool]string{false: "at", true: "on"}[c.Line == 0], c.Place)
}

func percent(share float64) string {
	switch {
	case share >= 0.0995:
		return fmt.Sprintf("%.0f%%", 100*share)
	case share >= 0.0005:
		return fmt.Sprintf("%.1f%%", 100*share)
	}
	return "under 0.1%"
}

func seconds(value float64) string {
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
