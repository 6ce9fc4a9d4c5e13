//go:build hosts && mpi && !mpich

package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mdsync/mdsync/internal/engine/summary"
)

// hostTool returns one of the scripts in hosts/. It refuses to go on outside the network that hosts/within makes.
func (f folder) hostTool(name string) string {
	if os.Getenv("MDSYNC_HOSTS") == "" {
		f.Fatal("run these tests through tests/hosts/within")
	}
	return filepath.Join(os.Getenv("MDSYNC_HOSTS"), name)
}

// onHosts deals the ranks to the hosts in turn, so that neighbours in rank are on different ones.
func (f folder) onHosts(hosts, each int, args ...string) []string {
	var names []string
	for k := range hosts {
		names = append(names, fmt.Sprint("host", k+1))
	}
	launch := []string{
		"mpirun.openmpi", "--allow-run-as-root", "--mca", "pml", "ob1", "--mca", "btl", "self,vader,tcp", "--mca",
		"plm_rsh_agent", f.hostTool("on"), "--mca", "plm_rsh_no_tree_spawn", "1", "--host",
		strings.Join(slices.Repeat(names, each), ","), "--map-by", "node", "--bind-to", "none", "--mca",
		"mpi_yield_when_idle", "1",
	}
	return slices.Concat(launch, []string{"-n", fmt.Sprint(hosts * each), binary()}, args)
}

// sent returns the bytes that have left the first host so far.
func (f folder) sent() int {
	return atoi(regexp.MustCompile(`"rx":\{"bytes":(\d+)`).
		FindStringSubmatch(f.exec("ip", "-json", "-stats", "link", "show", "to-host1").stdout)[1])
}

func TestHostsGiveLAMMPSsNumbers(t *testing.T) {
	matrix(t, func(f folder, v []string) {
		before := f.sent()
		log := f.exec(f.onHosts(3, 2, "run", filepath.Join(stylesFolder, v[0]+".lmp"),
			"--precision", "double", "--json", "s.json")...).stdout
		agree(f, thermoRows(log), thermoRows(string(recorded(f, v[0])[0].Data)), doubleLJ)
		s := decode[summary.Summary](f, "s.json")
		for rank, facts := range s.Placements() {
			// A note would say that the launcher and MPI differ on its local rank.
			if facts.Host != fmt.Sprint("host", 1+rank%3) || facts.Note != "" {
				f.Errorf("rank %d is at %+v", rank, facts)
			}
		}
		if crossed := f.sent() - before; int64(crossed) < s.Halo.Bytes/20 {
			f.Errorf("only %d bytes left a host, of %d in all halos", crossed, s.Halo.Bytes)
		}
	}, of("npt_iso pair_hybrid balance"))
}

func TestHostsEachGetACompactBlock(t *testing.T) {
	if tagged("standin") {
		t.Skip("the device plays no part")
	}
	f := newFolder(t)
	crossing := func(mapping string) int {
		before := f.sent()
		f.exec(f.onHosts(
			2, 4, append([]string{"run"},
				small("lattice.cells=[40,5,5]", "expect={}", "processors.map="+mapping)...)...,
		)...)
		return f.sent() - before
	}
	// Of a row of eight slabs, a host then has two faces to the other, and not eight.
	if plain, compact := crossing("xyz"), crossing("numa"); compact > plain/3 {
		t.Errorf("%d bytes left a host, and %d without numa", compact, plain)
	}
}

func TestHostsEachShareOutTheirOwnGPUs(t *testing.T) {
	if !tagged("standin") {
		t.Skip("it needs the stand-in driver")
	}
	// Every host calls its GPUs 0 and 1.
	const own = `export STANDIN_GPUS=4 CUDA_VISIBLE_DEVICES=0,1; [ "$(hostname)" = host1 ] || CUDA_VISIBLE_DEVICES=2,3`
	header := func(each int) string {
		f := newFolder(t)
		return f.exec(afterShellLine(f.onHosts(2, each, append([]string{"run"}, small("run.steps=0")...)...),
			own)...).stdout
	}
	wantText(t, header(2), "GPUs on host1: 2 in use, no sharing", "GPUs on host2: 2 in use, no sharing")
	wantText(t, header(3), "GPUs on host2: 2 in use, with sharing", "shared by ranks 0,4", "shared by ranks 1,5")
}

