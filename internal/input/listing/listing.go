// Package listing keeps the atoms of a file for the one rank that has read it, until they are handed out.
// It holds a few megabytes and a bit for each id, and puts the rest in a temporary file.
package listing

import (
	"iter"
	"os"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
)

// Atoms is a file's atoms. Other ranks get only the exported fields.
type Atoms struct {
	Count, Velocities int64
	Highest           int32
	Shuffled          bool          // the ids do not rise
	Columns           []atom.Column // whose values follow each atom's record

	rows, velocities spool
	waiting          map[int32]uint64 // the ids that have no velocity yet, 64 to an entry
}

// Velocity is one that a file gives apart from its atom.
type Velocity struct {
	V  md.Vec
	ID int64
}

// RowBytes returns the size of a record and its columns.
func (a *Atoms) RowBytes() int {
	bytes := atom.RecordBytes
	for _, column := range a.Columns {
		bytes += 8 * column.Width
	}
	return bytes
}

// Add takes the next atom, unless its id is repeated.
func (a *Atoms) Add(record atom.Record, columns []byte) (isNew bool) {
	if a.waiting == nil {
		a.waiting = map[int32]uint64{}
	}
	entry, bit := record.ID/64, uint64(1)<<(record.ID%64)
	if a.waiting[entry]&bit != 0 {
		return false
	}
	a.waiting[entry] |= bit
	a.Count, a.Shuffled, a.Highest = a.Count+1, a.Shuffled || record.ID < a.Highest, max(a.Highest, record.ID)
	a.rows.add(atom.Bytes([]atom.Record{record}), columns)
	return true
}

// AddVelocity reports whether an atom was waiting for it.
func (a *Atoms) AddVelocity(id int32, v md.Vec) (wanted bool) {
	entry, bit := id/64, uint64(1)<<(id%64)
	if a.waiting[entry]&bit == 0 {
		return false
	}
	a.waiting[entry] &^= bit
	a.Velocities++
	a.velocities.add(atom.Bytes([]Velocity{{v, int64(id)}}), nil)
	return true
}

// Rows yields batches of whole rows, each valid until the next.
func (a *Atoms) Rows() iter.Seq[[]byte] { return a.rows.batches }

// VelocityBatches does the same for the velocities.
func (a *Atoms) VelocityBatches() iter.Seq[[]byte] { return a.velocities.batches }

// Records yields each atom, without a velocity that came apart from it.
func (a *Atoms) Records() iter.Seq[atom.Record] {
	return func(yield func(atom.Record) bool) {
		for batch := range a.Rows() {
			for row := range slices.Chunk(batch, a.RowBytes()) {
				if !yield(atom.View[atom.Record](row)[0]) {
					return
				}
			}
		}
	}
}

// spool is items of one size. Each full batch goes to the file.
type spool struct {
	file             *os.File // which has no name, and so goes when it is collected
	full, batchBytes int
	last             []byte
}

func (s *spool) add(item, more []byte) {
	const enough = 4 << 20
	s.last = append(append(s.last, item...), more...)
	if len(s.last) < enough {
		return
	}
	if s.file == nil {
		file, err := os.CreateTemp("", "mdsync-atoms")
		check(err)
		check(os.Remove(file.Name()))
		s.file = file
	}
	_, err := s.file.Write(s.last)
	check(err)
	s.full, s.batchBytes, s.last = s.full+1, len(s.last), s.last[:0]
}

func (s *spool) batches(yield func([]byte) bool) {
	batch := make([]byte, s.batchBytes)
	for number := range s.full {
		_, err := s.file.ReadAt(batch, int64(number)*int64(len(batch)))
		check(err)
		if !yield(batch) {
			return
		}
	}
	if len(s.last) > 0 {
		yield(s.last)
	}
}

func check(err error) {
	if err != nil {
		fault.Raisef("the atoms need room in the folder that TMPDIR names: %w", err)
	}
}
