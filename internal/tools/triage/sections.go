package triage

import (
	"cmp"

	"github.com/mdsync/mdsync/internal/text/words"
)

// slowestGPU is how many times longer than the model a real GPU's kernels may take. One die of an MI250X takes five.
const slowestGPU = 5

// unbooked returns the share of the loop that the force kernels take outside Pair, if they are so many times slower
// than the model's.
func (j Job) unbooked(slower float64) float64 {
	return j.of(slower*j.Script.KernelSeconds) - j.share("Pair")
}

func kernels(why string) *Finding {
	return found("kernels", "compute", "The GPU is busy, so only less work or more GPUs will help. "+Record, "%s", why)
}

func cannotTell(what string) *Finding {
	return found("cannot-tell", "unknown", Record,
		"A GPU's time is counted wherever the host waits for it, so the log cannot tell that wait from %s.", what)
}

// explain says what the largest section holds, unless a cause that shows elsewhere accounts for it.
func (j Job) explain(section string) Finding {
	switch {
	case section == "Sync":
		return *cmp.Or(j.imbalance(),
			found("imbalance", "imbalance", Record, "Some ranks have more to do than others."))
	case j.NoGPU && section == "Comm":
		return *found("messages", "communication", "Use fewer ranks.",
			"The run had no GPU, so that is time in messages.")
	case j.NoGPU:
		return *j.noGPU()
	case section == "Comm":
		return *j.explainComm()
	case section == "Modify":
		return *j.explainModify()
	case section == "Kspace":
		return *cmp.Or(j.kspace(), cannotTell("the k-space solver's own work"))
	case section == "Neigh":
		return *found("lists", "compute", "A thicker skin, with neigh_modify check yes, makes list builds rarer.",
			"The lists were built %d times in %d steps.", max(j.Logged.Builds, 0), j.Logged.Steps)
	case section == "Output" || section == "Other":
		return *j.explainOutput(section)
	}
	return *cmp.Or(j.hostPair(), kernels("That is computing, and not copies."))
}

const waitsForKernels = "That is the wait for the GPU's kernels, which is counted where the host next needs a result"

func (j Job) explainComm() *Finding {
	switch comm := j.share("Comm"); {
	case j.Ranks == 1 && j.Script.Whole:
		return kernels(waitsForKernels + ": one rank sends no message.")
	case j.Ranks == 1:
		return cannotTell("copies, and one rank sends no message")
	case j.Unaware:
		return j.unaware()
	case j.sharedGPU() != nil:
		return j.sharedGPU()
	case j.unbooked(1) >= comm/2:
		return kernels(waitsForKernels + ". The forces alone are modelled to take " +
			words.Seconds(j.Script.KernelSeconds) + ".")
	case j.fewAtoms() != nil:
		return j.fewAtoms()
	case j.Script.KernelSeconds > 0 && j.unbooked(slowestGPU) < comm/2, j.share("Pair") >= large:
		return found("messages", "communication",
			"Check that each rank has a GPU of its own and the network card beside it, and try fewer nodes. "+Record,
			"The wait for the force kernels is too short to explain that, so it is time in messages.")
	}
	return cannotTell("the time of messages")
}

func (j Job) explainModify() *Finding {
	switch s := j.Script; {
	case j.charges() != nil:
		return j.charges()
	case s.Whole && !s.HostFixes:
		return kernels(waitsForKernels + ": no fix spends much time on the host.")
	case j.unbooked(1) >= j.share("Modify")/2:
		return kernels(waitsForKernels + ". The forces alone are modelled to take " + words.Seconds(s.KernelSeconds) +
			".")
	case s.HostFixes && (j.share("Pair") >= large ||
		s.KernelSeconds > 0 && j.unbooked(slowestGPU) < j.share("Modify")/2):
		return found("copies", "copies", "Change the lines that are listed below. "+Record,
			"That is fixes on the host and their copies, of which %s causes most. The copies alone are modelled "+
				"to take %s of the time.", s.Copier, words.Percent(min(j.of(s.CopySeconds), 1)))
	}
	return cannotTell("the fixes' own work and their copies")
}

func (j Job) explainOutput(section string) *Finding {
	switch {
	case j.Script.Copier != "":
		return found("copies", "copies", "Write less often, and change the lines that are listed below. "+Record,
			"Output is made on the host, after a copy of every array. Of all copies, %s causes most.", j.Script.Copier)
	case section == "Output":
		return found("output", "compute",
			"Write less often, or fewer columns. With % in a dump's name, each rank writes its own file.",
			"That is the host's own work: the computes that output asks for, and writing the files.")
	}
	return cannotTell("the copies for output, which are counted there too")
}

func (j Job) withoutSections() Finding {
	if j.NoGPU {
		return *j.noGPU()
	}
	if j.Script.Whole && j.Script.Copier == "" && j.Findings() == nil {
		return *found("cannot-tell", "none", Record, "The script makes no copies that matter.")
	}
	return *found("cannot-tell", "unknown", "Leave out post no and timer off, so that LAMMPS prints one. "+Record,
		"So it cannot tell where the time goes.")
}
