// Package style is what fixes and computes are written against, and what runs them.
// Each is one file in ./fix or ./compute, which registers it under its LAMMPS name.
package style

import "github.com/mdsync/mdsync/md"

//go:generate -command translate go run ../engine/translate
//go:generate translate kernels ../../gpu/internal/kernels/source/styles ./algebra ./compute ./fix ./minimize
//go:generate translate functions ../../gpu/internal/kernels/source ../engine/potential/manybody
//go:generate translate layout ../../gpu/internal/kernels/source ../../gpu/internal/kernels/layout
//go:generate go run ../../gpu/internal/kernels/gen launchers ../../gpu/internal/gpudevice/launchers.go
//go:generate go run ./gen ../../docs
//go:generate ../../scripts/build-ptx

// The hooks that only our own fixes have.
const (
	Setup   = md.EndOfStep << (iota + 1) // after the forces of a run's first step
	Open                                 // the first half-kick and the drift
	Close                                // the second half-kick
	Listing                              // before the lists are built
)

// PostForce is when a fix that changes forces acts.
const PostForce = Setup | md.AfterForces

// A Fix acts during steps. It may also be a Starter or a Reporter.
type Fix interface {
	// Hooks is asked ahead of each step.
	Hooks(step int64) md.Hook
	Apply(md.Hook, *Step)
}

// A Compute answers when it is asked. It is a Reporter, a Tabulator or a PerAtom, and may also be a Starter.
type Compute any

// A Starter looks up what it refers to before each run, since that may have been defined after it.
// The energies and virials behind those values are then computed wherever it acts.
type Starter interface{ Start(*Step) }

// A Follower is a fix that also acts once a step's output is on its way, at each step where it has a hook.
type Follower interface{ AfterOutput(*Step) }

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

// From drops the first values.
func (l Later) From(first int) Later { return func() []float64 { return l()[first:] } }

// A PerAtom has values for each atom: one for c_ID, or several for c_ID[k].
type PerAtom interface {
	Columns() (count int, needs md.Needs)
	// Evaluate runs a kernel that writes one column, counted from 0, to the peratom.Result.
	Evaluate(s *Step, column int)
}

// A Leaper is an integrator whose Close starts with Step.KickDrift, which a force pass can do on the way.
// If it does nothing but leap, the next Open can be done then too.
type Leaper interface{ OnlyLeaps() bool }
