package triage

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/mdsync/mdsync/internal/text/words"
)

// Each method of this file looks for one cause, and returns nil if the job shows no sign of it.

// Record is the next step wherever a log cannot tell.
const Record = "Run the job under mdsync record, which times the copies and the kernels on each rank."

func found(kind, verdict, next, format string, args ...any) *Finding {
	return &Finding{Kind: kind, Text: fmt.Sprintf(format, args...), Next: next, verdict: verdict}
}

func (f *Finding) worth(share float64) *Finding {
	f.share = share
	return f
}

func (j Job) noGPU() *Finding {
	if !j.NoGPU {
		return nil
	}
	return found("no-gpu", "compute", "Start a LAMMPS that has Kokkos for your GPU with -k on g N -sf kk.",
		"The log is of a run with no GPU, which copies nothing. Any copies below are those that a GPU would make.")
}

func (j Job) copies() *Finding {
	// Uploads for the pair style are booked in Pair, and every other copy outside it.
	share := min(j.of(j.Script.CopySeconds), 2*(1-j.share("Pair")), 1)
	if j.Script.Copier == "" || j.NoGPU || share < large || j.Script.HostPair != "" && j.share("Pair") > 0.5 {
		return nil
	}
	if unaware := j.unaware(); unaware != nil && j.Script.CopierIsMPI && j.Logged.Sections != nil {
		return nil
	}
	return found("copies", "copies", "Change the lines that are listed below. "+Record,
		"Copies between host and GPU are modelled to take %s of the time, and %s causes most of them.",
		words.Percent(share), j.Script.Copier).worth(share)
}

// unevenWork returns how far the ranks' times differ in the sections that do not wait for other ranks.
func (j Job) unevenWork() (overMean, overLeast float64) {
	for _, name := range []string{"Pair", "Bond", "Neigh"} {
		s := j.Logged.Sections[name]
		overMean, overLeast = overMean+s.Max-s.Mean, overLeast+s.Max-s.Min
	}
	return overMean, overLeast
}

// slowOutput looks for the original report. The copy for output is booked in Other, and the wait for it in Output.
func (j Job) slowOutput() *Finding {
	output := j.Logged.Sections["Output"]
	_, uneven := j.unevenWork()
	share := j.of(output.Max - output.Min - uneven)
	if share < large || output.Max < 2*output.Min || j.NoGPU {
		return nil
	}
	evidence := fmt.Sprintf("The ranks' times for output run from %s to %s", words.Seconds(output.Min),
		words.Seconds(output.Max))
	if fewAreLong := output.Mean < (output.Min+output.Max)/2; fewAreLong && j.Script.Dump != "" {
		return found("slow-output", "unknown", Record+" If the copies are fast, put % in the dump's name.",
			"%s. The log cannot tell whether a slow host holds the others up, or rank 0, which writes the %s.",
			evidence, j.Script.Dump).worth(share)
	}
	return found("slow-output", "slow-link",
		Record+" It names the host. Binding each rank to the CPUs and the memory beside its GPU is the usual cure.",
		"%s, so they wait for one that is slow there. Most often that rank has a slow link between host and GPU.",
		evidence).worth(share)
}

func (j Job) atomsEach() float64 { return float64(j.Atoms) / float64(j.Ranks) }

func (j Job) imbalance() *Finding {
	const uneven = 1.3
	if j.Ranks == 1 {
		return nil
	}
	var evidence []string
	lost, _ := j.unevenWork()
	share := j.of(lost)
	if share >= large {
		evidence = append(evidence,
			fmt.Sprintf("the busiest rank computes %s longer than the mean", words.Seconds(lost)))
	}
	if fullest := j.Logged.Owned / j.atomsEach(); j.Atoms > 0 && fullest >= uneven {
		evidence = append(evidence, fmt.Sprintf("the fullest rank has %.2g times the mean number of atoms", fullest))
		share = max(share, min(1-1/fullest, 1-j.share("Pair")))
	}
	if evidence == nil {
		return nil
	}
	if j.atomsEach() < j.Script.FullAtoms/100 { // so few cannot be even, and balancing them would not help
		share = 0
	}
	return found("imbalance", "imbalance",
		"Add the command balance, or choose a grid with processors that cuts across the empty parts of the box.",
		"The work is uneven, and the other ranks wait: %s.", strings.Join(evidence, ", and ")).worth(share)
}

