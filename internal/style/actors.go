package style

import (
	"strings"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/formula"
	"github.com/mdsync/mdsync/md"
)

// Algebra is the part of formulas that takes kernels.
type Algebra interface {
	// GroupFunction looks up a keyword such as xcm(top,z).
	GroupFunction(r *Resolver, keyword string) func(*Step) func() float64
	// PerAtom reports whether a formula differs from atom to atom.
	PerAtom(*Resolver, formula.Formula) bool
	// Column looks up what a formula refers to. evaluate writes its value to the peratom.Result.
	Column(*Resolver, formula.Formula) (needs md.Needs, evaluate func(*Step))
}

// actorNamed returns an actor for work that belongs to no fix or compute. It lasts, so that its buffers do.
func (s *Set) actorNamed(kind Kind, name string) *entry {
	if s.hidden[name] == nil {
		s.hidden[name] = &entry{Info: Info{Kind: kind, Name: name}, group: atom.AllGroup}
	}
	return s.hidden[name]
}

// OnDevice does some work during a run, whose kernels run on the device under every strategy.
func (s *Set) OnDevice(name string, work func(*Resolver)) {
	defer s.step.actAs(s.actorNamed(ServiceKind, name)).restore()
	work(s.resolver)
}

func (r *Resolver) groupFunction(keyword string) Value {
	sample, e := r.Algebra.GroupFunction(r, keyword), r.set.actorNamed("formula", keyword)
	return Value{Sample: func(s *Step) func() float64 {
		defer s.actAs(e).restore()
		return sample(s)
	}}
}

func (r *Resolver) atomVariable(name string) (md.Needs, func(*Step)) {
	needs, evaluate := r.Algebra.Column(r, r.Scope.Compile(name))
	e := r.set.actorNamed("formula", "variable "+strings.TrimPrefix(name, "v_"))
	return needs, func(s *Step) {
		defer s.actAs(e).restore()
		evaluate(s)
	}
}

// Between returns a step whose kernels work on the host's atoms, for a command between runs.
func (s *Set) Between(run Run, world *comm.World, atoms atom.Arrays) *Resolver {
	for field := range atom.Each(atom.Result | atom.Stack) {
		atoms.Put(field, nil)
	}
	step := &Step{set: s, engine: &Engine{World: world, Fail: fault.Raise}, between: &atoms}
	step.actAs(s.actorNamed("formula", "command"))
	return step.begin(run)
}

func (s *Step) launchBetween(call *peratom.Call) *peratom.Totals {
	atoms, totals := s.between, &peratom.Totals{Kernel: call.Kernel, OnHost: true, Additive: call.Sums}
	for field := range atom.Each(call.Out) {
		if atoms.Get(field) == nil {
			atoms.Put(field, make([]byte, len(atoms.ID())*atom.Width(field)))
		}
	}
	call.RunAll(atoms, len(atoms.ID()), totals)
	return totals
}

// FetchResult brings the Result to the host, for a command after a run.
func (s *Step) FetchResult(asker string) (ids []int32, values []float64) {
	atoms := s.engine.Tracker.OnHost(device.Op{Name: asker, In: md.ID | atom.Result})
	return atoms.ID(), atoms.Result()
}
