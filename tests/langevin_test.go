package tests

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
)

// estimate is a mean over independent samples, with its standard error.
type estimate struct{ mean, err float64 }

func estimateOf(samples []float64) estimate {
	mean, deviation := stat.MeanStdDev(samples, nil)
	return estimate{mean, stat.StdErr(deviation, float64(len(samples)))}
}

// langevinStatistics takes each of statistics.lmp's 30 windows as one sample, since a window is 20 damping times long.
func langevinStatistics(rows []row, target float64) map[string]estimate {
	const windowRows, halfWindow = 11, 1.0
	samples := map[string][]float64{}
	for window := range slices.Chunk(rows[2:], windowRows) {
		var mean, variance float64
		for _, r := range window[1:] {
			mean, variance = mean+r["temp"]/10, variance+(r["temp"]-target)*(r["temp"]-target)/10
		}
		diffusion := (window[10]["c_moved[4]"] - window[5]["c_moved[4]"]) / (6 * halfWindow)
		for name, value := range map[string]float64{"temperature": mean, "variance": variance, "diffusion": diffusion} {
			samples[name] = append(samples[name], value)
		}
	}
	estimates := map[string]estimate{}
	for name, values := range samples {
		estimates[name] = estimateOf(values)
	}
	return estimates
}

func TestLangevinHasLAMMPSsStatistics(t *testing.T) {
	t.Parallel()
	if tagged("standin") {
		t.Skip("12,600 steps are too slow there, and the draws are held to the CPU device's")
	}
	const atoms, target, bound = 500, 2.0, 3.5 // standard errors
	ours := langevinStatistics(newFolder(t).run(1, filepath.Join(stylesFolder, "statistics.lmp")).Thermo, target)
	theirs := langevinStatistics(thermoRows(string(recorded(t, "statistics")[0].Data)), target)
	// The centre of mass is warmed too, and thermo does not count its freedom.
	exact := map[string]float64{
		"temperature": target * atoms / (atoms - 1), "variance": 2 * target * target / (3 * atoms),
	}
	for name, loosest := range map[string]float64{"temperature": 0.003, "variance": 0.12, "diffusion": 0.02} {
		got, want := ours[name], theirs[name]
		t.Logf("%s: %.4g ± %.2g, LAMMPS %.4g ± %.2g, exact %.4g",
			name, got.mean, got.err, want.mean, want.err, exact[name])
		if !(math.Abs(got.mean-want.mean) < bound*math.Hypot(got.err, want.err) && got.err < loosest*got.mean) {
			t.Errorf("%s is not LAMMPS's", name)
		}
		if value, known := exact[name]; known && !(math.Abs(got.mean-value) < bound*got.err) {
			t.Errorf("%s is not the canonical one", name)
		}
	}
}

func TestDeviceLangevinDrawsAlikeOnAnyRanks(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	// With no pair force, nothing else depends on the order of the atoms.
	script := f.mixture("pair_coeff * * 0 1", "velocity all set 0 0 0",
		"fix 1 all nve", "fix 2 all langevin 9 9 0.1 3 scale 2 3",
		"dump d all custom 60 a.dump id vx vy vz fx", "dump_modify d format float %.17g", "run 60")
	f.exec(binary(), "run", script, "--device", "cpu")
	want := f.read("a.dump")
	for _, ranks := range []int{1, 3, 4} {
		s := f.run(ranks, script)
		if f.read("a.dump") != want || s.Rebuilds < 3 || math.Abs(s.Thermo[6]["temp"]-9) > 2 {
			t.Errorf("%d ranks give other velocities, or %v after %d list builds", ranks, s.Thermo[6], s.Rebuilds)
		}
	}
}

func TestDeviceLangevinKeywords(t *testing.T) {
	t.Parallel()
	run := func(commands ...string) []row {
		f := newFolder(t)
		script := f.mixture(slices.Concat(
			[]string{"pair_modify shift yes", "timestep 0.002", "fix 1 all nve", "compute flat all temp/partial 0 0 1"},
			commands, []string{"run 100"},
		)...)
		return f.run(2, script, "--precision", "double").Thermo
	}
	rows := run("fix 2 all langevin 5 5 0.1 3 tally yes zero yes",
		"compute c all com", "thermo_style custom step etotal econserve c_c[*]")
	first, last := rows[0], rows[len(rows)-1]
	gained := last["etotal"] - first["etotal"]
	if gained < 5 || math.Abs(last["econserve"]-first["econserve"]) > gained/500 {
		t.Errorf("tally does not account for the heat: from %v to %v", first, last)
	}
	agree(t, []row{last}, []row{{"c_c[1]": first["c_c[1]"], "c_c[2]": first["c_c[2]"], "c_c[3]": first["c_c[3]"]}},
		tolerance{value: 1e-12})

	// With no pair force and no noise, the energy along z falls as exp(−2t/τ), to first order in dt/τ.
	rows = run("pair_coeff * * 0 1", "fix 2 all langevin 0 0 0.1 3 scale 2 4", "fix_modify 2 temp flat",
		"compute heavy heavy temp", "thermo_style custom step c_heavy[*] c_thermo_temp[3]")
	first, last = rows[0], rows[len(rows)-1]
	light := func(r row) float64 { return r["c_thermo_temp[3]"] - r["c_heavy[3]"] }
	got := row{
		"x": last["c_heavy[1]"] / first["c_heavy[1]"], "heavy z": math.Log(last["c_heavy[3]"] / first["c_heavy[3]"]),
		"light z": math.Log(light(last) / light(first)),
	}
	agree(t, []row{got}, []row{{"x": 1, "heavy z": -2 * 0.2 / 0.4, "light z": -2 * 0.2 / 0.1}}, tolerance{value: 0.011})
}
