package device

import (
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/md"
)

// Op declares what an operation does to the fields. The declaration is the
// only way to get their buffers, and it is all that the tracker goes by.
type Op struct {
	Name           string
	In, Out, InOut md.Field
	// Invalidates lists the fields that become "not computed". The operation may use them as scratch space.
	Invalidates md.Field
}

// Writes returns the fields whose copy may change on the side where the operation runs.
func (op Op) Writes() md.Field { return op.Out | op.InOut | op.Invalidates }

// Bytes returns what the operation reads and writes of each atom.
func (op Op) Bytes(model *Model) (bytes int) {
	for _, fields := range [...]md.Field{op.In | op.InOut, op.Out | op.InOut} {
		for field := range atom.Each(fields) {
			bytes += model.Width(field)
		}
	}
	return bytes
}

// Atoms is what one operation may use: the buffers that it has declared, and no others.
// The owned atoms fill the first slots of every field, and the ghosts follow them.
type Atoms struct {
	atom.Buffers
	Op            Op
	Owned, Ghosts int
	Listed        bool // the neighbour lists are those of the present ghosts
}
