package output

import (
	"maps"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
)

// phase is how far a job has come.
type phase int

const (
	copying phase = iota
	reducing
	counting
	gathering
	handedOver
)

// job is one output step on its way to the observers.
type job struct {
	step     int64
	seconds  float64
	needs    []md.Needs // for each sink
	sums     md.Sum
	gathered md.Field // the fields that rank 0 needs from everyone
	box      md.Box
	lost     atom.Loss
	Samples

	phase   phase
	pending []comm.Pending
	totals  atom.Sums
	// shared is the additive sums, then the number of ranks with a non-finite atom.
	// The styles' sums follow in it and in maxima.
	shared, maxima []float64
	counts         []int64 // atoms on each rank
	whole          atom.Arrays
	wholeComputed  map[string][]byte

	writing profile.Task // nil unless the observers are called in the background
	err     error
}

// newJob takes the next load. Unless the job is observed, that is all that it carries.
func (p *Pipeline) newJob(observed bool) *job {
	if len(p.spare) == 0 {
		p.spare = append(p.spare, &job{counts: make([]int64, p.World.Size()), wholeComputed: map[string][]byte{}})
	}
	j := p.spare[len(p.spare)-1]
	p.spare = p.spare[:len(p.spare)-1]
	j.step = p.step
	j.needs = append(j.needs[:0], p.planned...)
	j.phase, j.sums, j.gathered, j.writing = copying, 0, 0, nil
	j.box, j.lost, j.Samples = p.Model.Box, p.Model.Lost, *p.Next()
	p.next = Samples{}
	if !observed {
		clear(j.needs)
	}
	for k, needs := range j.needs {
		j.sums |= needs.Sums
		if !p.Sinks[k].EveryRank && p.World.Size() > 1 {
			j.gathered |= needs.Fields & atom.Observable &^ md.Payload
		}
	}
	return j
}

func (j *job) reduces() bool { return j.sums != 0 || len(j.Batch.StyleSums) > 0 }

// communicate takes the job as far as it can go, and reports whether the observers have it.
func (j *job) communicate(p *Pipeline, block bool) bool {
	record := p.World.Record
	for j.phase != handedOver {
		if j.phase == reducing && j.reduces() {
			record.Enter(profile.Allreduce)
		}
		ready := j.ready(p.World, block)
		record.Enter(profile.Output)
		if !ready {
			return false
		}
		j.pending = j.pending[:0]
		switch j.phase {
		case copying:
			j.startReduction(p.World)
		case reducing:
			j.finishReduction(p)
			j.startCounts(p.World)
		case counting:
			j.startGather(p.World)
		default:
			j.phase = handedOver // first, or Close would show it again to an observer that has panicked
			p.handOver(j)
			return true
		}
		j.phase++
	}
	return true
}

func (j *job) ready(world *comm.World, block bool) bool {
	if block {
		j.Batch.Wait()
		world.Wait("output", j.pending...)
	}
	return j.Batch.Complete() && !slices.ContainsFunc(j.pending, func(p comm.Pending) bool { return !p.Done() })
}

func (j *job) await(request comm.Request, peer int) {
	j.pending = append(j.pending, comm.Pending{Request: request, Peer: peer})
}

func (j *job) startReduction(world *comm.World) {
	j.totals = j.Batch.Sums(world.Record)
	j.shared = append(append(j.shared[:0], j.totals.Additive()...), min(j.totals.NonFiniteID, 1))
	j.maxima = append(j.maxima[:0], j.totals.ForceMax)
	for _, share := range j.Batch.StyleSums {
		share.Collect()
		j.shared = append(j.shared, share.Values[:share.Additive]...)
		j.maxima = append(j.maxima, share.Values[share.Additive:]...)
	}
	if !j.reduces() || world.Size() == 1 {
		return
	}
	defer world.Record.Enter(profile.Allreduce).Leave()
	j.await(world.Allreduce(comm.OutputChannel, comm.Sum, j.shared), comm.Everyone)
	if j.sums&md.ForceMax != 0 || len(j.maxima) > 1 {
		j.await(world.Allreduce(comm.OutputChannel, comm.Max, j.maxima), comm.Everyone)
	}
}

// finishReduction leaves a non-finite result to be reported by a rank that can name the atom.
func (j *job) finishReduction(p *Pipeline) {
	nonFinite := j.shared[copy(j.totals.Additive(), j.shared)]
	j.totals.ForceMax = j.maxima[0]
	shared, maxima := j.shared[atom.AdditiveSums+1:], j.maxima[1:]
	for _, share := range j.Batch.StyleSums {
		shared = shared[copy(share.Values[:share.Additive], shared):]
		maxima = maxima[copy(share.Values[share.Additive:], maxima):]
	}
	if p.poisoned || atom.Finite(j.totals.Additive()...) && nonFinite == 0 {
		return
	}
	p.poisoned = true
	const advice = "do atoms overlap, or is the timestep too long?"
	if j.totals.NonFiniteID != 0 {
		fault.Raisef("step %d: the energy is not finite: atom %.0f has a non-finite force or velocity (%s)%s",
			j.step, j.totals.NonFiniteID, advice, p.Model.Limits())
	}
	if nonFinite == 0 {
		fault.Raisef("step %d: the energy is not finite (%s)%s", j.step, advice, p.Model.Limits())
	}
}

func (j *job) startCounts(world *comm.World) {
	j.counts[world.Rank()] = int64(j.Batch.Owned)
	switch {
	case j.gathered == 0:
	case world.Rank() != 0:
		j.await(world.Send(0, comm.OutputTag, atom.Bytes(j.counts[world.Rank():][:1])), 0)
		for field := range atom.Each(j.gathered) {
			j.await(world.Send(0, comm.OutputTag, j.Batch.Arrays.Get(field)), 0)
		}
		for _, name := range slices.Sorted(maps.Keys(j.Batch.Computed)) {
			j.await(world.Send(0, comm.OutputTag, j.Batch.Computed[name]), 0)
		}
	default:
		for peer := 1; peer < world.Size(); peer++ {
			j.counts[peer] = j.counts[0] // a prediction's messages have no contents
			j.await(world.Recv(peer, comm.OutputTag, atom.Bytes(j.counts[peer:][:1])), peer)
		}
	}
}

func (j *job) startGather(world *comm.World) {
	if world.Rank() != 0 || j.gathered == 0 {
		return
	}
	atoms := 0
	for _, count := range j.counts {
		atoms += int(count)
	}
	gather := func(reuse, own []byte, width int) []byte {
		if cap(reuse) < atoms*width {
			reuse = world.Record.Make(atoms * width)
		}
		whole := reuse[:atoms*width]
		world.Record.Do(profile.Streaming, len(own), func() { copy(whole, own) })
		rest := whole[len(own):]
		for peer := 1; peer < world.Size(); peer++ {
			bytes := int(j.counts[peer]) * width
			j.await(world.Recv(peer, comm.OutputTag, rest[:bytes]), peer)
			rest = rest[bytes:]
		}
		return whole
	}
	for field := range atom.Each(j.gathered) {
		j.whole.Put(field, gather(j.whole.Get(field), j.Batch.Arrays.Get(field), atom.Width(field)))
	}
	for _, name := range slices.Sorted(maps.Keys(j.Batch.Computed)) {
		j.wholeComputed[name] = gather(j.wholeComputed[name], j.Batch.Computed[name], atom.Width(atom.Result))
	}
}

// observed reports whether the observers are done with the job.
func (j *job) observed(block bool) bool { return j.writing == nil || j.writing(block) }
