package tests

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

// madeUpAlloy is a one-element setfl file, with a line for each value.
func madeUpAlloy() string {
	text := "made up UNITS: metal\n\n\n1 A\n200 0.1 200 0.025 4.9\n1 MASS 3.6 fcc\n"
	for _, function := range []func(k float64) float64{
		func(k float64) float64 { return -math.Sqrt(k / 10) },
		func(k float64) float64 { return 30 * math.Exp(-k/25) },
		func(k float64) float64 { return 400 * math.Exp(-k/15) },
	} {
		for k := range 200 {
			text += fmt.Sprintln(function(float64(k)))
		}
	}
	return text
}

func TestPotentialFilesAsTheyComeGiveTheCleanResult(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	run := func(units, before, after string, changes ...string) []row {
		f.write("a.alloy", strings.NewReplacer(append(changes, "MASS", "60")...).Replace(madeUpAlloy()))
		f.write("in", "units "+units+
			"\nlattice fcc 3.6\nregion b block 0 3 0 3 0 3\ncreate_box 1 b\ncreate_atoms 1 box\n"+before+
			"\npair_style eam/alloy\npair_coeff * * a.alloy A\n"+after+
			"\nvelocity all create 900 1\nfix 1 all nve\nthermo_style custom step temp pe\nrun 5\n")
		return f.run(1, "in", "--precision", "double").Thermo
	}
	clean := run("metal", "", "")
	for name, rows := range map[string]func() []row{
		"pasted minus signs":  func() []row { return run("metal", "", "", "\n-", "\n−") },
		"singular at r = 0":   func() []row { return run("metal", "", "", "\n30\n", "\ninf\n", "\n400\n", "\n-NaN\n") },
		"no mass until after": func() []row { return run("metal", "", "mass 1 60", "MASS", "0") },
		"no mass but before":  func() []row { return run("metal", "mass 1 60", "", "MASS", "0.0") },
		"lone CR":             func() []row { return run("metal", "", "", "\n", "\r") },
	} {
		t.Run(name, func(t *testing.T) {
			f.T = t
			agree(t, rows(), clean, tolerance{value: 1e-12})
		})
	}
	t.Run("real units", func(t *testing.T) {
		f.T = t
		start := run("real", "", "")[:1] // later rows part, as the two styles' constants do in the seventh digit
		start[0]["pe"] /= 23.060549
		agree(t, start, clean[:1], tolerance{value: 1e-12})
	})
}
