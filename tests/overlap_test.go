package tests

import (
	"fmt"
	"slices"
	"testing"

	"github.com/mdsync/mdsync/internal/job"
	"github.com/mdsync/mdsync/internal/tools/predict"
)

// The box is long enough for each rank to have an interior, and the lists are checked.
func TestDeviceOverlapChangesNoBitOnAnyRanks(t *testing.T) {
	t.Parallel()
	inputs := map[string][]string{
		"lj":  {"lj"},
		"eam": {"eam"},
		"morse": append([]string{"lj"}, set(`pair={style="morse",cutoff=2.5,coeff=[{args="1 5.3 1.12"}]}`,
			"type=[{mass=1},{mass=2}]", "lattice.types=[1,2,1,1]")...),
		"npt": append([]string{"lj"}, set(`fix=[{style="npt",args="temp 1 1 0.5 aniso 1 1 5"}]`)...),
	}
	matrix(t, func(f folder, v []string) {
		results := func(flags ...string) string {
			s := f.run(atoi(v[1]), slices.Concat(inputs[v[0]], set(
				"lattice.cells=[4,4,21]", "run.steps=24", "thermo.every=7", "expect={}", "neighbor={skin=0.3}",
				`dump=[{file="a.dump",every=11,float_format="%.17g",columns=`+
					everyColumn+`}]`), of("--precision "+v[2]), flags)...)
			if s.Halo.Overlap != slices.Contains(flags, "--overlap") || s.Rebuilds < 2 {
				f.Errorf("%+v after %d list builds", s.Halo, s.Rebuilds)
			}
			return fmt.Sprint(s.Thermo, s.Rebuilds, s.Halo.Bytes) + f.read("a.dump")
		}
		plain := results("--threads", "1")
		for _, flags := range []string{
			"--overlap --audit --threads 1 --sync full", "--overlap --threads 2 --halo separate",
		} {
			if results(of(flags)...) != plain {
				f.Errorf("the results differ with %s", flags)
			}
		}
	}, of("lj eam morse npt"), of("2 3"), of("mixed double"))
}

func TestPredictionHidesAHaloOnlyBehindAnInterior(t *testing.T) {
	t.Parallel()
	for _, input := range of("lj eam") {
		gain := func(atoms int64) float64 {
			speed := func(overlap bool) float64 {
				return must(predict.Request{
					Input: input, Ranks: 8, Atoms: atoms, Options: job.Options{Overlap: overlap},
				}.Run(t.Context()))[3].FOM
			}
			return speed(true) / speed(false)
		}
		if large, small := gain(8_000_000), gain(800); large < 1.02 || small > 1.005 {
			t.Errorf("%s gains %.3f with an interior, and %.3f without", input, large, small)
		}
	}
}
