package system

import (
	"slices"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/input/listing"
	"github.com/mdsync/mdsync/md"
)

// Merge says how the atoms of a dump's frame join the system's. They are matched by id.
type Merge struct {
	Box *md.Box // if set, it replaces the system's
	// Replace, if set, takes values from a listed atom into the system's.
	Replace func(own *atom.Record, force *md.Vec, listed atom.Record, listedForce md.Vec)
	// Purge first removes all atoms, and Trim removes those that are not listed.
	Purge, Trim bool
	// Add adds the listed atoms that the system lacks. Unless they KeepIDs, they are numbered on from the highest.
	Add, KeepIDs bool
}

// newcomer is a listed atom that the system lacks, and its number among those.
type newcomer struct {
	atom.Record
	force  md.Vec
	number int32
}

// Merge takes in some atoms, each of whose records is followed by a force.
func (s *System) Merge(listed *listing.Atoms, m Merge) {
	s.edit()
	if m.Box != nil {
		s.split(s.Space.Start(*m.Box))
	}
	if s.CountOnly {
		s.estimateMerge(listed, m)
		return
	}
	if m.Purge {
		s.Delete(func(int) bool { return true }, false)
	}
	s.atoms = s.WithForces()
	matched, newcomers, added := s.match(listed, m)
	if m.Trim {
		s.Delete(func(i int) bool { return !matched[i] }, false)
	}
	if added > 0 {
		s.addNewcomers(newcomers, added, m.KeepIDs)
	}
	s.Settle()
}

func (s *System) estimateMerge(listed *listing.Atoms, m Merge) {
	s.Estimated = s.Estimated || m.Purge || m.Trim || m.Add
	if m.Purge {
		s.Count = 0
	} else if m.Trim {
		s.Count = min(s.Count, listed.Count)
	}
	more := float64(max(listed.Count-s.Count, 0))
	if !m.Add {
		more = 0
	}
	s.admit(more, max(float64(s.highest)+more, float64(listed.Highest)))
}

// match replaces values in this rank's atoms. The ranks take turns with the newcomers, of which there are added in all.
func (s *System) match(listed *listing.Atoms, m Merge) (matched []bool, newcomers []newcomer, added int32) {
	places := make(map[int32]int, len(s.atoms.ID()))
	for i, id := range s.atoms.ID() {
		places[id] = i
	}
	matched = make([]bool, len(places))
	s.handOut(listed.Rows(), listed.Count*int64(listed.RowBytes()), func(batch []byte) {
		var given []newcomer
		found := make([]float64, len(batch)/listed.RowBytes())
		for row := range slices.Chunk(batch, listed.RowBytes()) {
			n := newcomer{Record: atom.View[atom.Record](row)[0], force: atom.View[md.Vec](row[atom.RecordBytes:])[0]}
			i, own := places[n.ID]
			if own {
				matched[i], found[len(given)] = true, 1
			}
			if own && m.Replace != nil {
				record := s.atoms.Record(i)
				m.Replace(&record, &s.atoms.F()[i], n.Record, n.force)
				s.atoms.SetRecord(i, record)
			}
			given = append(given, n)
		}
		if !m.Add {
			return
		}
		s.World.Reduce(comm.Max, found)
		for k, n := range given {
			if found[k] != 0 {
				continue
			}
			n.number, added = added, added+1
			if int(n.number)%s.World.Size() == s.World.Rank() {
				newcomers = append(newcomers, n)
			}
		}
	})
	return matched, newcomers, added
}

func (s *System) addNewcomers(newcomers []newcomer, added int32, keepIDs bool) {
	s.places, s.shuffled = s.placesNow(), true
	count, highest := s.Count, s.highest
	s.admit(float64(added), float64(highest)+map[bool]float64{false: float64(added)}[keepIDs])
	first := s.extend(len(newcomers))
	s.atoms = s.WithForces()
	for k, n := range newcomers {
		if !keepIDs {
			n.ID = int32(highest) + 1 + n.number
		}
		s.atoms.SetRecord(first+k, n.Record)
		s.atoms.F()[first+k], s.places = n.force, append(s.places, int32(count)+n.number)
	}
	s.fillColumns()
	s.Recount()
}
