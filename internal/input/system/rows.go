package system

import (
	"cmp"
	"iter"
	"slices"
	"unsafe"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/input/listing"
	"github.com/mdsync/mdsync/md"
)

// A row is an atom's record, and then its values in each column.

// keepOwn wraps an atom into the box, and adds it if it is this rank's.
func (s *System) keepOwn(record atom.Record) bool {
	s.Space.Wrap(&s.Grid.Box, &record.X, &record.Image)
	own := s.Grid.Owner(record.X) == s.World.Rank()
	if own {
		s.atoms.SetRecord(s.extend(1), record)
	}
	return own
}

func (s *System) keepOwnRow(row []byte) bool {
	if !s.keepOwn(atom.View[atom.Record](row)[0]) {
		return false
	}
	values := atom.View[float64](row[atom.RecordBytes:])
	for _, c := range s.columns {
		var value md.Vec
		values = values[copy(value[:c.Width], values):]
		c.values = append(c.values, value)
	}
	return true
}

func (s *System) appendRow(to []byte, i int) []byte {
	to = append(to, atom.Bytes([]atom.Record{s.atoms.Record(i)})...)
	for _, c := range s.columns {
		to = append(to, atom.Bytes(c.values[i][:c.Width])...)
	}
	return to
}

// Rows returns this rank's.
func (s *System) Rows() (rows []byte) {
	count := len(s.Atoms().ID())
	rows = make([]byte, 0, count*(atom.RecordBytes+s.StateBytes()))
	for i := range count {
		rows = s.appendRow(rows, i)
	}
	return rows
}

// retain drops this rank's atoms that are not chosen. An atom is still in its place when it is asked about.
func (s *System) retain(chosen func(i int) bool) {
	atoms, kept := s.edit(), 0
	for i := range atoms.ID() {
		if !chosen(i) {
			continue
		}
		atoms.SetRecord(kept, atoms.Record(i))
		if atoms.F() != nil {
			atoms.F()[kept] = atoms.F()[i]
		}
		for _, c := range s.columns {
			c.values[kept] = c.values[i]
		}
		if s.shuffled {
			s.places[kept] = s.places[i]
		}
		kept++
	}
	for field := range atom.Each(fields | md.F) {
		atoms.Put(field, atoms.Get(field)[:min(kept*atom.Width(field), len(atoms.Get(field)))])
	}
	for _, c := range s.columns {
		c.values = c.values[:kept]
	}
	s.places = s.places[:min(kept, len(s.places))]
}

// scatter sends each atom to the rank that owns its position.
func (s *System) scatter() {
	if s.World.Size() == 1 {
		return
	}
	ranks, leavers := s.World.Size(), 0.0
	rows, places, forces := make([][]byte, ranks), make([][]byte, ranks), make([][]byte, ranks)
	if s.World.ReduceOne(comm.Max, float64(len(s.Atoms().F()))) > 0 { // the script may still read the last run's
		s.atoms = s.WithForces()
	}
	s.retain(func(i int) bool {
		owner := s.Grid.Owner(s.atoms.X()[i])
		if owner == s.World.Rank() {
			return true
		}
		rows[owner], leavers = s.appendRow(rows[owner], i), leavers+1
		if s.atoms.F() != nil {
			forces[owner] = append(forces[owner], atom.Bytes(s.atoms.F()[i:i+1])...)
		}
		if s.shuffled {
			places[owner] = append(places[owner], atom.Bytes(s.places[i:i+1])...)
		}
		return false
	})
	if s.World.ReduceOne(comm.Sum, leavers) == 0 {
		return
	}
	allForces := slices.Concat(s.atoms.Get(md.F), s.World.Deal(forces))
	for row := range slices.Chunk(s.World.Deal(rows), atom.RecordBytes+s.columnBytes()) {
		s.keepOwnRow(row)
	}
	s.atoms.Put(md.F, allForces)
	s.places = append(s.places, atom.View[int32](s.World.Deal(places))...)
}

// Add fills an empty system with the atoms of a file, which rank 0 hands out a batch at a time.
func (s *System) Add(listed *listing.Atoms) {
	s.listed, s.shuffled = listed, listed.Shuffled
	for _, stored := range listed.Columns {
		s.columns = append(s.columns, &column{Column: &stored, unclaimed: true})
	}
	s.admit(float64(listed.Count), float64(listed.Highest))
	if s.CountOnly {
		return
	}
	place := int32(0)
	s.handOut(listed.Rows(), listed.Count*int64(listed.RowBytes()), func(batch []byte) {
		for row := range slices.Chunk(batch, listed.RowBytes()) {
			if s.keepOwnRow(row) && s.shuffled {
				s.places = append(s.places, place)
			}
			place++
		}
	})
	ids, byID := s.atoms.ID(), s.members(atom.AllGroup)
	slices.SortFunc(byID, func(a, b int32) int { return cmp.Compare(ids[a], ids[b]) })
	s.handOut(listed.VelocityBatches(), listed.Velocities*int64(unsafe.Sizeof(listing.Velocity{})), func(batch []byte) {
		for _, given := range atom.View[listing.Velocity](batch) {
			at, own := slices.BinarySearchFunc(byID, int32(given.ID), func(i, id int32) int {
				return cmp.Compare(ids[i], id)
			})
			if own {
				s.atoms.V()[byID[at]] = given.V
			}
		}
	})
}

// handOut shows every rank the batches that only rank 0 has.
func (s *System) handOut(batches iter.Seq[[]byte], bytes int64, take func([]byte)) {
	if s.World.Rank() == 0 {
		for batch := range batches {
			take(s.World.Broadcast(batch))
		}
		return
	}
	for bytes > 0 {
		batch := s.World.Broadcast(nil)
		take(batch)
		bytes -= int64(len(batch))
	}
}
