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
	return []row{
		{"Morse, 32,000 atoms, one core", speed, pairs(morse)},
		{"Table, 32,000 atoms, one core", speed, pairs(table)},
		{
			"Stillinger-Weber, 32,768 atoms, one core", speed,
			[]contender{sw.ours("mdsync", fom, double...), sw.lammps(fom)},
		},
		{
			"Tersoff, 32,768 atoms, one core", speed,
			[]contender{tersoff.ours("mdsync", fom, double...), tersoff.lammps(fom)},
		},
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
