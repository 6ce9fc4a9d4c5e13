package output

import (
	"errors"
	"fmt"
	"hash/crc32"
	"sync"
	"time"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
)

// writer calls the observers in step order, in the background.
type writer struct {
	jobs      chan *job
	running   sync.WaitGroup
	failed    bool
	busyUntil time.Duration // in a prediction
}

func (p *Pipeline) handOver(j *job) {
	w := &p.writer
	switch {
	case p.poisoned:
		j.done <- struct{}{}
	case p.World.Record.Virtual != nil:
		p.rehearse(j)
	case !p.Async:
		p.observe(j)
	default:
		if w.jobs == nil {
			w.jobs = make(chan *job, depth)
			w.running.Go(func() {
				for j := range w.jobs {
					p.observe(j)
				}
			})
		}
		w.jobs <- j
	}
}

// rehearse books the time that the observers would take. A blocking strategy then waits for it.
func (p *Pipeline) rehearse(j *job) {
	values, record := 0, p.World.Record
	for k, sink := range p.Sinks {
		atoms := int(p.Scene.Atoms)
		if sink.EveryRank {
			atoms = j.OutputBatch.Owned
		}
		if p.serves(j, k) {
			values += sink.PerFrame + sink.PerAtom*atoms
		}
	}
	j.writtenAt = max(record.Now(), p.writer.busyUntil) + record.Virtual.Cost(profile.Formatting, values)
	p.writer.busyUntil = j.writtenAt
	j.done <- struct{}{}
}

// serves reports whether this rank shows a job to a sink.
func (p *Pipeline) serves(j *job, sink int) bool {
	return j.needs[sink] != (md.Needs{}) && (p.Sinks[sink].EveryRank || p.World.Rank() == 0)
}

func (w *writer) stop() {
	if w.jobs != nil {
		close(w.jobs)
		w.running.Wait()
	}
}

func (p *Pipeline) observe(j *job) {
	defer func() { j.done <- struct{}{} }()
	for k := 0; k < len(j.Tasks) && !p.writer.failed; k++ {
		if err := j.Tasks[k](); err != nil {
			j.err, p.writer.failed = err, true
		}
	}
	for k, sink := range p.Sinks {
		if p.writer.failed || !p.serves(j, k) {
			continue
		}
		frame := Frame{
			Scene: p.Scene, At: j.step, Seconds: j.seconds, Bounds: j.box, Lost: j.lost, Declared: j.needs[k],
			Arrays: &j.OutputBatch.Arrays, Sums: &j.totals, Values: j.Values, Computed: j.OutputBatch.Computed,
		}
		if !sink.EveryRank && j.gathered != 0 {
			frame.Arrays, frame.Computed = &j.whole, j.wholeComputed
		}
		observe := Observe
		if p.Audit {
			observe = observeAudited
		}
		if err := observe(sink, frame); err != nil {
			j.err, p.writer.failed = err, true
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
