package tests

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// text reads a file that must be whole, and unpacks it if its name ends in .gz.
func (f folder) text(name string) string {
	f.Helper()
	if !strings.HasSuffix(name, ".gz") {
		return f.read(name)
	}
	text, err := io.ReadAll(must(gzip.NewReader(bytes.NewBufferString(f.read(name)))))
	if err != nil {
		f.Fatalf("%s: %v", name, err)
	}
	return string(text)
}

func (f folder) matching(pattern string) (names []string) {
	for _, path := range must(filepath.Glob(f.file(pattern))) {
		names = append(names, filepath.Base(path))
	}
	return names
}

// hasTheFilesOf requires the same files out.*, with the same lines.
func (f folder) hasTheFilesOf(uncut folder, within float64) {
	f.Helper()
	names := slices.DeleteFunc(f.matching("out.*"), func(name string) bool { return strings.Contains(name, ".cut-") })
	if want := uncut.matching("out.*"); want == nil || !slices.Equal(names, want) {
		f.Fatalf("the files are %q, want %q", names, want)
	}
	for _, name := range names {
		ours, theirs := strings.Split(f.text(name), "\n"), strings.Split(uncut.text(name), "\n")
		if len(ours) != len(theirs) {
			f.Fatalf("%s has %d lines, want %d", name, len(ours), len(theirs))
		}
		for k := 0; k < len(ours) && !f.Failed(); k++ {
			if ours[k] != theirs[k] {
				agreeInWords(f, name+": "+ours[k], name+": "+theirs[k], within)
			}
		}
	}
}

const writingJob = `
lattice = { style = "fcc", scale = 1, cells = [5, 5, 5] }
type = [{ mass = 1 }]
velocity = { temperature = 2, seed = 3 }
pair = { cutoff = 1.8, coeff = [{ types = [1, 1], epsilon = 1, sigma = 1 }] }
variable = { t = "temp" }
fix = [
  { style = "ave/time", args = ["2", "4", "14", "v_t", "ave", "running", "file", "out.mean", "format", " %.12g"] },
  { style = "print", args = ["3", "$(step) $(pe:%.12g)", "file", "out.lines", "screen", "no"] },
]
run = { steps = 400 }
restart = { file = "saved", every = 20 }
dump = [
  { file = "out.dump", every = 4, float_format = "%.9f" },
  { file = "out.dump.gz", every = 5, float_format = "%.9f" },
  { file = "out.xyz", every = 25, float_format = "%.9f" },
  { file = "out.*.series", every = 30, columns = ["id", "vx"], float_format = "%.9f" },
]
`

func writingFolder(t *testing.T) folder {
	f := newFolder(t)
	f.write("job.toml", writingJob)
	return f
}

// kill starts a command, and kills it some time after out.dump has grown past some bytes.
func (f folder) kill(bytes int64, later time.Duration, words ...string) (killed bool) {
	command := f.command(words...)
	if err := command.Start(); err != nil {
		f.Fatal(err)
	}
	f.awaitDump("out.dump", bytes)
	time.Sleep(later)
	_ = command.Process.Kill() // it may have ended
	return f.finish(command, command.Wait()).status == -1
}

func TestKilledJobResumesToTheUncutFiles(t *testing.T) {
	t.Parallel()
	run := func(try int) []string {
		return []string{
			binary(), "run", "job.toml", "--ranks", fmt.Sprint(1 + try%3), "--sync", of("async full")[try%2],
		}
	}
	var uncut [3]folder // by the number of ranks, which changes the last bits
	for k := range uncut {
		uncut[k] = writingFolder(t)
		uncut[k].exec(run(k)...)
	}
	size, random := int64(len(uncut[0].read("out.dump"))), rand.New(rand.NewPCG(9, 9))
	for kills, tries := 0, 0; kills < map[bool]int{false: 4, true: 20}[full]; tries++ {
		f := writingFolder(t)
		// From a tenth of the dump on, there is a restart.
		moment, later := size/10+random.Int64N(size*8/10), time.Duration(random.IntN(5000))*time.Microsecond
		if f.kill(moment, later, run(tries)...) {
			kills++
		} else if tries > 100 {
			t.Fatal("the job always ends before it is killed")
		}
		f.exec(append(run(tries), set("restart.from=saved")...)...)
		f.hasTheFilesOf(uncut[tries%3], 0)
		if left := f.matching(".*"); left != nil {
			t.Errorf("%q are left", left)
		}
	}
}

func TestResumingKeepsWhatItCutsOff(t *testing.T) {
	t.Parallel()
	steps := func(f folder, last int, more ...string) outcome {
		return f.exec(slices.Concat([]string{binary(), "run", "job.toml", "--precision", "double"},
			set(fmt.Sprint("run.steps=", last)), set(more...))...)
	}
	uncut, f := writingFolder(t), writingFolder(t)
	steps(uncut, 100)
	steps(f, 65, "restart.file=saved.*")
	torn := map[string]string{}
	for _, name := range of("out.dump out.dump.gz out.mean out.lines") {
		torn[name] = f.read(name)[:len(f.read(name))-7]
		f.write(name, torn[name])
	}
	wantText(t, steps(f, 100, "restart.from=saved.40", "processors.ranks=2").stderr,
		"out.dump.cut-1", "out.dump.cut-1.gz")
	f.hasTheFilesOf(uncut, 1e-7)
	for name, before := range torn {
		aside := f.read(strings.Replace(name+".cut-1", ".gz.cut-1", ".cut-1.gz", 1))
		if kept, found := strings.CutSuffix(before, aside); !found || !strings.HasPrefix(f.read(name), kept) {
			t.Errorf("bytes of %s are lost", name)
		}
	}
	wantText(t, f.read("out.60.series.cut-1"), "TIMESTEP\n60\n")
}

