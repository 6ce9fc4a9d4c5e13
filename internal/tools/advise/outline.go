package advise

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/lammps"
	"github.com/mdsync/mdsync/internal/style/kokkos"
	"github.com/mdsync/mdsync/internal/text/textfile"
)

// outline follows one pass of a script, and notes each run's shape.
type outline struct {
	*survey
	runs       []*shape
	executions map[Place]int // of each run command
	setup
	suffix   bool
	kokkos   map[string]setting // package kokkos's keywords
	at       lammps.Command
	coming   int64 // the steps of the run that is being read, or −1
	variable func(name string) (style, text string)
}

type setting struct {
	Place
	value   string
	keyword string // that set it
}

// setup is what clear forgets.
type setup struct {
	step     int64
	timestep float64
	topology

	newtonPair, newtonBond setting
	statements             []*statement

	lines        []named          // fixes, computes, dumps and the like, in order
	forces       map[string]actor // by kind
	computes     map[string]actor
	regions      map[string][]string // each one's words
	thermometers map[string]setting  // the compute that fix_modify gave each fix
	minimize     string
	search       setting // neighbor's style
	sortEvery    int64
	snapFactor   float64 // see hardware.SNAPFactor

	every, delay int64
	checked      bool
}

// named is a line's actors, until something takes it back by its name.
type named struct {
	name   string
	actors func() []actor // at a run, when all that the line refers to is defined
}

func newOutline(s *survey) *outline {
	o := &outline{survey: s, executions: map[Place]int{}, suffix: true, kokkos: map[string]setting{}}
	o.suffix = s.commandLine == nil || s.setting.CommandLine.Suffix
	o.clear()
	o.readFlags()
	return o
}

func (o *outline) clear() {
	o.setup = setup{
		timestep: config.UnitStyles["lj"].Timestep, topology: topology{
			atomStyles: []string{"atomic"}, counts: map[string]int64{},
			geometry: geometry{
				molecules: map[string]int64{}, spacings: map[string][3]float64{},
				spacing: [3]float64{1, 1, 1},
			},
			onGPU: o.suffix,
		}, minimize: "cg", every: 1, checked: true,
		forces: map[string]actor{}, regions: map[string][]string{}, thermometers: map[string]setting{}, sortEvery: 1000,
		computes: map[string]actor{
			"thermo_temp":  {words: strings.Fields("compute thermo_temp all temp"), Style: kokkos.Style{OnGPU: true}},
			"thermo_press": {words: strings.Fields("compute thermo_press all pressure thermo_temp")},
		},
	}
	o.resetNewton()
}

func (o *outline) Value(keyword string) float64 {
	switch {
	case keyword == "dt":
		return o.timestep
	case keyword == "step" && o.step >= 0:
		return float64(o.step)
	}
	return math.NaN()
}

func (o *outline) place() Place { return Place{o.at.File, o.at.Line} }

// word returns one of the command's, or "".
func (o *outline) word(k int) string { return wordOf(o.at.Words, k) }

func wordOf(words []string, k int) string {
	if k < 0 || k >= len(words) {
		return ""
	}
	return words[k]
}

// after returns the word that follows a keyword, or "".
func after(words []string, keyword string) string {
	if at := slices.Index(words, keyword); at >= 0 {
		return wordOf(words, at+1)
	}
	return ""
}

// mostLines is how many fixes, computes and dumps are followed at a time.
const mostLines = 200

// set adds a line, in the place of any of the same name. With nil it only takes that back.
func (o *outline) set(name string, actors func() []actor) {
	at := slices.IndexFunc(o.lines, func(n named) bool { return n.name == name })
	switch {
	case at >= 0 && actors == nil:
		o.lines = slices.Delete(o.lines, at, at+1)
	case at >= 0:
		o.lines[at].actors = actors
	case len(o.lines) == mostLines:
		o.gap("there are more than %d fixes, computes and dumps at a time, and the rest are not followed", mostLines)
	case actors != nil:
		o.lines = append(o.lines, named{name, actors})
	}
}

// only returns a line's one actor, which has the given role.
func (o *outline) only(role role, because string) func() []actor {
	a := actor{Place: o.place(), name: o.word(0), words: o.at.Words, role: role, interval: 1, because: because}
	return func() []actor { return []actor{a} }
}

func (o *outline) Read(command lammps.Command, variable func(string) (string, string)) {
	const mostLogs = 8
	o.at, o.variable, o.commands, o.coming = command, variable, o.commands+1, -1
	o.styles[styleOf(command.Words)] = true
	switch name, id := o.word(0), o.word(1); name {
	case "clear":
		o.clear()
	case "units":
		o.timestep, o.realUnits = cmp.Or(config.UnitStyles[id].Timestep, math.NaN()), id != "lj"
	case "timestep":
		o.timestep = number(id)
	case "reset_timestep":
		o.step = o.integer(id, 0)
	case "newton":
		o.newtonPair = setting{Place: o.place(), value: logical(id)}
		o.newtonBond = setting{Place: o.place(), value: logical(cmp.Or(o.word(2), id))}
	case "suffix":
		o.suffix = id == "kk" || id == "on" || id == "hybrid" && slices.Contains(command.Words, "kk")
	case "package":
		if id == "kokkos" {
			o.readPackage()
		}
	case "log":
		if id != "none" && !slices.Contains(o.logs, id) && len(o.logs) < mostLogs {
			o.logs = append(o.logs, id)
		}
	case "shell", "python":
		o.Assume(fmt.Sprintf("%v: %s, which is never run here, changes nothing", o.place(), name))
	case "atom_style", "read_data", "read_restart", "create_box", "create_atoms", "replicate", "lattice",
		"molecule", "dimension", "delete_atoms":
		o.readSystem()
	case "pair_style", "bond_style", "angle_style", "dihedral_style", "improper_style", "kspace_style":
		o.forceStyle(strings.TrimSuffix(name, "_style"))
	case "pair_coeff":
		o.readPairCoefficients()
	case "fix":
		o.fix()
	case "compute":
		o.compute()
	case "fix_modify":
		if compute := after(command.Words[1:], "temp"); compute != "" {
			o.thermometers[id] = setting{Place: o.place(), value: compute}
		}
	case "unfix", "uncompute", "undump":
		o.retract(name[2:] + " " + id)
	case "group":
		o.group()
	case "region":
		o.regions[id], o.spacings[id] = command.Words, o.spacing
	case "thermo", "restart":
		o.output(name, id, false)
		o.state(name)
	case "dump":
		o.output("dump "+id, o.word(4), false)
		o.state("dump " + id)
	case "dump_modify":
		if every := after(command.Words[1:], "every"); every != "" {
			o.output("dump "+id, every, false)
		} else if every := after(command.Words[1:], "every/time"); every != "" {
			o.output("dump "+id, every, true)
		}
	case "labelmap", "kspace_modify", "min_modify", "compute_modify":
		o.state(name + " " + id)
	case "neighbor", "neigh_modify", "comm_modify", "comm_style",
		"run_style", "min_style", "atom_modify", "balance":
		o.readSettings()
	case "kim", "plugin", "mdi", "rerun":
		o.gap("%v: what %s does is not followed", o.place(), name)
	default:
		if isRun(name) {
			o.run()
		} else if !lammps.IsCommand(name) {
			o.gap("%v: %.40q is not a command of LAMMPS %v", o.place(), name, o.release)
		}
	}
}

func number(word string) float64 {
	value, err := textfile.Float(word)
	if err != nil {
		return math.NaN()
	}
	return value
}