func (j Job) hostPair() *Finding {
	if j.Script.HostPair == "" || j.NoGPU {
		return nil
	}
	return found("host-pair", "compute",
		"Use a LAMMPS that has this style on the GPU, or run on CPUs with a rank for each core.",
		"The %s runs on the host, so one core for each rank computes the forces while the GPU waits. "+
			"Curing the copies would not change that.", j.Script.HostPair).worth(j.share("Pair"))
}

func (j Job) unaware() *Finding {
	switch {
	case j.Ranks == 1 || j.NoGPU:
	case j.Unaware:
		return found("unaware-mpi", "communication",
			"Use an MPI that is built for your GPUs, and switch that on: Cray's MPICH needs "+
				"MPICH_GPU_SUPPORT_ENABLED=1, MVAPICH MV2_USE_CUDA=1, and Spectrum MPI the flag -gpu.",
			"MPI is not GPU-aware here, so every message is packed on the host, and the positions are copied there "+
				"and back at every step.")
	case j.MayBeUnaware:
		return found("unaware-mpi", "communication", "Compare a short run with one that has -pk kokkos gpu/aware off.",
			"LAMMPS warns that it cannot tell whether MPI is GPU-aware, and takes it to be.")
	}
	return nil
}

func (j Job) sharedGPU() *Finding {
	if j.RanksPerGPU <= 1 || j.NoGPU {
		return nil
	}
	return found("shared-gpu", "communication",
		"Start one rank for each GPU. Keep more only if styles on the host need the cores, and then run NVIDIA's MPS.",
		"The job puts %.3g ranks on each GPU, where they take turns and wait for each other.", j.RanksPerGPU)
}

func (j Job) fewAtoms() *Finding {
	each := j.atomsEach() * max(j.RanksPerGPU, 1)
	if j.Atoms == 0 || each >= j.Script.FullAtoms || j.NoGPU || j.Script.HostPair != "" || j.Ranks == 1 && !j.Timed() {
		return nil
	}
	next, unit := "Use fewer GPUs, or a larger system.", "rank"
	if j.Ranks == 1 {
		next = "A system this small may run as fast on CPUs. Several such jobs can share one GPU."
	}
	if j.RanksPerGPU > 1 {
		unit = "GPU"
	}
	return found("few-atoms", "communication", next,
		"There are %.0f atoms for each %s, and a GPU is modelled to need about %.0f to reach half of its best speed. "+
			"Below that, the fixed costs of kernels and messages dominate.", each, unit,
		max(100*math.Round(j.Script.FullAtoms/100), math.Ceil(each)))
}

// costly reports whether a section takes a large share, or else may, since there is no breakdown.
func (j Job) costly(section string) bool {
	return j.Logged.Sections == nil || j.share(section) >= 2*large
}

func (j Job) kspace() *Finding {
	if j.share("Kspace") < 2*large && (j.Script.KSpace == "" || !j.costly("Kspace")) {
		return nil
	}
	return found("kspace", "compute",
		"A longer Coulomb cutoff moves work from k-space to the pair style at the same accuracy. Also try fewer GPUs.",
		"The %s sums over all ranks at every step, which scales worse than the pair forces do. "+
			"Its time in a log also holds the wait for the pair kernels.", cmp.Or(j.Script.KSpace, "k-space solver"))
}

func (j Job) charges() *Finding {
	if j.Script.Charges == "" || !j.costly("Modify") {
		return nil
	}
	return found("charge-equilibration", "compute",
		"See whether a wider tolerance for that fix keeps your results. Also try fewer GPUs.",
		"The %s solves for the charges at every step, with messages and sums over all ranks in each iteration. "+
			"A log counts that under Modify.", j.Script.Charges)
}