func TestScriptResumesItsFiles(t *testing.T) {
	t.Parallel()
	output := func(append string) string {
		return "fix 1 all nve\ndump d all custom 10 out.%.dump id type\ndump_modify d append " + append +
			"\ndump z all atom/gz 10 out.gz\ndump_modify z format float %.9f append " + append + "\n"
	}
	uncut := newFolder(t)
	uncut.double(2, uncut.mixture(output("no"), "run 60"))
	for _, appends := range of("yes no") {
		f := newFolder(t)
		f.double(2, f.mixture(output("no"), "restart 20 saved.*", "run 35"))
		earlier := f.read("out.gz")
		f.double(2, f.write("next", "read_restart saved.20\n"+output(appends)+"run 60 upto\n"))
		if appends == "yes" {
			f.hasTheFilesOf(uncut, 1e-7)
		} else if f.read("out.cut-1.gz") != earlier {
			t.Error("the earlier job's dump is lost")
		}
	}
}

// This restart file does not say how long the dumps were, so their frames' steps decide.
func TestReleasedRestartResumesATornDump(t *testing.T) {
	t.Parallel()
	matrix(t, func(f folder, v []string) {
		dump := fmt.Sprintf("%s\ndump d all %s 10 %s\ndump_modify d append yes\n", stateful, v[0], v[1])
		f.double(1, f.mixture(dump, "restart 40 unused", "run 60"))
		whole := f.text(v[1])
		if err := os.Truncate(f.file(v[1]), int64(len(f.read(v[1]))-100)); err != nil {
			f.Fatal(err)
		}
		f.double(1, f.write("next", "read_restart "+released("38c0c40", "format1.restart")+"\n"+dump+"run 20\n"))
		agreeInWords(f, f.text(v[1]), whole, 1e-5) // six digits are printed
	}, of("atom xyz"), of("out out.gz"))
}

func TestDeviceRestartKeepsAveragesAndTallies(t *testing.T) {
	t.Parallel()
	const averages = `fix 1 all nve
fix r all ave/time 2 3 10 c_thermo_temp ave running
fix w all ave/time 1 10 10 c_thermo_pe ave window 3
fix v all ave/time 5 2 10 c_thermo_press mode vector ave running
thermo 10
thermo_style custom step f_r f_w f_v[2]
`
	f := newFolder(t)
	uncut := f.double(1, f.mixture(averages, "restart 37 a.*", "run 70"))
	agree(t, f.double(2, f.write("next", "read_restart a.37\n"+averages+"run 70 upto\n"))[1:], uncut[4:], restarted)

	const bath = "fix 1 all nve\nfix l all langevin 3 3 0.1 5 tally yes\nthermo_style custom step f_l ecouple\n"
	before := f.double(1, f.mixture(bath, "run 40", "write_restart b"))
	if tally := before[len(before)-1]["f_l"]; tally > -0.1 {
		t.Fatalf("the bath has given only %g", tally)
	}
	agree(t, f.double(2, f.write("next", "read_restart b\n"+bath+"run 0\n"))[:1], before[len(before)-1:], restarted)
}

func TestDeviceRestartKeepsDrawsPathsAndChunks(t *testing.T) {
	t.Parallel()
	const styles = `region ball sphere 1 2 2 1.9 units box
compute t all temp/region ball
compute fixed all chunk/atom bin/1d z lower 0.25 units reduced ids once
compute held all chunk/atom bin/1d x lower 2 units box ids nfreq nchunk every
variable noise atom random(-1,1,7)
fix 1 high nve
fix 2 low move wiggle 0.1 NULL NULL 0.3 units box
fix 3 high temp/csvr 1 1 0.1 5
fix 4 high addforce v_noise 0 0
fix a all ave/chunk 2 4 10 fixed vx temp ave window 2 append a.txt format " %.12g"
fix b all ave/chunk 2 4 10 held vy density/number
thermo 10
thermo_style custom step pe f_3 c_t f_a[1][3] f_a[4][4] f_b[2][2] f_b[2][3]
`
	matrix(t, func(f folder, v []string) {
		uncut := f.double(1, f.mixture("run 3", styles, "restart 37 a.*", "run 57"), "--sync", v[1])
		averages := f.read("a.txt")
		resumed := f.double(atoi(v[0]), f.write("next", "read_restart a.37\n"+styles+"run 60 upto\n"), "--sync", v[1])
		agree(f, resumed[1:], uncut[len(uncut)-3:], restarted)
		agreeInWords(f, f.read("a.txt"), averages, restarted.value)
	}, of("1 3"), of("async full"))
}
