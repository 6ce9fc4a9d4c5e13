//go:build opencl && oclgrind && mpi

package tests

import (
	"path/filepath"
	"regexp"
	"testing"
)

// underOclgrind is a folder whose commands run on that simulator. It reports on standard error.
// It cannot serve two threads, so ranks must be MPI's.
func underOclgrind(t *testing.T, env ...string) folder {
	f := shimmed(t, append(env, "MDSYNC_DEVICE=opencl", "OCLGRIND_DATA_RACES=1", "OCLGRIND_UNIFORM_WRITES=1",
		"OCLGRIND_CHECK_API=1")...)
	// It cannot run what LLVM makes of inlined restrict pointers, and would report the MPI library's own queries.
	f = f.with("OCLGRIND_BUILD_OPTIONS=-Dalways_inline=noinline", "HWLOC_COMPONENTS=-opencl")
	const library = "/usr/lib/oclgrind/liboclgrind-rt-icd.so" // where Debian has it
	return f.with("OCL_ICD_VENDORS=" + filepath.Dir(f.write("vendors/oclgrind.icd", library+"\n")))
}

const tinySolid = `units metal
lattice diamond 5.43
region box block 0 2 0 2 0 3
create_box ${types} box
create_atoms 1 box
mass * 28
velocity all create 9000 1
pair_style ${style}
pair_coeff ${coefficients}
if "${types} == 2" then "set atom 1*40 type 2"
neighbor 0.5 bin
neigh_modify every 2 check yes
timestep 0.004
compute each all pe/atom
compute sum all reduce sum c_each
fix move all nph iso 0 0 100
thermo_style custom step pe c_sum
run 2
unfix move
fix move all nve
run 3
`

func TestOclgrindFindsNothingInAnyKernel(t *testing.T) {
	t.Parallel()
	f, potentials := underOclgrind(t), filepath.Join(stylesFolder, "potentials")+"/"
	f.write("in.lmp", tinySolid)
	quiet := func(words ...string) {
		t.Helper()
		o := f.exec(words...)
		// Its compiler prints a count of warnings, piece by piece, so two ranks' counts may mix.
		// go test moves reports to standard output.
		reports := regexp.MustCompile(`\d+| warnings?| generated|\.\n`).ReplaceAllString(o.stderr, "")
		if reports != "" || regexp.MustCompile(`Kernel:|Oclgrind -|OCLGRIND`).MatchString(o.stdout) {
			t.Errorf("%q:\n%.2000s%.2000s", words, o.stderr, o.stdout)
		}
	}
	for k, c := range [][3]string{
		{"1", "lj/cut 4", "* * 0.1 2"}, {"2", "lj/cut 4", "* * 0.1 2"}, {"1", "morse 4", "* * 0.1 1 2.3"},
		{"1", "eam", "* * " + potentials + "made.eam"},
		{"1", "sw", "* * " + reference("silicon.sw") + " Si"},
		{"1", "tersoff", "* * " + reference("silicon.tersoff") + " Si"},
		{"1", "vashishta", "* * " + potentials + "made.vashishta A"},
		{"1", "snap", "* * " + potentials + "quadratic.snapcoeff " + potentials + "quadratic.snapparam A"},
		{"1", "snap", "* * " + potentials + "low.snapcoeff " + potentials + "low.snapparam " + snapElement(potentials)},
	} {
		for p, precision := range of("mixed double") {
			quiet(onRanks(2, "run", "in.lmp", "--var", "types="+c[0], "--var", "style="+c[1],
				"--var", "coefficients="+c[2], "--precision", precision, "--overlap",
				"--threads-per-atom", of("1 2 4 8")[(k+2*p)%4])...)
		}
	}
	f.hung *= 4
	quiet("go", "-C", root, "test", "-count=1", "-short", "-v", "-tags", "opencl", "./internal/style/...")

	wantEveryKernel(t, f.read("calls"), "kernel")
}

// snapElement returns the first element of the small SNAP file.
func snapElement(potentials string) string {
	return regexp.MustCompile(`(?m)^[A-Z]\w*`).FindString(read(potentials + "low.snapcoeff"))
}

func TestOclgrindFindsAPlantedFault(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{"values[c];\n  syncBlock();", "values[c];", "data race at local memory"},
		{"partial[c * parts + t] =", "partial[c * parts] =", "data race at global memory"},
		{"bins[i] = bin;", "bins[i] = bin, bins[i + (1 << 20)] = bin;", "Invalid write"},
	} {
		o := underOclgrind(t, "SHIM_FROM="+c[0], "SHIM_TO="+c[1]).try(binary(), "run", reference("tiny.toml"),
			"--set", "run.steps=0", "--threads-per-atom", "2")
		wantText(t, o.stderr, c[2])
	}
}
