//go:build peers

package tests

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mdsync/mdsync/internal/tools/diagnose"
)

// The tests of this file record real LAMMPS-Kokkos on the null runtime, which tests/copies/setup installs.

// kokkosJob runs one release in a folder.
type kokkosJob struct {
	folder
	release string
}

func peerProgram(build, name string) string {
	return filepath.Join(must(os.UserCacheDir()), "mdsync-peers", build, "bin", name)
}

func newKokkosJob(t *testing.T, release string, lines ...string) kokkosJob {
	if recorder == "" {
		t.Skip("this needs MDSYNC_RECORDER=live")
	}
	j := kokkosJob{newFolder(t, "RELEASE="+release, "OMPI_MCA_ess_singleton_isolated=1"), release}
	j.script(lines...)
	return j
}

func onBothReleases(t *testing.T, test func(j kokkosJob)) {
	for _, release := range []string{"2025", "2024"} {
		t.Run(release, func(t *testing.T) { test(newKokkosJob(t, release)) })
	}
}

func (j kokkosJob) script(lines ...string) {
	j.write("in.lmp", strings.Join(slices.Concat(fluid, lines), "\n")+"\n")
}

// lmp returns the job's command, with some more settings of package kokkos.
func (j kokkosJob) lmp(ranks int, settings ...string) (command []string) {
	switch {
	case ranks > 1 && j.release == "2024":
		command = []string{
			peerProgram("lmp2024", "mpiexec"), "-launcher", "fork", "-iface", "lo", "-n", fmt.Sprint(ranks),
		}
	case ranks > 1:
		command = []string{
			"env", "PRTE_MCA_if_include=lo", peerProgram("lmp", "mpirun"), "--allow-run-as-root", "--oversubscribe",
			"-n", fmt.Sprint(ranks),
		}
	}
	return slices.Concat(command,
		[]string{filepath.Join(copiesFolder, "lmp-kokkos")}, of("-in in.lmp -pk kokkos neigh/thread off"), settings)
}

func (j kokkosJob) recorded(command []string, env ...string) (diagnose.Diagnosis, string) {
	j.Helper()
	j.exec("rm", "-rf", "mdsync-recording")
	j.with(env...).exec(slices.Concat([]string{binary(), "record", "--"}, command)...)
	return j.diagnose("mdsync-recording")
}

// logged adds up the runtime's own log, in which only the headers of Kokkos's allocations have no name.
func (j kokkosJob) logged(file string) (down, up int64) {
	for line := range strings.Lines(j.read(file)) {
		switch cells := of(line); {
		case len(cells) == 3 && (cells[2] == "128" || cells[0] == "-1" && cells[2] == "4"):
		case cells[1] == "down":
			down += must(strconv.ParseInt(cells[2], 10, 64))
		default:
			up += must(strconv.ParseInt(cells[2], 10, 64))
		}
	}
	return down, up
}

func TestRecordedBytesEqualTheRuntimesLog(t *testing.T) {
	onBothReleases(t, func(j kokkosJob) {
		j.script("fix 1 all nve", "thermo 7", "run 30", "run 0", "fix 2 all temp/csvr 1 1 1 5", "compute m all msd",
			"dump 1 all atom 9 a.dump", "run 40 every 20 NULL", "unfix 2", "fix 3 all addforce 1 0 0", "run 25")
		for ranks, files := range map[int][]string{1: {"copies.tsv"}, 2: {"copies.tsv.0", "copies.tsv.1"}} {
			// With no log, the steps are those that the library has counted.
			command := append(j.lmp(ranks), "-log", "none")
			d, text := j.recorded(command)
			j.exec(command...)
			for rank, file := range files {
				if down, up := j.logged(file); d.Ranks[rank].DownBytes != down || d.Ranks[rank].UpBytes != up {
					j.Errorf("%+v, and the runtime logged %d down and %d up", d.Ranks[rank], down, up)
				}
			}
			var runs []string
			for _, run := range d.Runs {
				runs = append(runs, fmt.Sprint(run.Line, ":", run.Steps))
			}
			got := strings.Join(runs, " ")
			if !regexp.MustCompile(`^12:30 13:[01] 17:20 17:20 20:25$`).MatchString(got) ||
				strings.Contains(text, "No line explains") {
				j.Errorf("the runs' lines and steps are %s in:\n%s", got, text)
			}
		}
	})
}

