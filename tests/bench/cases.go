package main

import (
	"fmt"
	"slices"
)

const speed = "Matom-steps/s"

// peak measures one core's arithmetic, where there is a way to.
var peak contender

func rows() []row {
	standard, copper := script{"lj.lmp", 20, 400, ""}, script{"copper.lmp", 20, 100, ""}
	long, large, million := script{"lj.lmp", 20, 1000, ""}, script{"lj.lmp", 40, 200, ""}, script{"lj.lmp", 63, 60, ""}
	alloy := script{"alloys.lmp eam/alloy", 20, 40, ""}
	dumping := script{"lj.lmp", 20, 40, "dump d all custom 1 bench.lammpstrj id type x y z\ndump_modify d sort id"}
	thermo := func(every int, columns string) []string {
		return []string{"--set", fmt.Sprint("thermo.every=", every), "--set", "thermo.columns=[" + columns + "]"}
	}
	const scalars, tensor = `"step","temp","pe","etotal","press"`, `"step","temp","pe","press","pxx","pxy"`
	dump := slices.Concat(thermo(0, scalars), []string{"--set", `dump=[{file="bench.lammpstrj",every=10}]`})

	fixed := func(name, commands string) contender {
		return script{"lj.lmp", 20, 400, "thermo 0\n" + commands}.ours(name, fom)
	}
	nve, pistons := fixed("nve", ""), "unfix move\nfix move all npt temp 0.75 0.75 0.5 %s 0.8 0.8 5"

	return []row{
		{"One core's peak", "GFLOP/s", []contender{peak}},
		{
			"LJ, 32,000 atoms, one core", speed,
			[]contender{standard.ours("mdsync", fom), standard.gromacs(), standard.lammps(fom)},
		},
		{"LJ, our AVX2 path", speed, []contender{standard.ours("mdsync", fom, "--simd", "avx2"), standard.gromacs()}},
		{"LJ, double", speed, []contender{standard.ours("mdsync", fom, "--precision", "double"), standard.lammps(fom)}},
		{
			"EAM, 32,000 atoms, one core", speed,
			[]contender{
				copper.ours("mdsync", fom), copper.lammps(fom),
				copper.ours("mdsync, double", fom, "--precision", "double"),
			},
		},
		{"EAM, a copper-nickel alloy of 32,000 atoms", speed, []contender{
			alloy.ours("mdsync", fom), alloy.lammps(fom),
		}},
		{
			"Fix nvt, 32,000 atoms, one core", speed,
			[]contender{fixed("nvt", "unfix move\nfix move all nvt temp 0.75 0.75 0.5"), nve},
		},
		{"Fix langevin", speed, []contender{fixed("nve and langevin", "fix heat all langevin 0.75 0.75 1 1"), nve}},
		{"Fix npt", speed, []contender{fixed("npt iso", fmt.Sprintf(pistons, "iso")), nve}},
		{"Fix npt, each axis by itself", speed, []contender{fixed("npt aniso", fmt.Sprintf(pistons, "aniso")), nve}},
		{
			"Two threads, 256,000 atoms", speed,
			[]contender{large.ours("2 threads", fom, "--threads", "2"), large.ours("1 thread", fom)},
		},
		{
			"Two ranks, 256,000 atoms", speed,
			[]contender{large.ours("2 goroutines", fom, "--ranks", "2"), large.ours("1 rank", fom)},
		},
		{"Beside a busy process, 32,000 atoms", speed, []contender{
			besideABusyProcess(standard.ours("1 thread", fom)),
			besideABusyProcess(standard.ours("default threads", fom, "--threads", "0")),
			besideABusyProcess(standard.ours("4 goroutine ranks", fom, "--ranks", "4")),
		}},
		{
			"Two MPI ranks, 256,000 atoms", speed,
			[]contender{large.overMPI("2 ranks", 2), large.halves(), large.ours("1 rank", fom)},
		},
		{
			"Two MPI ranks, 32,000 atoms", speed,
			[]contender{
				long.overMPI("2 ranks", 2), long.halves(), long.overMPI("2 ranks, `--overlap`", 2, "--overlap"),
			},
		},
		{"Halo modes, 4,000 atoms on 2 MPI ranks", speed, []contender{
			script{"lj.lmp", 10, 2000, ""}.overMPI("coalesced", 2),
			script{"lj.lmp", 10, 2000, ""}.overMPI("separate", 2, "--halo", "separate"),
		}},
		{
			"Size", speed,
			[]contender{
				script{"lj.lmp", 80, 100, ""}.ours("2,048,000 atoms", fom),
				script{"lj.lmp", 20, 100, ""}.ours("32,000 atoms", fom),
			},
		},
		{
			"Set-up", "s per million atoms",
			[]contender{
				script{"lj.lmp", 80, 0, ""}.ours("2,048,000 atoms", setUp),
				script{"lj.lmp", 40, 0, ""}.ours("256,000 atoms", setUp),
			},
		},
		{
			"Peak memory, 1,000,188 atoms", "bytes an atom",
			[]contender{million.ours("mdsync", memory), script{"lj.lmp", 63, 0, ""}.lammps(memory)},
		},
		{"Peak memory with EAM", "bytes an atom", []contender{
			script{"copper.lmp", 63, 12, ""}.ours("1,000,188 atoms", memory), copper.ours("32,000 atoms", memory),
		}},
		{
			"Dump of id type x y z, every step", "Matoms written/s",
			[]contender{dumping.ours("mdsync", fom, "--sync", "reduce"), dumping.lammps(fom)},
		},
		{
			"Thermo every step, 32,000 atoms", speed,
			[]contender{
				standard.ours("async", fom, thermo(1, scalars)...),
				standard.ours("no thermo", fom, thermo(0, scalars)...),
			},
		},
		{"Thermo every step, with the pressure tensor", speed, []contender{
			standard.ours("async", fom, thermo(1, tensor)...), standard.ours("no thermo", fom, thermo(0, scalars)...),
		}},
		{
			"Thermo every 10 steps, 256,000 atoms", speed,
			[]contender{
				large.ours("async", fom, thermo(10, scalars)...), large.ours("no thermo", fom, thermo(0, scalars)...),
			},
		},
		{
			"The same with the pressure tensor", speed,
			[]contender{
				large.ours("async", fom, thermo(10, tensor)...), large.ours("no thermo", fom, thermo(0, tensor)...),
			},
		},
		{"Dump every 10 steps, 256,000 atoms", speed, []contender{
			large.ours("async", fom, dump...), large.ours("no output", fom, thermo(0, scalars)...),
			large.ours("reduce", fom, append(dump, "--sync", "reduce")...),
		}},
	}
}
