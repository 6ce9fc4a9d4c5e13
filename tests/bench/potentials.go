package main

import (
	"github.com/BurntSushi/toml"

	"github.com/mdsync/mdsync/inputs"
)

// potentialRows also writes the files that its scripts read.
func potentialRows() []row {
	var bundled struct {
		Pair struct{ Inline map[string]string }
	}
	text, _ := inputs.Text("snap")
	must(toml.Decode(text, &bundled))
	for name, contents := range bundled.Pair.Inline {
		save(name, contents)
	}
	for _, name := range []string{"lj.table", "silicon.sw", "silicon.tersoff"} {
		save(name, reference(name))
	}

	morse, table := script{"potentials.lmp morse", 20, 200, ""}, script{"potentials.lmp table", 20, 200, ""}
	sw, tersoff := script{"potentials.lmp sw", 16, 100, ""}, script{"potentials.lmp tersoff", 16, 100, ""}
	snap := script{"snap.lmp", 10, 10, ""}
	quadratic, vashishta := script{"published.lmp snap", 6, 10, ""}, script{"published.lmp vashishta", 8, 50, ""}
	double, narrow := []string{"--precision", "double"}, []string{"--simd", "avx2"}
	pairs := func(s script) []contender {
		return []contender{
			s.ours("mdsync", fom), s.lammps(fom), s.ours("mdsync, double", fom, double...),
			s.ours("mdsync, AVX2", fom, narrow...),
		}
	}
	bonded := func(s script) []contender {
		return []contender{
			s.ours("mdsync", fom, double...), s.lammps(fom), s.ours("mdsync, AVX2", fom, append(double, narrow...)...),
		}
	}
	const melt = "velocity all create 12000 376847 loop geom\nrun 400"
	return []row{
		{"Morse, 32,000 atoms, one core", speed, pairs(morse)},
		{"Table, 32,000 atoms, one core", speed, pairs(table)},
		{"Stillinger-Weber, a crystal of 32,768 atoms", speed, bonded(sw)},
		{"Stillinger-Weber, a liquid of 4,096 atoms", speed, bonded(script{"potentials.lmp sw", 8, 200, melt})},
		{"Tersoff, a crystal of 32,768 atoms", speed, bonded(tersoff)},
		{"Tersoff, a liquid of 4,096 atoms", speed, bonded(script{"potentials.lmp tersoff", 8, 200, melt})},
		{"Tersoff, a silicon-germanium alloy of 32,768 atoms", speed, bonded(script{"alloys.lmp tersoff", 16, 50, ""})},
		{"SNAP at 2J = 8, 2,000 atoms, one core", speed, []contender{
			snap.ours("mdsync", fom, double...), snap.lammps(fom),
			snap.ours("mdsync, AVX2", fom, append(double, narrow...)...),
		}},
		{"Quadratic SNAP at 2J = 8, 1,728 atoms, one core", speed, []contender{
			quadratic.ours("mdsync", fom, double...), quadratic.lammps(fom),
		}},
		{"Vashishta, 4,096 atoms, one core", speed, pairs(vashishta)},
	}
}
