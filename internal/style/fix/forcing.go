package fix

import (
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/style/algebra"
	"github.com/mdsync/mdsync/md"
)

// forcing is what the fixes that set or add a force share. Their vector is the group's force before they act.
type forcing struct {
	every
	components [3]*style.Number // nil for NULL
	region     *atom.Region
	totals     *peratom.Totals // start with that force
}

func readForcing(d *style.Definition, nullable bool) *forcing {
	f := &forcing{every: every{1, style.PostForce}}
	for axis := range f.components {
		if !nullable || !d.Take("NULL") {
			f.components[axis] = d.Number("three components", d.Float)
		}
	}
	options := map[string]func(){"region": func() { d.Region(&f.region) }}
	if !nullable {
		options["every"] = func() { f.interval = d.Interval() }
	}
	d.Options(options)
	return f
}

// perAtom lets the components be atom-style variables.
func (f *forcing) perAtom() *forcing {
	for _, component := range f.components {
		if component != nil {
			component.PerAtom()
		}
	}
	return f
}

// now returns the components that all atoms share, and which are given.
func (f *forcing) now(s *style.Step) (k setForceKernel) {
	for axis, component := range f.components {
		k.replace[axis] = component != nil
		if component != nil && component.Evaluate == nil {
			k.force[axis] = component.Now(s)
		}
	}
	return k
}

// varied applies the force if any component differs from atom to atom, and reports whether one does.
func (f *forcing) varied(s *style.Step, shared setForceKernel) bool {
	k := setAtomForceKernel{
		force: shared.force, replace: shared.replace, slots: [3]int{-1, -1, -1}, edges: s.Box().Edges(),
	}
	for axis, component := range f.components {
		if component != nil && component.Evaluate != nil {
			component.Evaluate(s)
			k.slots[axis] = algebra.Push(s)
		}
	}
	if s.Stacked == 0 {
		return false
	}
	f.totals, s.Stacked = k.run(s, s.Group, algebra.Mark(s, f.region)), 0
	return true
}

func (f *forcing) Results() (scalar, vector style.Series) {
	return scalar, style.LastTotals(&f.totals, 4).Part(0, 3)
}

// setForceKernel replaces or adds to each component. It totals the force before that, and the atoms.
type setForceKernel struct {
	force   md.Vec
	replace [3]bool
}

//mdsync:kernel
func (k setForceKernel) Atom(within peratom.Within, f *peratom.Force, before *[4]peratom.Sum) {
	if !within {
		return
	}
	before[3].Add(1)
	for a := range 3 {
		before[a].Add(f[a])
		if k.replace[a] {
			f[a] = 0
		}
		f[a] += k.force[a]
	}
}

// setAtomForceKernel is impose with some components on the stack. Its last total is the energy −Σ F·x.
type setAtomForceKernel struct {
	force, edges md.Vec
	replace      [3]bool
	slots        [3]int
}

//mdsync:kernel
func (k setAtomForceKernel) Atom(
	within peratom.Within, stack peratom.Stack, x peratom.Position, image peratom.Image, f *peratom.Force,
	before *[4]peratom.Sum,
) {
	if !within {
		return
	}
	work := 0.0
	for a := range 3 {
		before[a].Add(f[a])
		force := k.force[a]
		for slot := range 3 {
			if k.slots[a] == slot {
				force = stack[slot]
			}
		}
		if k.replace[a] {
			f[a] = 0
		}
		f[a] += force
		work += force * (x[a] + float64(image[a])*k.edges[a])
	}
	before[3].Add(-work)
}