func TestRecordNamesTheSlowedRank(t *testing.T) {
	onBothReleases(t, func(j kokkosJob) {
		j.script("fix 1 all nve", "thermo 10", "run 200")
		for links, want := range map[string][]int{"5,0.1": {1}, "0.1,5": {0}, "5": {}, "0.1": {}} {
			d, text := j.recorded(j.lmp(2, "gpu/aware", "on"),
				"KERNEL_US=200", "GPU_SERIAL=1,2", "LINK_GB_PER_S="+links)
			if !slices.Equal(d.SlowRanks, want) || (d.Verdict.Kind == "slow-link") != (len(want) > 0) ||
				strings.Contains(text, "share one GPU") || strings.Contains(text, "GPU-aware") {
				j.Errorf("with the links %s:\n%s", links, text)
			}
		}
		_, text := j.recorded(j.lmp(2), "LINK_GB_PER_S=0.5", "GPU_SERIAL=7")
		wantText(j, text, "ranks 0-1 share one GPU, GPU-07070707-", "An MPI that is not GPU-aware causes")
	})
}

func TestRecordTellsTheLinkFromLongKernels(t *testing.T) {
	onBothReleases(t, func(j kokkosJob) {
		j.script("fix 1 all nve", "thermo 5", "run 40")
		const link = 0.4 // slow enough that the time in which a sleeping thread wakes up hardly counts
		d, text := j.recorded(j.lmp(1), "KERNEL_US=20000", fmt.Sprint("LINK_GB_PER_S=", link))
		j.Logf("%.3g GB/s down and %.3g up", d.Ranks[0].DownGBPerS, d.Ranks[0].UpGBPerS)
		if !near(d.Ranks[0].DownGBPerS/link, 1, 0.28) || !near(d.Ranks[0].UpGBPerS/link, 1, 0.28) ||
			d.Verdict.Kind != "compute" {
			j.Error(text)
		}
	})
}

// The costliest line is the one without which the runtime logs the fewest bytes.
func TestRecordNamesTheCostliestLineFirst(t *testing.T) {
	onBothReleases(t, func(j kokkosJob) {
		for _, mix := range []string{
			"fix 2 all print 20 text; fix 3 all temp/csvr 1 1 1 5; fix 4 all ave/time 10 1 10 c_thermo_pe",
			"fix 2 all ave/time 1 1 10 c_thermo_pe; fix 3 all print 5 text; compute m all msd",
			"fix 2 all ave/time 10 1 10 c_thermo_pe; fix 3 all print 2 text; thermo 10",
			"fix 2 all addforce 1 0 0; fix 3 all print 10 text; dump 1 all atom 20 a.dump",
			"fix 2 all addforce 1 0 0; fix 3 all press/berendsen iso 1 1 1000",
			"thermo 10; dump 1 all atom 1 a.dump; fix 2 all print 30 text",
			"fix 2 all print 10 text; pair_style lj/cubic; thermo 5",
		} {
			lines := strings.Split(strings.Replace(mix, "lj/cubic", "lj/cubic\npair_coeff * * 1 1", 1), "; ")
			script := func(lines []string) {
				j.script(slices.Concat([]string{"fix 1 all nve"}, lines, []string{"run 60"})...)
			}
			left := map[string]int64{}
			for k, line := range lines {
				script(slices.Delete(slices.Clone(lines), k, k+1))
				j.exec(j.lmp(1)...)
				down, up := j.logged("copies.tsv")
				left[line] = down + up
			}
			costliest := slices.MinFunc(lines, func(a, b string) int { return cmp.Compare(left[a], left[b]) })
			script(lines)
			d, text := j.recorded(j.lmp(1), "LINK_GB_PER_S=0.2")
			first := d.Runs[0].Causes[0]
			if !strings.HasPrefix(costliest, strings.Split(j.read("in.lmp"), "\n")[first.Line-1]) ||
				!strings.Contains(d.Verdict.Text, first.Style+" at "+first.String()) {
				j.Errorf("%s: the costliest is %q, and record says:\n%s", mix, costliest, text)
			}
		}
	})
}

