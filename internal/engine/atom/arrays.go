// Package atom lays out per-atom data, the same way on the host and on every device.
package atom

import (
	"iter"
	"math/bits"
	"unsafe"

	"github.com/mdsync/mdsync/md"
)

// The fields that no observer can ask for.
const (
	Embedding       = md.Payload << (iota + 1) // EAM's dF/dρ, which ghosts need between its two passes
	Virial                                     // each atom's share of the virial tensor
	PerAtomState                               // the styles' columns
	Result                                     // what the last per-atom compute gave
	PackedPositions                            // the device's own copy of x, for the pair kernels
	Stack                                      // the intermediate values of a per-atom formula
)

const (
	// Carried are the fields that follow an atom when it is sorted or migrates.
	Carried = md.ID | md.Type | md.Mask | md.Image | md.X | md.V | md.Payload | PerAtomState
	// Derived are the fields that are computed from the others.
	Derived = md.F | md.Energy | Embedding | Virial | Result | Stack
	// Observable are the fields that can be copied for output.
	Observable = Carried&^PerAtomState | md.F | md.Energy

	// Fields is the number of fields.
	Fields = 15
	// StackDepth is the values that Stack has for each atom.
	StackDepth = 8
	// AllGroup is the mask bit that every atom has.
	AllGroup uint32 = 1
)

// Width returns one atom's bytes in a field. Those of the payload and the columns depend on the input.
func Width(field md.Field) int {
	return [Fields]int{4, 4, 4, 12, 24, 24, 24, 8, 0, 8, 48, 0, 8, 0, 8 * StackDepth}[Index(field)]
}

// Index numbers a single field from 0.
func Index(field md.Field) int { return bits.TrailingZeros32(uint32(field)) }

// Each yields the single fields of a set.
func Each(set md.Field) iter.Seq[md.Field] {
	return func(yield func(md.Field) bool) {
		for rest := set; rest != 0; rest &= rest - 1 {
			if !yield(rest & -rest) {
				return
			}
		}
	}
}

// View reinterprets bytes as a slice of T.
func View[T any](data []byte) []T {
	var element T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(element)))
}

// Bytes is the inverse of View.
func Bytes[T any](values []T) []byte {
	var element T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(element)))
}

// Column is a named per-atom value that a style keeps, such as where each atom started.
// Columns lie side by side in the field PerAtomState, so they follow their atoms.
type Column struct {
	Name   string
	Width  int // in float64s
	Offset int // within an atom's row, during a run
}

// Arrays holds one array for each field. Absent fields are nil.
type Arrays [Fields][]byte

// NewArrays allocates zeroed fields for n atoms.
func NewArrays(fields md.Field, n int) Arrays {
	var a Arrays
	for field := range Each(fields) {
		a.Put(field, make([]byte, n*Width(field)))
	}
	return a
}

func (a *Arrays) Get(field md.Field) []byte       { return a[Index(field)] }
func (a *Arrays) Put(field md.Field, data []byte) { a[Index(field)] = data }

func (a *Arrays) ID() []int32             { return View[int32](a.Get(md.ID)) }
func (a *Arrays) Type() []int32           { return View[int32](a.Get(md.Type)) }
func (a *Arrays) Mask() []uint32          { return View[uint32](a.Get(md.Mask)) }
func (a *Arrays) Image() [][3]int32       { return View[[3]int32](a.Get(md.Image)) }
func (a *Arrays) X() []md.Vec             { return View[md.Vec](a.Get(md.X)) }
func (a *Arrays) V() []md.Vec             { return View[md.Vec](a.Get(md.V)) }
func (a *Arrays) F() []md.Vec             { return View[md.Vec](a.Get(md.F)) }
func (a *Arrays) Energy() []float64       { return View[float64](a.Get(md.Energy)) }
func (a *Arrays) Embedding() []float64    { return View[float64](a.Get(Embedding)) }
func (a *Arrays) Virial() []md.Tensor     { return View[md.Tensor](a.Get(Virial)) }
func (a *Arrays) PerAtomState() []float64 { return View[float64](a.Get(PerAtomState)) }
func (a *Arrays) Result() []float64       { return View[float64](a.Get(Result)) }

func (a *Arrays) Stack() [][StackDepth]float64 { return View[[StackDepth]float64](a.Get(Stack)) }
