package main

import (
	"cmp"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// outcome is a finished command.
type outcome struct {
	output  string
	seconds float64
	peakKiB int64
}

func installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

func run(program string, args ...string) outcome {
	command := exec.Command(program, args...)
	command.Dir = scratch
	command.Env = append(os.Environ(), "OMP_NUM_THREADS=1", "MDSYNC_DEVICE=cpu",
		"OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader", "GMX_MAXBACKUP=-1")
	if os.Getenv("LAMMPS_POTENTIALS") == "" {
		command.Env = append(command.Env, "LAMMPS_POTENTIALS=/usr/share/lammps/potentials")
	}
	start := time.Now()
	output, err := command.CombinedOutput()
	if err != nil {
		log.Fatalf("%v: %v\n%s", command, err, output)
	}
	return outcome{
		string(output), time.Since(start).Seconds(), command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss,
	}
}

// find takes the last match, since a script may prepare its system with an earlier run.
func find(text, pattern string) []string {
	matches := regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1)
	if matches == nil {
		log.Fatalf("no %q in:\n%s", pattern, text)
	}
	return matches[len(matches)-1][1:]
}

func number(word string) float64 { return must(strconv.ParseFloat(word, 64)) }

func save(name, text string) {
	if err := os.WriteFile(filepath.Join(scratch, name), []byte(text), 0o644); err != nil {
		log.Fatal(err)
	}
}

// metric reads a figure from a run whose log is shaped like LAMMPS's.
type metric func(o outcome, atoms float64) float64

func fom(o outcome, atoms float64) float64 {
	loop := find(o.output, `Loop time of (\S+) on \d+ procs for (\d+) steps`)
	return atoms * number(loop[1]) / number(loop[0]) / 1e6
}

func setUp(o outcome, atoms float64) float64  { return o.seconds / atoms * 1e6 }
func memory(o outcome, atoms float64) float64 { return float64(o.peakKiB) * 1024 / atoms }

// script is a reference script at some size, with more lines before its run.
type script struct {
	file         string // and then, for one that has several, the style
	cells, steps int
	extra        string
}

func (s script) atoms() float64 {
	perCell := map[string]float64{
		"potentials.lmp sw": 8, "potentials.lmp tersoff": 8, "snap.lmp": 2, "published.lmp snap": 8,
		"published.lmp vashishta": 8, "alloys.lmp tersoff": 8,
	}
	return cmp.Or(perCell[s.file], 4) * math.Pow(float64(s.cells), 3)
}

func reference(name string) string {
	return string(must(os.ReadFile(filepath.Join(root, "tests", "reference", name))))
}

func (s script) write() string {
	file, style, _ := strings.Cut(s.file, " ")
	text := strings.Replace(reference(file), "run ${steps}", s.extra+"\nrun ${steps}", 1)
	save("in.lmp", fmt.Sprintf("variable n index %d\nvariable steps index %d\nvariable style index %q\n%s",
		s.cells, s.steps, style, text))
	return "in.lmp"
}

func (s script) launch(name string, read metric, command []string, flags []string) contender {
	return contender{name, func() (float64, string) {
		o := run(command[0], slices.Concat(command[1:], []string{"run", s.write(), "--threads", "1"}, flags)...)
		return read(o, s.atoms()), kernels(o)
	}}
}

func kernels(o outcome) string {
	setup := find(o.output, `\((\w+) kernels, (\w+) precision`)
	return setup[1] + ", " + strings.ToUpper(setup[0])
}

func (s script) ours(name string, read metric, flags ...string) contender {
	return s.launch(name, read, []string{"./mdsync"}, flags)
}

func (s script) overMPI(name string, ranks int, flags ...string) contender {
	if !installed(filepath.Join(scratch, "mdsync-mpi")) {
		return contender{}
	}
	return s.launch(name, fom,
		[]string{"mpirun", "--allow-run-as-root", "-n", strconv.Itoa(ranks), "./mdsync-mpi"}, flags)
}

