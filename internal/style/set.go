package style

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/words"
	"github.com/mdsync/mdsync/md"
)

// MaxStyles limits the fixes and computes that exist at one time.
const MaxStyles = 1000

// The failures that come from which fixes and computes there are.
var (
	ErrMissing = errors.New("there is no")
	ErrExists  = errors.New("exists already")
)

// Set is one rank's fixes and computes. They last from run to run.
type Set struct {
	owner    Owner
	entries  []*entry // in the order in which they act
	outside  []*entry
	hidden   map[string]*entry // by name
	saved    []State           // from a restart file, until a fix takes them
	step     Step
	resolver *Resolver
	engine   Engine
	fixes    []*entry // of the present run
	changed  bool     // since that run
}

// Info identifies a fix or compute.
type Info struct {
	Kind      Kind
	ID, Style string
	Name      string // for messages and the record
	Args      []string
	Value     any // the Fix or Compute
	// Measures is a thermostat's temperature compute, during a run.
	Measures *Info
}

// entry is a fix or compute, and what is kept for it.
type entry struct {
	Info
	group uint32

	computes                      *Computes
	numbers                       []*Number
	lookUps                       []func(Names) // of its regions and other groups, before each run
	stock                         bool          // a compute of thermo's that still equals thermo's own sums
	rebuildEvery                  int64         // the steps between the list builds that it asks for, or 0
	resizes                       [3]bool
	countsSteps, halts, minimizes bool
	integrates                    bool
	kicked                        uint32 // the group that the loop kicks for it
	hasEnergy, addsEnergy         bool
	state                         func() []float64 // for a restart file
	restored                      bool             // its state is from a restart file
	files                         []File
	columns                       []*atom.Column
	helpers                       []string // the computes that it made

	started, starting, current bool     // ever, at this moment, and for this run
	needs                      md.Needs // wherever it acts
	wrapped                    Fix
	hooks                      md.Hook // at this step
	draws                      int     // the random functions that it has looked up for this run
	totals                     map[*peratom.Kernel]*peratom.Totals
}

// NewSet starts with thermo's three computes.
func NewSet(owner Owner) *Set {
	s := &Set{owner: owner, hidden: map[string]*entry{}, engine: Engine{Fail: fault.Raise}}
	for _, line := range [][]string{
		{ThermoTemp, "temp"}, {ThermoPress, "pressure", ThermoTemp}, {ThermoPE, "pe"},
	} {
		s.Define(&Definition{
			List: &words.List{Left: line[2:]}, Kind: ComputeKind, ID: line[0], Style: line[1], Group: atom.AllGroup,
		})
		s.find(ComputeKind, line[0]).stock = true
	}
	return s
}

func (s *Set) find(kind Kind, id string) *entry {
	for _, e := range s.entries {
		if e.Kind == kind && e.ID == id {
			return e
		}
	}
	return nil
}

// Has reports whether an id is taken.
func (s *Set) Has(kind Kind, id string) bool { return s.find(kind, id) != nil }

func (s *Set) need(kind Kind, id string) *entry {
	e := s.find(kind, id)
	if e == nil {
		fault.Raisef("%w %s %.40q", ErrMissing, kind, id)
	}
	return e
}

// Define adds a fix or compute. As in LAMMPS, a fix may replace one of the same id and style, in its place.
func (s *Set) Define(d *Definition) {
	d.Kind.Check(d.Style)
	e := s.find(d.Kind, d.ID)
	switch {
	case e == nil && len(s.entries) >= MaxStyles:
		fault.Raisef("there are already %d fixes and computes, which is the limit", MaxStyles)
	case e != nil && (d.Kind != FixKind || e.Style != d.Style):
		fault.Raisef("%s %.40q %w, with style %s: un%[1]s it first", d.Kind, d.ID, ErrExists, e.Style)
	case e != nil:
		fault.Raise(s.release(e))
	default:
		e = &entry{}
		s.entries = append(s.entries, e)
	}
	*e = entry{group: d.Group}
	e.Info = Info{Kind: d.Kind, ID: d.ID, Style: d.Style, Args: d.Left}
	e.Name = fmt.Sprint(d.Kind, " ", d.ID, " ", d.Style)
	if d.Where != "" {
		e.Name += " (" + d.Where + ")"
	}
	d.entry, d.set, s.changed = e, s, true
	if err := fault.Try(func() { e.Value = d.construct() }); err != nil {
		fault.Raise(errors.Join(err, s.remove(e)))
	}
}

