// Package style is what fixes and computes are written against, and what runs them.
// Each is one file in ./fix or ./compute, which registers it under its LAMMPS name.
package style

import (
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/md"
)

//go:generate -command translate go run ../engine/translate
//go:generate -command kernels go run ../engine/translate kernels ../../gpu/internal/kernels/source/styles
//go:generate kernels ./algebra ./compute ./fix ./minimize ../../integrator
//go:generate translate functions ../../gpu/internal/kernels/source ../engine/potential/manybody
//go:generate translate layout ../../gpu/internal/kernels/source ../../gpu/internal/kernels/layout
//go:generate go run ../../gpu/internal/kernels/gen launchers ../../gpu/internal/gpudevice/launchers.go
//go:generate go run -tags purego ../../gpu/internal/cpu/kernel/gen/triplets ../../gpu/internal/cpu/kernel
//go:generate go run ./gen ../../docs
//go:generate ../../scripts/build-ptx

// The hooks that only our own fixes have.
const (
	Setup       = md.EndOfStep << (iota + 1) // after the forces of a run's first step
	PreNeighbor                              // before the lists are built
	AfterOutput                              // once the step's output is on its way

	// An integrator has these too. The loop does the kicks, and the drift unless the fix has its own.
	InitialIntegrate // before the first half-kick
	OwnDrift         // in place of the drift
	FinalIntegrate   // after the second half-kick
)

// PostForce is when a fix that changes forces acts.
const PostForce = Setup | md.AfterForces

// A Fix acts during steps. It may also be a Starter, a Reader or a Reporter.
type Fix interface {
	// Hooks is asked ahead of each step.
	Hooks(step int64) md.Hook
	Apply(md.Hook, *Step)
}

// A Compute answers when it is asked. It is a Reporter, a Tabulator or a PerAtom, and may also be a Starter.
type Compute any

// A Starter looks up what it refers to before each run, since that may have been defined after it.
// The energies and virials behind those values are then computed wherever it acts.
type Starter interface{ Start(*Resolver) }

// A SetUpper is a compute that looks at the atoms before a run's first step, whether or not it is asked.
type SetUpper interface{ SetUp(*Step) }

// A Reader is a fix whose needs of the force pass differ from step to step.
type Reader interface{ Needs(step int64) md.Needs }

// A BoxReferencer takes the box as it is at the first run, or as in LAMMPS at an earlier write_data or write_restart.
type BoxReferencer interface{ SetReferenceBox(md.Box) }

// A Reporter has values for c_ID or f_ID, and for c_ID[k] or f_ID[k]. It lacks those of length 0.
type Reporter interface {
	Results() (scalar, vector Series)
}

// A Tabulator has values for c_ID[row][column]. Its series holds them row after row, and is empty if it has none.
type Tabulator interface {
	Table() (columns int, values Series)
}

// Series is some values for the whole system.
type Series struct {
	Length    int
	Extensive bool   // thermo may print them per atom
	Mixed     []bool // in place of that, for each value
	Reservoir bool   // the scalar is energy that has left the system, and counts towards ecouple
	Needs     md.Needs
	// Sample starts the sums, and copies whatever else may change before they arrive.
	Sample func(*Step) Later
}

// Later returns values once they have arrived: at once during Apply, and within Step.Defer when its task runs.
type Later func() []float64

// Known is a Later for values that need no sum.
func Known(values ...float64) Later { return func() []float64 { return values } }

// A PerAtom has values for each atom: one for c_ID, or several for c_ID[k].
type PerAtom interface {
	Columns() (count int, needs md.Needs)
	// Evaluate runs a kernel that writes one column, counted from 0, to the peratom.Result.
	Evaluate(s *Step, column int)
}

// Part returns some of the values.
func (series Series) Part(first, length int) Series {
	whole := series.Sample
	series.Length, series.Sample = length, func(s *Step) Later {
		values := whole(s)
		return func() []float64 { return values()[first:] }
	}
	return series
}

// LastTotals is the n totals that a fix's kernel has last left, or zeros before it has run.
func LastTotals(totals **peratom.Totals, n int) Series {
	return Series{Length: n, Extensive: true, Sample: func(s *Step) Later {
		if *totals == nil {
			return Known(make([]float64, n)...)
		}
		return s.Total(*totals)
	}}
}
