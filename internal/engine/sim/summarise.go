package sim

import (
	"cmp"
	"hash/fnv"
	"time"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/engine/summary"
)

// tally adds up an input's runs.
type tally struct {
	steps, timedSteps      int64
	atomSteps              float64
	rehearsedAtoms         int64
	rebuilds, owned, slots int
	linkScale              float64
	interrupted            bool
	counts                 profile.Counts
	rows
}

// share is what each rank sends to rank 0.
type share struct {
	Atoms, Slots        int
	Times               [profile.Phases]time.Duration
	Routes              []routeTotal
	Messages, HaloBytes int64
	Counts              profile.Counts
	StaleReads          []profile.StaleRead
	Spans               []profile.Span
	Transfers           []profile.Transfer
	Fingerprint         uint64
}

type routeTotal struct {
	profile.Route
	profile.Total
}

func (m *machine) share() share {
	record := m.world.Record
	own := share{
		Atoms: m.owned, Slots: m.slots, Times: record.Times, Messages: record.HaloMessages, HaloBytes: record.HaloBytes,
		Counts: m.counts, StaleReads: record.StaleReads, Spans: record.Spans, Transfers: record.Transfers,
	}
	for route, total := range record.Totals {
		own.Routes = append(own.Routes, routeTotal{route, total})
	}
	if m.options.Fingerprint {
		own.Fingerprint = fingerprint(m.system.Atoms())
	}
	return own
}

// summarise returns the summary on rank 0, and nil elsewhere.
func (m *machine) summarise() *summary.Summary {
	if shares := comm.Gather(m.world, m.share()); shares != nil {
		return m.combine(shares)
	}
	return nil
}

func (m *machine) combine(shares []share) *summary.Summary {
	s := m.describe()
	s.Atoms = cmp.Or(m.rehearsedAtoms, m.system.Count)
	s.Steps = m.steps
	s.TimedSteps = m.timedSteps
	s.Rebuilds = m.rebuilds
	s.Interrupted = m.interrupted
	s.Thermo, s.Modelled, s.LinkScale = append([]map[string]float64{}, m.thermo...), m.linkScale > 0, m.linkScale
	s.OutputBytes, s.LinkBytes = map[string]int64{"sums": 0}, map[string]int64{"fix_down": 0, "fix_up": 0}
	s.FixBytes, s.Traffic = map[string]summary.BothWays{}, &summary.Traffic{}
	if m.system.Grid != nil {
		s.Grid = m.system.Grid.Shape
	}
	for field := range atom.Each(atom.Observable) {
		s.OutputBytes[field.String()] = 0
	}
	var times [][profile.Phases]time.Duration
	for rank, part := range shares {
		r := &s.PerRank[rank]
		r.Atoms = part.Atoms
		r.Seconds = summary.Breakdown(part.Times)
		r.Spans = part.Spans
		r.Transfers = part.Transfers
		r.Fingerprint = part.Fingerprint
		r.Slots, r.StaleReads = part.Slots, part.StaleReads
		times = append(times, part.Times)
		s.Traffic.Add(part.Counts)
		var copying time.Duration // a sum of seconds would depend on the routes' order
		for _, route := range part.Routes {
			s.LinkBytes[string(route.Purpose)+"_"+route.Way()] += route.Bytes
			if route.Purpose == profile.ForFix {
				s.FixBytes[route.Asker] = s.FixBytes[route.Asker].With(route.Upload, route.Bytes)
				r.FixBytes = r.FixBytes.With(route.Upload, route.Bytes)
			}
			if route.Purpose == profile.ForOutput {
				copying += route.Time
				s.OutputBytes[route.What] += route.Bytes
				r.OutputBytes += route.Bytes
				r.UnreadBytes += route.Unread
				r.CopySeconds = copying.Seconds()
			}
		}
		s.UnreadBytes += r.UnreadBytes
		s.Halo.Messages += part.Messages
		s.Halo.Bytes += part.HaloBytes
	}
	s.Seconds = summary.Breakdown(times...)
	if s.Seconds.Wall > 0 {
		s.FOM = m.atomSteps / s.Seconds.Wall / 1e6
	}
	s.Traffic.BytesDown, s.Traffic.BytesUp = s.TotalLinkBytes("down"), s.TotalLinkBytes("up")
	s.Unmet = m.unmet(s)
	return s
}

// fingerprint hashes every bit of the atoms' state, in any order.
func fingerprint(atoms *atom.Arrays) (sum uint64) {
	hash, record := fnv.New64a(), make([]atom.Record, 1)
	for i := range atoms.ID() {
		record[0] = atoms.Record(i)
		hash.Reset()
		hash.Write(atom.Bytes(record))
		sum += hash.Sum64()
	}
	return sum
}
