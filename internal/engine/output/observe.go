package output

import (
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
)

// handOver shows a job to the observers: at once, or in the background and in step order.
func (p *Pipeline) handOver(j *job) {
	values := 0
	for k, sink := range p.Sinks {
		atoms := int(p.Scene.Atoms)
		if sink.EveryRank {
			atoms = j.Batch.Owned
		}
		if p.serves(j, k) {
			values += sink.PerFrame + sink.PerAtom*atoms
		}
	}
	switch host := p.World.Record; {
	case p.poisoned:
	case p.Async:
		j.writing = host.Start(profile.Formatting, values, func() { p.observe(j) })
	default:
		host.Do(profile.Formatting, values, func() { p.observe(j) })
	}
}

// serves reports whether this rank shows a job to a sink.
func (p *Pipeline) serves(j *job, sink int) bool {
	return j.needs[sink] != (md.Needs{}) && (p.Sinks[sink].EveryRank || p.World.Rank() == 0)
}

func (p *Pipeline) observe(j *job) {
	for k := 0; k < len(j.Tasks) && !p.failed; k++ {
		j.err = fault.Try(j.Tasks[k])
		p.failed = j.err != nil
	}
	for k, sink := range p.Sinks {
		if p.failed || !p.serves(j, k) {
			continue
		}
		frame := Frame{
			Scene: p.Scene, At: j.step, Seconds: j.seconds, Bounds: j.box, Lost: j.lost, Declared: j.needs[k],
			Arrays: &j.Batch.Arrays, Sums: &j.totals, Values: j.Values, Computed: j.Batch.Computed,
		}
		if !sink.EveryRank && j.gathered != 0 {
			frame.Arrays, frame.Computed = &j.whole, j.wholeComputed
		}
		observe := Observe
		if p.Audit {
			observe = observeAudited
		}
		if err := observe(sink, frame); err != nil {
			j.err, p.failed = err, true
		}
	}
}

// Observe shows one frame to one observer, and says where an error came from.
func Observe(observer md.Observer, frame Frame) error {
	var returned error
	raised := fault.Try(func() { returned = observer.Observe(frame) })
	if err := errors.Join(raised, returned); err != nil {
		return fmt.Errorf("step %d: %s: %w", frame.Step(), observer.Name(), err)
	}
	return nil
}

// observeAudited also names an observer that changes a slice, which later observers and steps would read.
func observeAudited(observer md.Observer, frame Frame) error {
	before := map[md.Field]uint32{}
	for field := range atom.Each(frame.Declared.Fields & atom.Observable) {
		before[field] = crc32.ChecksumIEEE(frame.Arrays.Get(field))
	}
	if err := Observe(observer, frame); err != nil {
		return err
	}
	for field := range atom.Each(frame.Declared.Fields & atom.Observable) {
		if crc32.ChecksumIEEE(frame.Arrays.Get(field)) != before[field] {
			return fmt.Errorf("audit: step %d: observer %q wrote to %v, which it may only read",
				frame.At, observer.Name(), field)
		}
	}
	return nil
}
