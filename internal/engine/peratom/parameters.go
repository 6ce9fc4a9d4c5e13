// Package peratom runs kernels that treat each atom by itself, with the same bits on the host and on every device.
//
// A kernel is a method named Atom, marked //mdsync:kernel. Its receiver is a struct of
// constants, and its parameters are its declaration: a value is read, and a pointer written.
//
//	//mdsync:kernel
//	func (k push) Atom(f *peratom.Force, total *[3]peratom.Sum) {
//		for a := range 3 {
//			total[a].Add(f[a])
//			f[a] += k.force[a]
//		}
//	}
//
// ../translate turns it into a loop, a GPU kernel and a method, run, that launches
// either. The body may have float64, int, uint64 and bool values and arrays of them, operators,
// conversions, math.Sqrt, Abs, Floor, Float64bits and Float64frombits, if, return, and loops. A loop with a counter is
// unrolled, and every index must then be constant. One without, or over Neighbors, is kept, and has no return or Add.
package peratom

import (
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/md"
)

// The fields that a kernel can take. Only Position, Velocity, Force and those below them can be written.
type (
	ID       = int32
	Type     = int32
	Image    = [3]int32
	Energy   = float64
	Virial   = md.Tensor // the atom's half of r⊗f over its pairs
	Position = md.Vec
	Velocity = md.Vec
	Force    = md.Vec
	// Result is a per-atom compute's output. As a pointer it starts from 0, also outside the group.
	Result = float64
	// Operand is the Result as the last kernel left it.
	Operand = float64
	// Stack holds a formula's intermediate values, and NewStack starts one.
	Stack    = [atom.StackDepth]float64
	NewStack = Stack
)

// The other values that a kernel can take. All but Mass add an argument to run.
type (
	Mass   = float64
	ByType = float64 // the atom's entry in a *Table
	Within = bool    // whether the Result marks the atom, or true if the argument is false
	// PerAtomState and PerAtomScalar are the atom's entry in an *atom.Column.
	PerAtomState  = md.Vec
	PerAtomScalar = float64
)

// Table holds a value for each type. It must not change once a kernel has had it.
type Table = [256]float64

// Sum adds up a value over the group. A kernel takes a pointer to one or to an array, and adds to each in one place.
type Sum float64

func (s *Sum) Add(value float64) { *s += Sum(value) }

// Max finds a value's maximum over the group, and is taken like a Sum. It starts from −Inf.
type Max float64

func (m *Max) Add(value float64) {
	if value > float64(*m) {
		*m = Max(value)
	}
}
