package thermo

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/output"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/formula"
	"github.com/mdsync/mdsync/md"
)

// observe shows a table 5 atoms in a box of 2 × 4 × 5, with no more than it has asked for.
func observe(table *Table, step int64) error {
	units := md.Units{Boltzmann: 0.5, ToEnergy: 2, ToPressure: 10, ToDensity: 3}
	frame := output.Frame{
		Scene: &output.Scene{
			Run: md.Run{FirstStep: 10, Timestep: 0.25, Atoms: 5, Dimensions: 3}, Start: 1, Units: units, TotalMass: 8,
			Extensive: map[string]bool{"c_sum": true},
		},
		At: step, Declared: table.Needs(0), Bounds: md.Box{Lo: md.Vec{-1, 0, 1}, Hi: md.Vec{1, 4, 6}},
		Sums: &atom.Sums{
			Kinetic: md.Tensor{1, 2, 3, 4, 5, 6}, Virial: atom.Traced{18, 5, 6, 1, 2, 3}, Potential: -20,
			Force2: 9, ForceMax: 2,
		},
		Values: map[string]func() float64{},
	}
	global, _ := table.Samples()
	for _, name := range global {
		frame.Values[name] = func() float64 { return 15 }
	}
	return output.Observe(table, frame)
}

func newTable(settings Settings, log *strings.Builder) *Table {
	settings.Format = "%g"
	variables := map[string]string{"twice": "2*pe", "endless": "1/emol"}
	return New(settings, formula.Scope{Variable: func(name string) formula.Variable {
		return formula.Variable{Text: variables[name], Equal: true}
	}}, log)
}

// Each column is alone in its table, so it also fails if it reads a sum that it has not declared.
func TestColumnsHaveTheirTextbookValues(t *testing.T) {
	want := map[string]float64{
		"step": 30, "elapsed": 20, "time": 6, "dt": 0.25, "atoms": 5, "cpu": 0,
		"ke": 6, "temp": 2, "pe": -20, "epair": -20, "evdwl": -20, "etotal": -14, "ecouple": 15, "econserve": 1,
		"press": 2.5, "pxx": 2.25, "pyy": 2.25, "pzz": 3, "pxy": 2.25, "pxz": 3, "pyz": 3.75, "enthalpy": -4,
		"vol": 40, "density": 0.6, "lx": 2, "ly": 4, "lz": 5, "fmax": 2, "fnorm": 3,
		"xlo": -1, "ylo": 0, "zlo": 1, "xhi": 1, "yhi": 4, "zhi": 6, "v_twice": -40, "c_sum": 15,
	}
	perAtom := strings.Fields("ke pe epair evdwl etotal ecouple econserve enthalpy v_twice c_sum")
	for _, name := range append(slices.Collect(maps.Keys(columns)), "v_twice", "c_sum") {
		for _, normalised := range []bool{false, true} {
			table := newTable(Settings{Columns: []string{name}, PerAtom: normalised}, &strings.Builder{})
			value := want[name]
			if normalised && slices.Contains(perAtom, name) {
				value /= 5
			}
			got := math.NaN()
			table.Record = func(row map[string]float64) { got = row[name] }
			if err := observe(table, 30); err != nil || !(math.Abs(got-value) < 1e-14) {
				t.Errorf("%s, per atom %v: got %v, want %v: %v", name, normalised, got, value, err)
			}
		}
	}
}

func TestTableAsksOnlyForItsSumsAtItsSteps(t *testing.T) {
	table := newTable(Settings{Every: 5, Columns: []string{"step", "temp"}}, &strings.Builder{})
	if on, off := table.Needs(15), table.Needs(16); on != (md.Needs{Sums: md.Kinetic | md.Potential}) ||
		off != (md.Needs{}) {
		t.Errorf("it needs %+v at a step of its own, and %+v at another", on, off)
	}
	chosen := newTable(Settings{Every: 5, Columns: []string{"temp"}, Temp: "hot"}, &strings.Builder{})
	if global, _ := chosen.Samples(); chosen.Needs(5).Sums != md.Potential || !slices.Contains(global, "c_hot") {
		t.Errorf("with a thermometer it needs %+v and %q", chosen.Needs(5), global)
	}
}

func TestHeadingsComeOnce(t *testing.T) {
	var log strings.Builder
	table := newTable(Settings{Columns: []string{"step", "temp", "v_twice"}}, &log)
	table.Preamble = "before\n"
	fault.Raise(observe(table, 10))
	fault.Raise(observe(table, 20))
	const want = "before\nStep      Temp            v_twice\n" +
		"10        2               -40\n20        2               -40\n"
	if log.String() != want {
		t.Errorf("got:\n%s", &log)
	}
}

func TestBadColumnIsNamed(t *testing.T) {
	for column, want := range map[string]string{
		"pres": `thermo.columns: "pres" is unknown: did you mean "press"?`, "v_endless": "is not a finite number",
	} {
		var log strings.Builder
		err := fault.Try(func() { fault.Raise(observe(newTable(Settings{Columns: []string{column}}, &log), 10)) })
		if !strings.Contains(fmt.Sprint(err), want) || log.Len() > 0 {
			t.Errorf("%s: %v, after %q", column, err, &log)
		}
	}
}
