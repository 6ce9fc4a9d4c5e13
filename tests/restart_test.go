package tests

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mdsync/mdsync/internal/engine/summary"
)

// The fixes and computes with state, and what shows it.
const stateful = `compute m all msd com yes
compute v heavy vacf
fix 1 all npt temp 1.5 1.5 0.2 x 2 2 1 y 1 1 1 z 2 2 2
thermo 10
thermo_style custom step time temp pe press lx ly zlo econserve c_m[*] c_v[4] f_1`

var restarted = tolerance{1e-9, 1e-9}

func (f folder) double(ranks int, input string, flags ...string) []row {
	f.Helper()
	return f.run(ranks, slices.Concat([]string{input, "--precision", "double"}, flags)...).Thermo
}

func TestDeviceRestartContinuesOnAnyRanks(t *testing.T) {
	t.Parallel()
	matrix(t, func(f folder, v []string) {
		uncut := f.double(atoi(v[0]), f.mixture(stateful, "restart 40 a.*", "run 140"), "--sync", v[2])
		if v[3] == "write_restart" {
			f.double(atoi(v[0]), f.mixture(stateful, "run 40", "write_restart a.*"), "--sync", v[2])
		}
		resumed := f.double(atoi(v[1]), f.write("next.lmp", "read_restart a.40\n"+stateful+"\nrun 100\n"))
		agree(f, resumed, uncut[4:], restarted)
	}, of("1 3"), of("1 4"), of("full async"), of("restart write_restart"))
}

func TestRestartsOnlyBuildTheLists(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	plain := f.run(2, f.mixture("fix 1 all nve", "neigh_modify every 7 check no", "run 30"))
	saving := f.run(2, f.mixture("fix 1 all nve", "neigh_modify every 20 check no", "restart 7 a b", "run 30"),
		"--audit")
	agree(t, saving.Thermo, plain.Thermo, tolerance{})
	wantText(t, f.read("a"), `"step":21,`)
	wantText(t, f.read("b"), `"step":28,`)
}

// The ramps go on from where they were.
const restartingJob = `
boundary = ["p", "p", "s"]
lattice = { style = "fcc", scale = 0.9, cells = [4, 4, 4] }
type = [{ mass = 1 }]
velocity = { temperature = 1, seed = 3 }
pair = { cutoff = 2.2, coeff = [{ types = [1, 1], epsilon = 1, sigma = 1 }] }
group = [{ name = "low", block = { lo = [-9, -9, -9], hi = [9, 9, 2.1] } }]
compute = [{ id = "m", style = "msd", group = "low" }]
fix = [{ style = "npt", args = "temp 1 2 0.2 x 0 3 1" }]
run = { steps = 100 }
thermo = { every = 10, columns = ["step", "time", "temp", "pe", "lx", "ly", "c_m[4]"] }
dump = [{ file = "a.dump", every = 20, columns = ["id"] }]
`

func TestTOMLResumesAJob(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	uncut := f.double(1, f.write("job.toml", restartingJob), set("restart.file=job.*", "restart.every=60")...)
	frames := f.read("a.dump")
	f.write("a.dump", frames[:strings.Index(frames, "ITEM: TIMESTEP\n80")])
	agree(t, f.double(3, "job.toml", set("restart.from=job.60")...), uncut[6:], restarted)
	if diff := cmp.Diff(dumpRows(frames), dumpRows(f.read("a.dump"))); diff != "" {
		t.Error(diff)
	}
	wantText(t, f.read("job.100"), `"step":100,`)
	for assignment, cause := range map[string]string{
		"run.steps=50": "is from step 60", "group=[]": "other groups", `boundary=["p","p","f"]`: "boundaries",
	} {
		f.try(slices.Concat([]string{binary(), "run", "job.toml"}, set("restart.from=job.60", assignment))...).fails(t,
			2, "restart.from", cause)
	}
}

func TestOtherFixesResumeTheirState(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	for fix, column := range map[string]string{
		`{id="f",style="temp/berendsen",args="1 2 0.1"}`: "f_f", `{style="deform",args="1 y scale 1.1"}`: "ly",
	} {
		flags := set("fix=["+fix+"]", `thermo.columns=["`+column+`"]`, "restart.file=job.*", "restart.every=60")
		uncut := f.double(1, f.write("job.toml", restartingJob), flags...)
		agree(t, f.double(2, "job.toml", append(flags, set("restart.from=job.60")...)...), uncut[6:], restarted)
	}
}

func TestInterruptWritesARestart(t *testing.T) {
	t.Parallel()
	matrix(t, func(f folder, v []string) {
		const setUp = "fix 1 all nvt temp 1 1 0.5\nthermo 1000000"
		script := f.mixture(setUp, "dump d all atom 3 a.dump", "restart 100000000 saved", "run 1000000000")
		command := f.begin(30_000, binary(), "run", script, "--ranks",
			v[0], "--precision", "double", "--json", "s.json")
		if err := command.Process.Signal(syscall.SIGTERM); err != nil {
			f.Fatal(err)
		}
		o := f.finish(command, command.Wait())
		cut := decode[summary.Summary](f, "s.json")
		o.fails(f, 1, fmt.Sprintf("saved.%d is the restart", cut.Steps))
		agree(f, f.double(2, f.write("next.lmp", "read_restart saved.*\n"+setUp+"\nrun 0\n")),
			cut.Thermo[1:], restarted)
	}, of("1 3"))
}

func TestDamagedRestartIsNamed(t *testing.T) {
	t.Parallel()
	whole := read(released("38c0c40", "format1.restart"))
	flipped := func(at int) string { return whole[:at] + string([]byte{whole[at] ^ 4}) + whole[at+1:] }
	for contents, cause := range map[string]string{
		"":                                      "is not a restart file",
		whole[:100]:                             "cut short",
		whole[:len(whole)-1]:                    "cut short",
		whole + "\n":                            "past its end",
		flipped(60):                             "checksum of its header",
		flipped(len(whole) / 2):                 "checksum of its atoms",
		strings.ReplaceAll(whole, "\n", "\r\n"): "copied as text",
		strings.Replace(whole, "restart 1", "restart 2", 1): `has format "2"`,
		"LammpS RestartT\x00\x01\x00\x00\x00":               "LAMMPS's own",
	} {
		f := newFolder(t)
		f.write("a.restart", contents)
		f.try(binary(), "run", f.write("in", "read_restart a.restart\nrun 0\n"), "--ranks", "2").fails(t,
			2, "in:1: read_restart: a.restart", cause)
	}
}
