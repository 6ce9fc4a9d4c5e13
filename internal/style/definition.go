package style

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/formula"
	"github.com/mdsync/mdsync/internal/text/outfile"
	"github.com/mdsync/mdsync/internal/text/words"
	"github.com/mdsync/mdsync/md"
)

// Definition is one fix or compute command: its words, and what its style may ask for while it reads them.
type Definition struct {
	*words.List
	Kind      Kind
	ID, Style string
	Group     uint32
	GroupName string
	Where     string // the file and line, or the key
	Names

	entry *entry
	set   *Set
}

// Names looks up what an input has named, and raises a fault if it cannot.
type Names struct {
	NamedGroup  func(*words.List) uint32
	NamedRegion func(*words.List) *atom.Region
	Spacing     md.Vec // of the lattice
}

// Unit reads lattice or box, and returns what a length of 1 is along each axis.
func (n Names) Unit(args *words.List) md.Vec {
	if args.OneOf("lattice", "box") == "box" {
		return md.Vec{1, 1, 1}
	}
	return n.Spacing
}

// Owner is the machine that the styles belong to.
type Owner interface {
	Box() md.Box
	Space() *atom.Space
	Types() int
	Step() int64
	// AddColumn adds a column, and fills it from the atoms as they are now and as more are made.
	AddColumn(column *atom.Column, initial func(atom.Record, md.Box) md.Vec)
	DropColumn(*atom.Column)
	Create(spec FileSpec, use string) File
	Print(text string)
}

// FileSpec describes a style's output.
type FileSpec struct {
	Path    string
	Append  bool
	Heading string // is left out where a job goes on in the file after a restart
	Layout  outfile.Layout
}

// File is a style's output. Only one rank really writes it.
type File interface {
	Append(step int64, text string)
	Replace(text string)
	Close() error
}

// MaxInterval limits the steps between a style's actions.
const MaxInterval = 1 << 50

// Box returns the box as it is at this command.
func (d *Definition) Box() md.Box { return d.set.owner.Box() }

// Step returns the step's number at this command.
func (d *Definition) Step() int64 { return d.set.owner.Step() }

// Space returns what the box's faces do at this command.
func (d *Definition) Space() *atom.Space { return d.set.owner.Space() }

// Axis reads x, y or z.
func (d *Definition) Axis() int { return int(d.OneOf("x", "y", "z")[0] - 'x') }

// Unit reads the value of a units keyword.
func (d *Definition) Unit() md.Vec { return d.Names.Unit(d.List) }

// Types reads a type or a range of them.
func (d *Definition) Types() (lo, hi int) { return d.Unlabel().Span("a type", d.set.owner.Types()) }

// TypeCount returns the number of atom types.
func (d *Definition) TypeCount() int { return d.set.owner.Types() }

// Interval reads a number of steps.
func (d *Definition) Interval() int64 { return d.Int("an interval", 1, MaxInterval) }

// Switch reads 0 or 1.
func (d *Definition) Switch() bool { return d.Int("0 or 1", 0, 1) == 1 }

// Type reads an atom type.
func (d *Definition) Type() int {
	return int(d.Unlabel().Int("a type", 1, int64(d.set.owner.Types())))
}

// Region reads a region's name. It sets the region now and before each run, since the name may get a new meaning.
func (d *Definition) Region(region **atom.Region) {
	d.lookUp("a region", func(names Names, id *words.List) { *region = names.NamedRegion(id) })
}

// OtherGroup is as Region, for a group other than the style's own.
func (d *Definition) OtherGroup(group *uint32) {
	d.lookUp("a group", func(names Names, id *words.List) { *group = names.NamedGroup(id) })
}

func (d *Definition) lookUp(what string, set func(names Names, id *words.List)) {
	id := d.Word(what)
	lookUp := func(names Names) { set(names, &words.List{Left: []string{id}}) }
	lookUp(d.Names)
	d.entry.lookUps = append(d.entry.lookUps, lookUp)
}

// AddColumn adds a column that follows the atoms for as long as the style lasts. With nil, it starts from 0.
func (d *Definition) AddColumn(name string, width int, initial func(atom.Record, md.Box) md.Vec) *atom.Column {
	column := &atom.Column{Name: fmt.Sprint(d.Kind, " ", d.ID, "'s ", name), Width: width}
	d.set.owner.AddColumn(column, initial)
	d.entry.columns = append(d.entry.columns, column)
	return column
}

// Create starts a file that stays open for as long as the style lasts.
func (d *Definition) Create(spec FileSpec) File {
	file := d.set.owner.Create(spec, fmt.Sprint(d.Kind, " ", d.Style))
	d.entry.files = append(d.entry.files, file)
	return file
}

// Resizes says that the fix sets the box's length along an axis, which only one may.
func (d *Definition) Resizes(axis int) { d.entry.resizes[axis] = true }

// RebuildEvery says that the lists must be built at the multiples of an interval, unless that is 0.
func (d *Definition) RebuildEvery(interval int64) { d.entry.rebuildEvery = interval }

// Integrates says that the loop is to kick and drift the fix's group.
func (d *Definition) Integrates() { d.entry.integrates, d.entry.kicked = true, d.Group }

// Moves says that the fix is an integrator that does all the work itself, at OwnDrift and FinalIntegrate.
func (d *Definition) Moves() { d.entry.integrates = true }

// HasEnergy says that the fix's scalar is a potential energy, which fix_modify may add to the system's.
func (d *Definition) HasEnergy() { d.entry.hasEnergy = true }

// Halts says that the fix may end a run early.
func (d *Definition) Halts() { d.entry.halts = true }

// CountsSteps says that the fix would lose its way if the steps were renumbered.
func (d *Definition) CountsSteps() { d.entry.countsSteps = true }

// Computes names the computes that a fix measures with. fix_modify may replace them.
type Computes struct {
	Temp, Press string
	Replaced    bool
}

// Computes makes the computes ID_temp, on a group unless that is 0, and if asked ID_press, with some terms or all.
func (d *Definition) Computes(group uint32, pressure bool, terms ...string) *Computes {
	computes := &Computes{}
	add := func(id string, group uint32, style string, args ...string) string {
		d.set.Define(&Definition{
			List: &words.List{Left: args}, Kind: ComputeKind, ID: id, Style: style, Group: group, Where: d.Where,
		})
		d.entry.helpers = append(d.entry.helpers, id)
		return id
	}
	if group != 0 {
		computes.Temp = add(d.ID+"_temp", group, "temp")
	}
	if pressure {
		computes.Press = add(d.ID+"_press", atom.AllGroup, "pressure", append([]string{computes.Temp}, terms...)...)
	}
	d.entry.computes = computes
	return computes
}

// Thermometer reads the id of a temperature compute, or NULL as "".
func (d *Definition) Thermometer() string {
	if d.Take("NULL") {
		return ""
	}
	id := d.Word("a temperature compute or NULL")
	d.set.thermometer(id)
	return id
}

// References reads the names of values up to the first word that is none.
func (d *Definition) References(others ...string) (names []string) {
	for d.More() &&
		(formula.IsReference(d.Left[0]) || strings.HasPrefix(d.Left[0], "v_") || slices.Contains(others, d.Left[0])) {
		names = append(names, d.Word("a value"))
	}
	if names == nil {
		d.End()
		fault.Raisef("expected a value")
	}
	return names
}

// Expand checks some names, and writes out each [*].
func (d *Definition) Expand(names []string, perAtom bool) []string {
	return d.set.Expand(names, perAtom)
}
