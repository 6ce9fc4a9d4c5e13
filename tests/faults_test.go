package tests

import (
	"runtime"
	"slices"
	"strings"
	"testing"
)

const twoAtoms = `two atoms

2 atoms
1 atom types
0 20 xlo xhi
0 20 ylo yhi
0 20 zlo zhi

Masses

1 1

Atoms

3 1 15 15 15
7 1 15 15 POSITION

Velocities

3 0 0 0
7 SPEED 0 0
`

func (f folder) twoAtoms(position, speed string) string {
	f.write("two.data", strings.NewReplacer("POSITION", position, "SPEED", speed).Replace(twoAtoms))
	return f.write("two.lmp", "read_data two.data\npair_style lj/cut 2.5\n"+
		"pair_coeff * * 1 1\nfix 1 all nve\ndump 1 all atom 1 a.dump\nrun 10\n")
}

func TestDeviceFaultEndsEveryRank(t *testing.T) {
	t.Parallel()
	matrix(t, func(f folder, v []string) {
		try := func(args ...string) outcome {
			return f.try(onRanks(atoi(v[0]),
				append([]string{"run", "--sync", v[1], "--precision", v[2]}, args...)...)...)
		}
		try(f.twoAtoms("15", "0")).fails(f, 1, "step 0: the energy is not finite: atom 7 ")
		try(f.twoAtoms("5", "1e9")).fails(f, 1, "step 1: lost atom 7")
		if rows := dumpRows(f.read("a.dump")); len(rows) != 2 {
			f.Errorf("%d rows were dumped before the fault, want step 0's two", len(rows))
		}
		try(small("thermo.evry=1")...).fails(f, 2, `did you mean "thermo.every"`)
	}, of("1 4"), of("full async"), of("mixed double"))
}

func TestRanksReportAFullDisk(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("it needs /dev/full")
	}
	matrix(t, func(f folder, v []string) {
		args := append([]string{"run", "--sync", v[1]}, small()...)
		f.try(onRanks(atoi(v[0]), slices.Concat(args, set(`dump=[{file="/dev/full",every=10}]`))...)...).fails(f,
			1, "/dev/full", "no space left")
		f.try(onRanks(atoi(v[0]), slices.Concat(args, set("run.write_data=/dev/full"))...)...).fails(f,
			1, "no space left")
	}, of("1 3"), of("reduce async"))

	// Here the disk fills in the middle of a frame.
	f := newFolder(t)
	limited := []string{"sh", "-c", `trap "" XFSZ; ulimit -f 100; exec "$@"`, "-", binary(), "run"}
	f.try(slices.Concat(limited, small(`dump=[{file="a.dump",every=10}]`))...).fails(t, 1, "a.dump", "too large")
	if rows := len(dumpRows(f.read("a.dump"))); rows == 0 || rows%500 != 0 {
		t.Errorf("the file holds %d rows", rows)
	}
	f.try(slices.Concat([]string{"sh", "-c", `exec "$@" >/dev/full`, "-", binary(), "run"}, small())...).fails(t,
		1, "no space left")
	f.try(slices.Concat([]string{binary(), "run", "--json", "/dev/full"}, small())...).fails(t, 1, "no space left")
}
