package tests

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mdsync/mdsync/thermo"
)

// These readers share no code with mdsync check, so that they can judge it.

type row = map[string]float64

func numbers(names []string, line string) row {
	values := row{}
	for k, word := range strings.Fields(line) {
		values[names[k]] = must(strconv.ParseFloat(word, 64))
	}
	return values
}

// thermoRows reads the tables of a LAMMPS log.
func thermoRows(log string) (rows []row) {
	var names []string
	for line := range strings.Lines(log) {
		switch words := strings.Fields(line); {
		case len(words) == 0 || words[0] == "WARNING:":
		case words[0] == "Step":
			names = words
			for keyword, title := range thermo.Titles() {
				if k := slices.Index(names, title); k >= 0 {
					names[k] = keyword
				}
			}
		case words[0] == "Loop":
			names = nil
		case names != nil:
			rows = append(rows, numbers(names, line))
		}
	}
	return rows
}

// dumpRows reads a text dump as one row for each atom and step, with the step as a column.
func dumpRows(dump string) (rows []row) {
	for _, frame := range strings.Split(dump, "ITEM: TIMESTEP\n")[1:] {
		lines := strings.Split(strings.TrimSpace(frame), "\n")
		if atoi(lines[2]) != len(lines)-8 {
			panic("a frame is cut short")
		}
		for _, line := range lines[8:] {
			rows = append(rows, numbers(strings.Fields(lines[7])[2:], line))
			rows[len(rows)-1]["step"] = float64(atoi(lines[0]))
		}
	}
	return rows
}

type tolerance struct{ value, pressure float64 }

var (
	doubleLJ, mixed, dumped = tolerance{1e-8, 1e-8}, tolerance{1e-4, 2e-3}, tolerance{value: 1e-7}
	pressures               = of("press pxx pyy pzz pxy pxz pyz")
)

// agree requires |got − want| ≤ tolerance × max(1, |want|), with pressures scaled by the largest component.
func agree(t testing.TB, got, want []row, within tolerance) {
	t.Helper()
	if len(got) != len(want) || len(want) == 0 {
		t.Fatalf("%d rows, want %d", len(got), len(want))
	}
	for k, expected := range want {
		for name, value := range expected {
			limit := within.value * max(1, math.Abs(value))
			if slices.Contains(pressures, name) {
				limit = within.pressure
				for _, component := range pressures {
					limit = max(limit, within.pressure*math.Abs(expected[component]))
				}
			}
			if ours, present := got[k][name]; !present || !(math.Abs(ours-value) <= limit) {
				t.Fatalf("row %d, step %v: %s is %.12g, want %.12g within %.2g",
					k, expected["step"], name, ours, value, limit)
			}
		}
	}
}
