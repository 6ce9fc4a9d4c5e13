package atom

import (
	"unsafe"

	"github.com/mdsync/mdsync/md"
)

// Record is one atom as it travels between ranks, where its payload and its columns follow it.
type Record struct {
	X, V  md.Vec
	ID    int32
	Type  int32
	Mask  uint32
	Image [3]int32
}

// RecordBytes is a Record's size.
const RecordBytes = int(unsafe.Sizeof(Record{}))

// Record returns atom i.
func (a *Arrays) Record(i int) Record {
	return Record{a.X()[i], a.V()[i], a.ID()[i], a.Type()[i], a.Mask()[i], a.Image()[i]}
}

// SetRecord overwrites atom i.
func (a *Arrays) SetRecord(i int, r Record) {
	a.X()[i], a.V()[i], a.ID()[i], a.Type()[i], a.Mask()[i], a.Image()[i] = r.X, r.V, r.ID, r.Type, r.Mask, r.Image
}

// Inside reports whether lo ≤ x < hi on every axis. It is false for NaN.
func Inside(box *md.Box, x *md.Vec) bool {
	return x[0] >= box.Lo[0] && x[0] < box.Hi[0] &&
		x[1] >= box.Lo[1] && x[1] < box.Hi[1] &&
		x[2] >= box.Lo[2] && x[2] < box.Hi[2]
}

// Touches reports whether a position is inside a block or on its faces.
func Touches(block *md.Box, x *md.Vec) bool {
	return x[0] >= block.Lo[0] && x[0] <= block.Hi[0] &&
		x[1] >= block.Lo[1] && x[1] <= block.Hi[1] &&
		x[2] >= block.Lo[2] && x[2] <= block.Hi[2]
}

// Unwrapped returns where an atom would be if it had never been wrapped.
func (r Record) Unwrapped(box md.Box) (x md.Vec) {
	for axis, edge := range box.Edges() {
		x[axis] = r.X[axis] + float64(float64(r.Image[axis])*edge)
	}
	return x
}

// Grown returns the box with a margin on every side.
func Grown(box md.Box, margin float64) md.Box {
	for axis := range 3 {
		box.Lo[axis] -= margin
		box.Hi[axis] += margin
	}
	return box
}
