package style

import (
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
)

// MaxChunks limits those of one compute.
const MaxChunks = 1_000_000

// A Chunker is a per-atom compute whose value is the number of the atom's chunk, from 1, or 0 for none.
type Chunker interface {
	PerAtom
	// Coordinates returns how many say where a chunk is, and Count how many chunks a box would have.
	Coordinates() int
	Count(md.Box) int
	// Chunks returns them as they are at this step.
	Chunks(*Step) Chunks
	// Hold keeps the chunks as they are at one step until a later one. Each run starts with no hold.
	Hold(from, until int64)
}

// Chunks describes them, counted from 0. A deferred task may use it.
type Chunks struct {
	Count  int
	Centre func(chunk int) []float64
	Volume func(chunk int) float64
}

func (s *Set) chunker(id string) Chunker {
	e := s.need(ComputeKind, id)
	chunker, ok := e.Value.(Chunker)
	if !ok {
		fault.Raisef("%s gives no chunks: name a compute chunk/atom", e.Name)
	}
	return chunker
}

// Chunker looks one up at a definition.
func (d *Definition) Chunker(id string) Chunker { return d.set.chunker(id) }

// Chunker looks one up before a run.
func (r *Resolver) Chunker(id string) Chunker { return r.set.chunker(id) }
