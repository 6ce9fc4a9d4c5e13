package job

import (
	"hash/fnv"
	"time"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/engine/summary"
)

// tally adds up an input's runs.
type tally struct {
	timedSteps             int64
	atomSteps              float64
	rebuilds, owned, slots int
	linkScale              float64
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

func (r *runner) share() share {
	record := r.world.Record
	own := share{
		Atoms: r.owned, Slots: r.slots, Times: record.Times, Messages: record.HaloMessages, HaloBytes: record.HaloBytes,
		Counts: r.counts, StaleReads: record.StaleReads, Spans: record.Spans, Transfers: record.Transfers,
	}
	for route, total := range record.Totals {
		own.Routes = append(own.Routes, routeTotal{route, total})
	}
	if r.options.Fingerprint {
		own.Fingerprint = fingerprint(r.state.System().Atoms())
	}
	return own
}

// describe returns the summary's facts that are known before the run.
func (r *runner) describe() *summary.Summary {
	info, o, p := r.site.Device.Info(), &r.options, r.program
	s := &summary.Summary{
		Schema: summary.Schema, Version: summary.Version(),
		Input: summary.Input{Name: p.Name, Resolved: p.Resolved, Set: p.Set, Var: p.Var}, Clock: summary.Wall,
		Ranks: r.world.Size(), Device: info.Kind, DeviceName: info.Name, Driver: info.Driver, Kernel: info.Kernel,
		Sync: o.Strategy.Name, Precision: o.Precision, Wrong: o.wrong(), Barrier: o.Barrier,
		Halo: summary.Halo{Mode: o.Halo, GPUAware: r.site.gpuAware(o), Overlap: o.Overlap}, Comm: r.world.Library(),
	}
	if o.Precision == "auto" {
		s.Precision = map[bool]string{true: "mixed", false: "double"}[r.state.HasMixedSteps]
	}
	for rank, facts := range r.site.Ranks {
		s.PerRank = append(s.PerRank, summary.Rank{Rank: rank, Placement: facts})
	}
	return s
}

// summarise joins every rank's share.
func (r *runner) summarise(shares []share) *summary.Summary {
	s := r.describe()
	s.Atoms, s.Steps, s.TimedSteps, s.Rebuilds = r.state.System().Count, r.state.StepsDone, r.timedSteps, r.rebuilds
	s.Thermo, s.Modelled, s.LinkScale = append([]map[string]float64{}, r.thermo...), r.linkScale > 0, r.linkScale
	s.OutputBytes, s.LinkBytes = map[string]int64{"sums": 0}, map[string]int64{"fix_down": 0, "fix_up": 0}
	s.FixBytes, s.Traffic = map[string]summary.BothWays{}, &summary.Traffic{}
	if r.state.System().Grid != nil {
		s.Grid = r.state.System().Grid.Shape
	}
	for field := range atom.Each(atom.Observable) {
		s.OutputBytes[field.String()] = 0
	}
	var times [][profile.Phases]time.Duration
	for rank, part := range shares {
		own := &s.PerRank[rank]
		own.Atoms = part.Atoms
		own.Seconds = summary.Breakdown(part.Times)
		own.Spans = part.Spans
		own.Transfers = part.Transfers
		own.Fingerprint = part.Fingerprint
		own.Slots, own.StaleReads = part.Slots, part.StaleReads
		times = append(times, part.Times)
		s.Traffic.Add(part.Counts)
		var copying time.Duration // a sum of seconds would depend on the routes' order
		for _, route := range part.Routes {
			s.LinkBytes[string(route.Purpose)+"_"+route.Way()] += route.Bytes
			if route.Purpose == profile.ForFix {
				s.FixBytes[route.Asker] = s.FixBytes[route.Asker].With(route.Upload, route.Bytes)
				own.FixBytes = own.FixBytes.With(route.Upload, route.Bytes)
			}
			if route.Purpose == profile.ForOutput {
				copying += route.Time
				s.OutputBytes[route.What] += route.Bytes
				own.OutputBytes += route.Bytes
				own.UnreadBytes += route.Unread
				own.CopySeconds = copying.Seconds()
			}
		}
		s.UnreadBytes += own.UnreadBytes
		s.Halo.Messages += part.Messages
		s.Halo.Bytes += part.HaloBytes
	}
	s.Seconds = summary.Breakdown(times...)
	if s.Seconds.Wall > 0 {
		s.FOM = r.atomSteps / s.Seconds.Wall / 1e6
	}
	s.Traffic.BytesDown, s.Traffic.BytesUp = s.TotalLinkBytes("down"), s.TotalLinkBytes("up")
	s.Unmet = r.unmet(s)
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