func TestHostThatDiesEndsTheJob(t *testing.T) {
	for name, c := range map[string]struct{ harm, want string }{
		"its processes go": {"ip netns pids host2 | xargs kill -9", ""},
		"its link goes":    {"ip link set to-host2 down", "processors.timeout"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			job := f.command(f.onHosts(2, 2, append([]string{"run"},
				small("run.steps=1000000000", "processors.timeout=5", `dump=[{file="a.dump",every=5}]`)...)...)...)
			if err := job.Start(); err != nil {
				t.Fatal(err)
			}
			f.await("a few frames", 2*time.Minute, func() bool {
				dump, _ := os.ReadFile(f.file("a.dump"))
				return strings.Count(string(dump), "TIMESTEP") > 2
			})
			f.exec("sh", "-c", c.harm)
			f.await("the end of the other host's ranks", 2*time.Minute, func() bool {
				return f.try("sh", "-c",
					"ps -o stat,comm $(ip netns pids host1) 1 | grep -q '^[^Z].* mdsync'").status != 0
			})
			// The launcher itself would wait for its silent helper until TCP gives up.
			f.exec("sh", "-c", "ip link set to-host2 up; ip netns pids host2 | xargs -r kill -9")
			o := f.finish(job, job.Wait())
			wantText(t, o.stderr, c.want)
			if o.status <= 0 { // it is -1 if it had to be killed
				t.Errorf("status %d\n%s", o.status, o.stderr)
			}
			if len(dumpRows(f.read("a.dump"))) < 2*500 { // which also checks that each frame is whole
				t.Error("the dump has lost its frames")
			}
		})
	}
}

// The CPU device runs the page's lines as they are.
// The stand-in is too slow for their size, and shows which GPUs a host's ranks get.
func TestSlurmRunsTheDocsLines(t *testing.T) {
	f := newFolder(t, "SLURM_CONF=/run/slurm/slurm.conf", "OMPI_MCA_pml=ob1",
		"OMPI_MCA_btl=self,vader,tcp", "OMPI_MCA_mpi_yield_when_idle=1", "STANDIN_GPUS=4")
	f.exec("sh", "-c", "mkdir /run/slurm && "+f.hostTool("slurm"))
	f.exec("ln", "-s", binary(), "mdsync")
	lines := regexp.MustCompile(`(?m)^srun (.*\\\n)*.*`).
		FindAllString(read(filepath.Join(root, "docs", "cluster.md")), -1)
	for _, line := range lines {
		if tagged("standin") {
			small := strings.Replace(line, "-N 8", "-N 1", 1) + " --set 'lattice.cells=[6,6,6]' --set run.steps=0"
			wantText(t, f.exec("sh", "-c", small).stdout, "4 in use, no sharing")
			continue
		}
		f.exec("sh", "-c", line+" --json s.json")
		s := decode[summary.Summary](f, "s.json")
		for rank, facts := range s.Placements() {
			// A note would say that the launcher and MPI differ on its local rank.
			if facts.Host != fmt.Sprint("host", 1+rank/4) || facts.Note != "" {
				t.Errorf("rank %d is at %+v", rank, facts)
			}
		}
		if s.Ranks != 32 || s.Steps != 100 {
			t.Errorf("%d steps on %d ranks", s.Steps, s.Ranks)
		}
	}
	if len(lines) == 0 {
		t.Error("the page has no srun line")
	}
	if !tagged("standin") {
		f.useSlurmTerminals()
		f.recordUnderSlurm()
	}
}

// recordUnderSlurm has the original report's pattern, one slow host in four, with record inside srun and around it.
func (f folder) recordUnderSlurm() {
	f.write("in.lmp", strings.Join(slices.Concat(fluid, strings.Split(plainJob, "; ")), "\n")+"\n")
	f.write("lmp.sh", `[ "$(hostname)" != host3 ] || export GB_PER_S=0.1; exec `+fakeLMP()+` -sf kk -in in.lmp`)
	for name, line := range map[string]string{
		"inside": "srun -N 4 --ntasks-per-node 2 ./mdsync record --dir inside -- sh lmp.sh",
		"around": "./mdsync record --dir around -- srun -N 4 --ntasks-per-node 2 sh lmp.sh",
	} {
		f.exec("sh", "-c", line)
		if d, text := f.diagnose(name); !slices.Equal(d.SlowRanks, []int{4, 5}) || len(d.Ranks) != 8 ||
			!strings.Contains(d.Verdict.Text, "on host host3") {
			f.Errorf("%s:\n%s", line, text)
		}
	}
}

// useSlurmTerminals counts the ranks of a command that is typed in a step's shell, and of one that is the step.
func (f folder) useSlurmTerminals() {
	const run, pty = "./mdsync run lj --set run.steps=0 --json s.json", "srun -N 1 -n 2 --pty "
	for _, c := range []struct {
		step, typed string
		ranks       int
	}{
		{"bash --norc", run, 1},
		{"bash --norc", run + " --ranks 3", 3},
		{"bash --norc", "srun --overlap -n 2 " + run, 2},
		{run, "", 2},
	} {
		f.write("s.json", "{}")
		f.write("typed", c.typed+"; exit\n")
		// script gives srun the terminal that it needs, whose input stays open until the run is over.
		const untilDone = "for n in $(seq 600); do grep -qs ranks s.json && break; sleep 0.1; done"
		o := f.try("sh", "-c", "{ cat typed; "+untilDone+"; } | script -qc '"+pty+c.step+"' /dev/null")
		if ranks := decode[summary.Summary](f, "s.json").Ranks; ranks != c.ranks {
			f.Errorf("%+v ran on %d ranks:\n%s%s", c, ranks, o.stdout, o.stderr)
		}
	}
}
