package tests

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/mdsync/mdsync"
	"github.com/mdsync/mdsync/md"
)

// dimer is a script that prints the energy of two atoms, and the force on the second.
func dimer(commands string, distance float64) string {
	return fmt.Sprintf(`region b block 0 9 0 9 0 9
create_box 1 b
create_atoms 1 single 1 1 1
create_atoms 1 single %v 1 1
mass 1 1
%s
group second id 2
compute f second reduce sum fx
thermo_style custom step pe c_f
thermo_modify norm no
run 0
`, 1+distance, commands)
}

func runOwn(
	t *testing.T, at func([]float64, float64) (float64, float64), name string, distance float64,
) (*mdsync.Result, error) {
	script := newFolder(t).write("in.lmp",
		dimer("pair_style hybrid/overlay mine 2.5 zero 3\npair_coeff * * zero\npair_coeff 1 1 mine 3", distance))
	return mdsync.Run(context.Background(), script, mdsync.Options{
		Precision: "double", Ranks: 2,
		PairFunctions: []md.PairFunction{{Name: name, Coefficients: []string{"A"}, At: at}},
	})
}

func power(exponent float64) func([]float64, float64) (float64, float64) {
	return func(c []float64, r float64) (energy, force float64) {
		return c[0] * math.Pow(r, -exponent), exponent * c[0] * math.Pow(r, -exponent-1)
	}
}

func TestDeviceOwnPairFunctionIsMetDownToItsCore(t *testing.T) {
	t.Parallel()
	for _, c := range [][2]float64{{1, 0.004}, {1, 2.49}, {12, 0.1}, {12, 1.1}, {50, 0.63}, {50, 0.97}} {
		result, err := runOwn(t, power(c[0]), "mine", c[1])
		if err != nil {
			t.Fatal(err)
		}
		energy, force := power(c[0])([]float64{3}, c[1])
		agree(t, result.Thermo, []row{{"pe": energy, "c_f": force}}, tolerance{value: 1e-8})
	}
}

func TestDeviceOwnPairFunctionIsNeverWrongInSilence(t *testing.T) {
	t.Parallel()
	for want, c := range map[string]struct {
		at       func([]float64, float64) (float64, float64)
		name     string
		distance float64
	}{
		"pair style mine has no value below a distance of 0.625": {power(50), "mine", 0.3},
		"mine between types 1 and 1: no table reproduces it to within 1e-10 near a distance of 1.3": {
			func(_ []float64, r float64) (float64, float64) {
				return math.Abs(r - 1.3), -math.Copysign(1, r-1.3)
			},
			"mine",
			1,
		},
		"its force is not minus the slope of its energy": {
			func(_ []float64, r float64) (float64, float64) { return r * r, 2 * r },
			"mine",
			1,
		},
		"near its cutoff it is not finite": {
			func(_ []float64, r float64) (float64, float64) { return math.Log(2 - r), 0 },
			"mine",
			1,
		},
		`"morse" needs a name of its own`: {power(1), "morse", 1},
	} {
		_, err := runOwn(t, c.at, c.name, c.distance)
		wantText(t, fmt.Sprint(err), want)
	}
}

func TestDeviceSoftAtomsMayShareAPlace(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	for _, precision := range of("mixed double") {
		s := f.run(1, f.write("in.lmp", dimer("pair_style soft 1.5\npair_coeff 1 1 4", 0)), "--precision", precision)
		agree(t, s.Thermo, []row{{"pe": 8, "c_f": 0}}, tolerance{value: 1e-5})
	}
}

// This builds the command with the file that the page gives, and changes nothing else.
func TestDocsAddAPairFunction(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	block := regexp.MustCompile("(?s)`(internal/style/pair/\\w+\\.go)`:\n\n```go\n(package pair\n.*?)```").
		FindStringSubmatch(read(filepath.Join(root, "docs", "architecture.md")))
	overlay := map[string]map[string]string{"Replace": {filepath.Join(root, block[1]): f.write("added.go", block[2])}}
	extended := build(f.file("mdsync"), "-overlay", f.write("overlay.json", string(must(json.Marshal(overlay)))))
	f.write("in.lmp", dimer("pair_style gauss 3\npair_coeff 1 1 2 0.7\nthermo_modify format float %.12g", 1.2))
	well := 2 * math.Exp(-0.7*1.2*1.2)
	agree(t, thermoRows(f.exec(extended, "run", "in.lmp", "--precision", "double").stdout),
		[]row{{"pe": -well, "c_f": -2 * 0.7 * 1.2 * well}}, tolerance{value: 1e-7})
}
