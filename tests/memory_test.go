//go:build linux && !cuda && !opencl && !race

package tests

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// peak returns the most memory that a command used, in MB. It is never less than this process has,
// so these tests come before the parallel ones.
func (f folder) peak(line string) int64 {
	command := f.command("sh", "-c", "exec "+binary()+" "+line)
	if o := f.finish(command, command.Run()); o.status != 0 {
		f.Fatal(o.stderr)
	}
	return command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
}

func TestThermoRowsDoNotPileUp(t *testing.T) {
	f := newFolder(t)
	peaks := func(steps int) []int64 {
		run := fmt.Sprintf("run %s --threads 1 --sync reduce --set thermo.every=1 --set run.steps=%d >log",
			reference("tiny.toml"), steps)
		return []int64{f.peak(run), f.peak("check log log")}
	}
	// Kept, these rows would take about 30 MB, and twice that in check.
	short, long := peaks(10_000), peaks(60_000)
	for k, command := range of("run check") {
		if long[k] > short[k]+15 {
			t.Errorf("%s grows from %d to %d MB", command, short[k], long[k])
		}
	}
}

// limited runs the command in an address space of 3 GB.
func (f folder) limited(args ...string) outcome {
	return f.try(slices.Concat([]string{"sh", "-c", `ulimit -v 3000000; exec "$@"`, "-", binary(), "run"}, args)...)
}

func TestAddressSpaceLimitIsKnown(t *testing.T) {
	f := newFolder(t)
	f.limited(set("lattice.cells=[130,130,130]", "run.steps=0")...).fails(t, 2, "8788000 atoms need about", "memory")
	if o := f.limited(set("run.steps=0")...); o.status != 0 {
		t.Error(o.stderr)
	}
}

func TestDenseClusterInAHugeBoxIsRefused(t *testing.T) {
	const atoms = 100_000
	f, random := newFolder(t), rand.New(rand.NewPCG(1, 2))
	f.write("in", "read_data data\nmass 1 1\npair_style lj/cut 2.5\npair_coeff * * 0 1\nrun 0\n")
	cluster := func(edge float64) {
		var data strings.Builder
		fmt.Fprintf(&data, "\n%d atoms\n1 atom types\n0 1e4 xlo xhi\n0 1e4 ylo yhi\n0 1e4 zlo zhi\nAtoms\n\n", atoms)
		for id := range atoms {
			fmt.Fprintln(&data, id+1, 1, 99+edge*random.Float64(), 99+edge*random.Float64(), 99+edge*random.Float64())
		}
		f.write("data", data.String())
	}
	cluster(2)
	f.limited("in").fails(t, 2, "in:5: run: 100000 atoms need about", "memory")
	cluster(100)
	if o := f.limited("in", "--precision", "double"); o.status != 0 {
		t.Error(o.stderr)
	}
}

// From 524,288 atoms on a rank, the CPU device keeps its lists short. Each of two ranks has fewer.
func TestShortListsSaveMemoryAndChangeNoResult(t *testing.T) {
	f := newFolder(t)
	cube := func(cells int) []string {
		return slices.Concat([]string{"lj", "--precision", "double"},
			set(fmt.Sprintf("lattice.cells=[%d,%[1]d,%[1]d]", cells),
				"neighbor.every=3", "thermo.every=2", "run.steps=4"))
	}
	agree(t, f.run(1, cube(51)...).Thermo, f.run(2, cube(51)...).Thermo, tolerance{1e-10, 1e-10})
	peak := func(cells int) int64 { return f.peak("run " + strings.Join(cube(cells), " ") + " >log") }
	if short, plain := peak(51), peak(50); short >= plain {
		t.Errorf("530,604 atoms take %d MB, and 500,000 take %d", short, plain)
	}
}
