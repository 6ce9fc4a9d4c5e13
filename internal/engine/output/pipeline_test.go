package output

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/transfer"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
)

// source gives rank r the atoms 0 to r, all with the id r. Their speed is the number of fetches so far.
type source struct{ rank, fetches int }

func (s *source) Fetch(_ []transfer.Request, batch *transfer.OutputBatch) {
	s.fetches++
	batch.Owned, batch.Masses = s.rank+1, []float64{0, 1}
	batch.Arrays.Put(md.ID, atom.Bytes(slices.Repeat([]int32{int32(s.rank)}, batch.Owned)))
	batch.Arrays.Put(md.V, atom.Bytes(slices.Repeat([]md.Vec{{float64(s.fetches)}}, batch.Owned)))
}

type observer struct {
	needs   md.Needs
	observe func(md.Frame) error
}

func (observer) Name() string                   { return "watcher" }
func (o observer) Observe(frame md.Frame) error { return o.observe(frame) }

func (o observer) Needs(step int64) md.Needs {
	if step%4 != 0 {
		return md.Needs{}
	}
	return o.needs
}

// run takes a pipeline from step 1 to step 13.
func run(ranks int, async bool, sink Sink) error {
	return comm.Goroutines(ranks).Launch(func(c comm.Comm) (err error) {
		defer fault.Catch(&err)
		p := &Pipeline{
			World: comm.NewWorld(c), Source: &source{rank: c.Rank()}, Model: &device.Model{}, Sinks: []Sink{sink},
			Scene: &Scene{Run: md.Run{FirstStep: 1}, Units: md.Units{ToEnergy: 1}}, Async: async, Audit: true,
		}
		defer p.Close()
		for step := int64(1); step <= 13; step++ {
			p.Plan(step, step == 13)
			p.Write()
		}
		p.Drain()
		return nil
	})
}

func TestObserverSeesAllRanksInStepOrder(t *testing.T) {
	for _, async := range []bool{false, true} {
		var seen []string
		needs := md.Needs{Fields: md.ID, Sums: md.Kinetic}
		err := run(3, async, Sink{Ends: needs, Observer: observer{needs, func(f md.Frame) error {
			seen = append(seen, fmt.Sprint(f.Step(), f.IDs(), f.Kinetic()[0]))
			return nil
		}}})
		var want []string
		for k, step := range []int{1, 4, 8, 12, 13} {
			want = append(want, fmt.Sprint(step, []int{0, 1, 1, 2, 2, 2}, 6*(k+1)*(k+1)))
		}
		if err != nil || !slices.Equal(seen, want) {
			t.Errorf("async %v: got %q, want %q: %v", async, seen, want, err)
		}
	}
}

func TestObserverOnEveryRankSeesItsOwnAtoms(t *testing.T) {
	var atoms [3]int
	err := run(3, true, Sink{EveryRank: true, Observer: observer{md.Needs{Fields: md.ID}, func(f md.Frame) error {
		atoms[f.IDs()[0]] += len(f.IDs())
		return nil
	}}})
	if err != nil || atoms != [3]int{3, 6, 9} {
		t.Errorf("three frames had %v atoms: %v", atoms, err)
	}
}

func TestObserversMistakeEndsTheRunAtOnce(t *testing.T) {
	for want, mistake := range map[string]func(md.Frame) error{
		"step 4: watcher: the disk is full":       func(md.Frame) error { return errors.New("the disk is full") },
		"step 4: watcher: read field v, which":    func(f md.Frame) error { f.Velocities(); return nil },
		"step 4: watcher: read sum Virial, which": func(f md.Frame) error { f.Virial(); return nil },
		"step 4: watcher: read the value c_a,":    func(f md.Frame) error { f.Value("c_a"); return nil },
		`step 4: observer "watcher" wrote to id`:  func(f md.Frame) error { f.IDs()[0]++; return nil },
	} {
		for _, async := range []bool{false, true} {
			calls := 0
			err := run(1, async, Sink{Observer: observer{md.Needs{Fields: md.ID}, func(f md.Frame) error {
				calls++
				return mistake(f)
			}}})
			if !strings.Contains(fmt.Sprint(err), want) || calls != 1 {
				t.Errorf("async %v: %v after %d calls, want %s", async, err, calls, want)
			}
		}
	}
}