// halves runs half of the cube twice at once, with nothing between the two. The slower one's time counts.
func (s script) halves() contender {
	return contender{"2 unconnected halves", func() (float64, string) {
		const whole = "block 0 $n 0 $n 0 $n"
		text := string(must(os.ReadFile(filepath.Join(scratch, s.write()))))
		save("half.lmp", strings.Replace(text, whole, fmt.Sprint("block 0 $n 0 $n 0 ", s.cells/2), 1))
		var outcomes [2]outcome
		var both sync.WaitGroup
		for k := range outcomes {
			both.Go(func() { outcomes[k] = run("./mdsync", "run", "half.lmp", "--threads", "1") })
		}
		both.Wait()
		atoms := 2 * number(find(outcomes[0].output, `steps with (\d+) atoms`)[0])
		return min(fom(outcomes[0], atoms), fom(outcomes[1], atoms)), kernels(outcomes[0])
	}}
}

// besideABusyProcess keeps one core taken while a side is measured.
func besideABusyProcess(c contender) contender {
	return contender{c.name, func() (float64, string) {
		busy := exec.Command("sh", "-c", "while :; do :; done")
		must(0, busy.Start())
		defer func() { _, _ = busy.Process.Kill(), busy.Wait() }() // the kill is what it would report
		return c.measure()
	}}
}

func (s script) lammps(read metric) contender {
	lmp := os.Getenv("MDSYNC_LAMMPS")
	if lmp == "" {
		return contender{}
	}
	return contender{"LAMMPS `-sf opt`", func() (float64, string) {
		o := run(lmp, "-sf", "opt", "-log", "none", "-in", s.write())
		return read(o, s.atoms()), "double, as packaged (" + find(o.output, `LAMMPS \((\d+ \w+ \d+)`)[0] + ")"
	}}
}

// gromacs runs the same fluid in reduced units, where GROMACS's temperature is ours over its kB.
func (s script) gromacs() contender {
	const timestep, density, kB = 0.005, 0.8442, 0.00831446
	if !installed("gmx") {
		return contender{}
	}
	return contender{"GROMACS", func() (float64, string) {
		spacing, n := math.Cbrt(4/density), s.cells
		var sites strings.Builder
		for k := range int(s.atoms()) {
			basis := [4][3]float64{{}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}}[k%4]
			at := func(axis, cell int) float64 { return (float64(cell) + basis[axis]) * spacing }
			fmt.Fprintf(&sites, "%5dAR      AR%5d%8.3f%8.3f%8.3f\n",
				(k+1)%100000, (k+1)%100000, at(0, k/4%n), at(1, k/4/n%n), at(2, k/4/n/n))
		}
		save("conf.gro", fmt.Sprintf("fcc\n%.0f\n%s%[3]f %[3]f %[3]f\n", s.atoms(), sites.String(), spacing*float64(n)))
		save("topol.top", fmt.Sprintf("[defaults]\n1 2\n[atomtypes]\nAR 1 0 A 1 1\n[moleculetype]\n"+
			"AR 0\n[atoms]\n1 AR 1 AR AR 1 0\n[system]\nLJ\n[molecules]\nAR %.0f\n", s.atoms()))
		save("grompp.mdp", fmt.Sprintf("dt=%v\nnsteps=%d\nnstlist=20\n"+
			"verlet-buffer-tolerance=-1\nrlist=2.8\nrvdw=2.5\nrcoulomb=2.5\nvdw-modifier=none\n"+
			"comm-mode=none\nnstcalcenergy=100\ngen-vel=yes\ngen-seed=1\ngen-temp=%v\n", timestep, s.steps, 1.44/kB))
		run("gmx", "grompp", "-maxwarn", "2")
		o := run("gmx", "mdrun", "-nt", "1", "-nb", "cpu", "-noconfout")
		setup := find(string(must(os.ReadFile(filepath.Join(scratch, "md.log")))),
			`(?s)GROMACS version: +([\d.]+).*?Precision: +(\w+).*?SIMD instructions: +(\w+)`)
		nsPerDay := number(find(o.output, `Performance: +(\S+)`)[0])
		return s.atoms() * nsPerDay * 1000 / 86400 / timestep / 1e6, fmt.Sprintf("%s, %s (%s)",
			setup[1], setup[2], setup[0])
	}}
}
