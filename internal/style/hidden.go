package style

import (
	"strings"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/formula"
	"github.com/mdsync/mdsync/md"
)

// Algebra is the part of formulas that takes kernels.
type Algebra interface {
	// GroupFunction looks up a keyword such as xcm(top,z).
	GroupFunction(s *Step, keyword string) func(*Step) func() float64
	// PerAtom reports whether a formula differs from atom to atom.
	PerAtom(*Step, formula.Formula) bool
	// Column looks up what a formula refers to. evaluate writes its value to the peratom.Result.
	Column(*Step, formula.Formula) (needs md.Needs, evaluate func(*Step))
}

// Service is a fix that the input has not defined as one. It acts after those that it has, and in minimizations too.
type Service struct {
	Name string
	Fix
	RebuildEvery int64  // the steps between the list builds that it asks for, or 0
	habit        *habit // nil for the device
}

// actorNamed returns an actor for work that belongs to no fix or compute. It lasts, so that its buffers do.
func (s *Set) actorNamed(name string, onGPU bool) *entry {
	if s.hidden[name] == nil {
		s.hidden[name] = &entry{name: name, group: atom.AllGroup, habit: habit{onGPU: onGPU}}
	}
	return s.hidden[name]
}

// AsDevice does some work whose kernels run on the device under every strategy.
func (s *Step) AsDevice(name string, work func()) {
	defer s.enter(s.enter(s.set.actorNamed(name, true)))
	work()
}

// groupFunction is on the host in LAMMPS.
func (s *Step) groupFunction(keyword string) Value {
	sample, e := s.Algebra.GroupFunction(s, keyword), s.set.actorNamed(keyword, false)
	return Value{Sample: func(s *Step) func() float64 {
		defer s.enter(s.enter(e))
		return sample(s)
	}}
}

// atomVariable is on the host in LAMMPS too.
func (s *Step) atomVariable(name string) (md.Needs, func(*Step)) {
	needs, evaluate := s.Algebra.Column(s, fault.Must(s.Scope.Compile(name)))
	e := s.set.actorNamed("variable "+strings.TrimPrefix(name, "v_"), false)
	return needs, func(s *Step) {
		defer s.enter(s.enter(e))
		evaluate(s)
	}
}

// Between returns a step whose kernels work on the host's atoms, for a command between runs.
func (s *Set) Between(run Run, atoms atom.Arrays) *Step {
	for field := range atom.Each(atom.Result | atom.Stack) {
		atoms.Put(field, nil)
	}
	step := &Step{
		Run: run, Number: run.Scene.First, Masses: &peratom.Table{}, set: s, samples: map[sample]any{}, between: &atoms,
	}
	copy(step.Masses[:], run.Model.Masses)
	step.enter(s.actorNamed("command", false))
	return step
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