// These seeds are not those that the model was developed against.
func TestAdviceMatchesRecordOnSeededScripts(t *testing.T) {
	worst := 0.0
	for seed := range uint64(30) {
		j, lines := newKokkosJob(t, "2025"), append(randomMix(rand.New(rand.NewPCG(seed, 27))), "run 200")
		modelled := predicted(j.adviseOn(lines))
		d, text := j.recorded(j.lmp(1))
		run := d.Runs[0]
		// The run's start and end copy each array once, and the model leaves those out.
		ends := 2 * 88 / float64(run.Steps)
		miss := max(math.Abs(modelled-run.Bytes.Both())-ends, 0)
		worst = max(worst, miss/run.Bytes.Both())
		if miss > 0.2*run.Bytes.Both() || run.UnexplainedSeconds > 0.01*run.CopySeconds {
			t.Errorf("%q: advise says %.1f bytes, and record %.1f:\n%s", lines, modelled, run.Bytes.Both(), text)
		}
	}
	t.Logf("the worst error is %.1f%%", 100*worst)
}

// No kernel runs, so the atoms are moved by fixes on the host. Their arrays still go to the device and back.
func TestRecordChangesNoBitAndAddsNoFence(t *testing.T) {
	waits := regexp.MustCompile(`the host waited \d+ times`)
	onBothReleases(t, func(j kokkosJob) {
		const dump = "write_dump all custom %s id x y z vx vy vz modify sort id format float %%.17g"
		j.script("fix 1 all viscous 0.1", "suffix off", "fix 2 all nve", "fix 3 all langevin 1 1 1 5",
			fmt.Sprintf(dump, "start.dump"), "run 30", fmt.Sprintf(dump, "end.dump"))
		j.env = append(j.env, "COUNT_WAITS=1")
		alone := j.with("KOKKOS_TOOLS_LIBS=").exec(j.lmp(1)...).stdout
		atoms := func(name string) string { return strings.SplitN(j.read(name), "ITEM: ATOMS", 2)[1] }
		end := atoms("end.dump")
		j.exec("rm", "end.dump")
		recorded := j.exec(slices.Concat([]string{binary(), "record"}, j.lmp(1))...).stdout
		if atoms("end.dump") != end || atoms("start.dump") == end || strings.Contains(end, "nan") {
			j.Error("the atoms end elsewhere, or did not move")
		}
		if was, is := waits.FindString(alone), waits.FindString(recorded); is != was || is == "" {
			j.Errorf("alone %s, and recorded %s", was, is)
		}
	})
}

func TestRecordSaysThatLAMMPSHasNoKokkos(t *testing.T) {
	j := newKokkosJob(t, "2025", "run 1")
	command := []string{binary(), "record", peerProgram("lmp", "lmp"), "-in", "in.lmp"}
	j.try(command...).fails(t, 0, "this lmp ran without Kokkos")
	j.try(append(command, "-k", "on")...).fails(t, 1, "this lmp ran without Kokkos")
}

// BenchmarkRecordingOverhead has LAMMPS's steps take turns with and without the library, under a host-only fix.
func BenchmarkRecordingOverhead(b *testing.B) {
	for name, fix := range map[string]string{"csvr": "temp/csvr 1 1 1 5", "aveforce": "aveforce 0 0 0"} {
		b.Run(name, func(b *testing.B) {
			var steps, added []float64
			for b.Loop() {
				job := exec.Command(binary(), "record", filepath.Join(copiesFolder, "lmp-kokkos"), "-screen", "none")
				job.Dir, job.Env = b.TempDir(), append(os.Environ(), "TIME_TOOL=1", "COPY_LOG="+os.DevNull)
				job.Stdin = strings.NewReader(strings.Join(fluid, "\n") +
					"\nfix 1 all nve\nfix 2 all " + fix + "\nrun 4000\n")
				output, err := job.Output()
				var alone, recorded float64
				if err == nil {
					_, err = fmt.Sscanf(string(output), "a step takes %g s alone and %g s", &alone, &recorded)
				}
				if err != nil {
					b.Skip("this needs tests/copies/setup: ", err)
				}
				steps, added = append(steps, 1e6*alone), append(added, 1e6*(recorded-alone))
			}
			slices.Sort(added)
			b.ReportMetric(slices.Min(steps), "µs/step")
			b.ReportMetric(added[len(added)/2], "added-µs/step")
			b.ReportMetric(slices.Max(added), "most-added-µs/step")
		})
	}
}