func (d *Definition) construct() (value any) {
	found := registry[d.Kind][d.Style]
	d.entry.minimizes = found.Minimizes
	value = found.define(d)
	d.End()
	return value
}

// Remove is unfix or uncompute.
func (s *Set) Remove(kind Kind, id string) { fault.Raise(s.remove(s.need(kind, id))) }

func (s *Set) remove(e *entry) error {
	if e == nil {
		return nil
	}
	s.changed, s.entries = true, slices.DeleteFunc(s.entries, func(other *entry) bool { return other == e })
	return s.release(e)
}

func (s *Set) release(e *entry) error {
	for _, totals := range e.totals {
		s.engine.Exchange.Device.Free(totals.Buffer)
	}
	for _, column := range e.columns {
		s.owner.DropColumn(column)
	}
	err := e.closeFiles()
	for _, id := range e.helpers {
		err = errors.Join(err, s.remove(s.find(ComputeKind, id)))
	}
	return err
}

func (e *entry) closeFiles() (err error) {
	for _, file := range e.files {
		err = errors.Join(err, file.Close())
	}
	return err
}

// CloseFiles ends what the styles write.
func (s *Set) CloseFiles() (err error) {
	for _, e := range s.entries {
		err = errors.Join(err, e.closeFiles())
	}
	return err
}

// Modify is fix_modify with the keyword temp or press.
func (s *Set) Modify(id, keyword, compute string) {
	computes := s.need(FixKind, id).computes
	switch {
	case computes == nil || keyword == "press" && computes.Press == "":
		fault.Raisef("fix %s does not measure that", id)
	case keyword == "press":
		s.barometer(compute)
		computes.Press = compute
	default:
		s.thermometer(compute)
		computes.Temp = compute
		if computes.Press != "" {
			s.useThermometer(computes.Press, compute)
		}
	}
	computes.Replaced, s.changed = true, true
}

// AddEnergy is fix_modify with the keyword energy.
func (s *Set) AddEnergy(id string, adds bool) {
	e := s.need(FixKind, id)
	if adds && !e.hasEnergy {
		fault.Raisef("fix %s has no potential energy", id)
	}
	e.addsEnergy, s.changed = adds, true
}

// UserOf names a fix or compute that acts on a group, if there is one.
func (s *Set) UserOf(group uint32) string {
	if at := slices.IndexFunc(s.entries, func(e *entry) bool { return e.group == group }); at >= 0 {
		return s.entries[at].Name
	}
	return ""
}

func (s *Set) any(match func(*entry) bool) bool { return slices.ContainsFunc(s.entries, match) }

// Integrates reports whether any fix moves atoms.
func (s *Set) Integrates() bool { return s.any(func(e *entry) bool { return e.integrates }) }

// Resizes reports whether any fix changes the box.
func (s *Set) Resizes() bool { return s.any(func(e *entry) bool { return e.resizes != [3]bool{} }) }

// MayHalt reports whether any fix may end a run early.
func (s *Set) MayHalt() bool { return s.any(func(e *entry) bool { return e.halts }) }

// All lists the input's fixes and computes.
func (s *Set) All() (infos []Info) {
	for _, e := range s.entries {
		infos = append(infos, e.Info)
	}
	return infos
}

// Add adds a fix that is no registered style, and has no id.
func (s *Set) Add(name string, fix Fix) { s.entries = append(s.entries, unregistered(name, fix)) }

func unregistered(name string, fix Fix) *entry {
	return &entry{Info: Info{Kind: FixKind, Name: name, Value: fix}, group: atom.AllGroup}
}

// SetReferenceBox shows each BoxReferencer the box.
func (s *Set) SetReferenceBox(box md.Box) {
	for _, e := range s.entries {
		if primer, ok := e.Value.(BoxReferencer); ok {
			primer.SetReferenceBox(box)
		}
	}
}

// Changed reports whether a style has come, gone or been modified since the last run.
func (s *Set) Changed() bool { return s.changed }

// Renumber refuses reset_timestep while a fix counts steps, and forgets what a restart file holds of such fixes.
func (s *Set) Renumber() {
	s.saved = slices.DeleteFunc(s.saved, func(state State) bool { return state.CountsSteps })
	if at := slices.IndexFunc(s.entries, func(e *entry) bool { return e.countsSteps }); at >= 0 {
		fault.Raisef("%s counts steps: unfix it first", s.entries[at].Name)
	}
}
