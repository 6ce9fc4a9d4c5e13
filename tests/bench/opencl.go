package main

import (
	"os"
	"path/filepath"
	"strconv"
)

// openCLRows runs mdsync and OpenMM on one thread of the PoCL in the conda environment that MDSYNC_OPENMM names.
func openCLRows() []row {
	prefix := os.Getenv("MDSYNC_OPENMM")
	if prefix == "" {
		return nil
	}
	onPoCL := func(command ...string) []string {
		return append([]string{
			"env", "OCL_ICD_VENDORS=" + filepath.Join(prefix, "etc/OpenCL/vendors/pocl.icd"), "POCL_CPU_MAX_CU_COUNT=1",
		}, command...)
	}
	fluid, idle := script{"lj.lmp", 14, 400, "thermo 0"}, script{"lj.lmp", 14, 1, ""}
	ours := func(s script, name string, read metric) contender {
		return s.launch(name, read, onPoCL("./mdsync"), []string{"--device", "opencl"})
	}
	openMM := contender{"OpenMM's OpenCL platform", func() (float64, string) {
		command := onPoCL(filepath.Join(prefix, "bin/python"), filepath.Join(root, "tests/bench/openmm_fluid.py"),
			strconv.Itoa(fluid.cells), strconv.Itoa(fluid.steps))
		o := run(command[0], command[1:]...)
		return fom(o, fluid.atoms()), "mixed, OPENCL (" + find(o.output, `OpenMM (\S+) on`)[0] + ")"
	}}
	seconds := func(o outcome, _ float64) float64 { return o.seconds }
	return []row{
		{"PoCL, LJ, 10,976 atoms, one thread", speed, []contender{ours(fluid, "mdsync", fom), openMM}},
		{"PoCL, a whole run of one step with a warm cache", "s", []contender{ours(idle, "mdsync", seconds)}},
	}
}
