package advise

import (
	"cmp"
	"encoding/binary"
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
	variable func(name string) (style, text string)
}

type setting struct {
	Place
	value string
}

// setup is what clear forgets.
type setup struct {
	step     int64
	timestep float64
	newton   bool
	topology

	lines        []named          // fixes, computes, dumps and the like, in order
	forces       map[string]actor // by kind
	computes     map[string]actor
	regions      map[string][]string // each one's words
	thermometers map[string]setting  // the compute that fix_modify gave each fix
	minimize     string
	search       setting // neighbor's style
	sortEvery    int64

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
	o.clear()
	if job := s.options.Job; job != nil {
		o.suffix = job.CommandLine.Suffix
		o.Read(lammps.Command{File: "the command line", Words: job.CommandLine.Package}, nil)
	}
	return o
}

func (o *outline) clear() {
	o.setup = setup{
		timestep: config.UnitStyles["lj"].Timestep, topology: topology{
			styles: []string{"atomic"}, counts: map[string]int64{},
		}, minimize: "cg", every: 1, checked: true,
		forces: map[string]actor{}, regions: map[string][]string{}, thermometers: map[string]setting{}, sortEvery: 1000,
		computes: map[string]actor{
			"thermo_temp":  {words: strings.Fields("compute thermo_temp all temp"), Style: kokkos.Style{OnGPU: true}},
			"thermo_press": {words: strings.Fields("compute thermo_press all pressure thermo_temp")},
		},
	}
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

// interval reads a number of steps, and says so if it has to guess.
func (o *outline) interval(word string, otherwise int64) int64 {
	steps, err := textfile.Int(word, 0, config.MaxStep)
	if err != nil {
		o.Assume(fmt.Sprintf("%v: the interval %.40q is %d", o.place(), word, otherwise))
		return otherwise
	}
	return steps
}

// set adds a line, in the place of any of the same name. With nil it only takes that back.
func (o *outline) set(name string, actors func() []actor) {
	const most = 200
	at := slices.IndexFunc(o.lines, func(n named) bool { return n.name == name })
	switch {
	case at >= 0 && actors == nil:
		o.lines = slices.Delete(o.lines, at, at+1)
	case at >= 0:
		o.lines[at].actors = actors
	case len(o.lines) == most:
		o.Assume(fmt.Sprintf("fixes, computes and dumps past the first %d copy nothing more", most))
	case actors != nil:
		o.lines = append(o.lines, named{name, actors})
	}
}

// only returns a line's one actor, which has the given role, or none for a role that has no interval.
func (o *outline) only(role role, interval int64, because string) func() []actor {
	a := actor{Place: o.place(), name: o.word(0), words: o.at.Words, role: role, interval: interval, because: because}
	if role == writing && interval == 0 {
		return nil
	}
	return func() []actor { return []actor{a} }
}

func (o *outline) Read(command lammps.Command, variable func(string) (string, string)) {
	const writes, guessed, mostLogs = "Output is made on the host", 100, 8
	o.at, o.variable = command, variable
	switch name, id := o.word(0), o.word(1); name {
	case "clear":
		o.clear()
	case "units":
		o.timestep = cmp.Or(config.UnitStyles[id].Timestep, math.NaN())
	case "timestep":
		o.timestep = number(id)
	case "reset_timestep":
		o.step = o.interval(id, 0)
	case "newton":
		o.newton = id == "on" || id == "yes"
	case "suffix":
		o.suffix = id == "kk" || id == "on" || id == "hybrid" && slices.Contains(command.Words, "kk")
	case "package":
		for k := 2; id == "kokkos" && k+1 < len(command.Words); k += 2 {
			o.kokkos[o.word(k)] = setting{o.place(), o.word(k + 1)}
		}
	case "log":
		if id != "none" && !slices.Contains(o.logs, id) && len(o.logs) < mostLogs {
			o.logs = append(o.logs, id)
		}
	case "shell", "python":
		o.Assume(fmt.Sprintf("%v: %s, which is never run here, changes nothing", o.place(), name))
	case "atom_style", "read_data", "read_restart", "create_box", "create_atoms", "replicate", "lattice":
		o.readSystem()
	case "pair_style", "bond_style", "angle_style", "dihedral_style", "improper_style", "kspace_style":
		o.forceStyle(strings.TrimSuffix(name, "_style"))
	case "fix":
		o.fix()
	case "compute":
		o.compute()
	case "fix_modify":
		if compute := after(command.Words[1:], "temp"); compute != "" {
			o.thermometers[id] = setting{o.place(), compute}
		}
	case "unfix", "uncompute", "undump":
		o.set(name[2:]+" "+id, nil)
	case "group":
		o.group()
	case "region":
		o.regions[id] = command.Words
	case "thermo", "restart":
		o.set(name, o.only(writing, o.interval(id, guessed), writes))
	case "dump":
		o.set("dump "+id, o.only(writing, o.interval(o.word(4), guessed), writes))
	case "dump_modify":
		if every := after(command.Words[1:], "every"); every != "" {
			o.set("dump "+id, o.only(writing, o.interval(every, guessed), writes))
		}
	case "neighbor", "neigh_modify", "comm_modify", "comm_style",
		"run_style", "min_style", "compute_modify", "atom_modify", "balance":
		o.readSettings()
	case "run", "minimize", "neb", "prd", "tad", "hyper", "temper", "temper/npt", "temper/grem":
		o.run()
	}
}

func number(word string) float64 {
	value, err := textfile.Float(word)
	if err != nil {
		return math.NaN()
	}
	return value
}

func (o *outline) run() {
	const mostRuns, mostOfALine = 5000, 1000
	first, steps := max(o.step, 0), int64(-1)
	given, err := textfile.Int(o.word(1), 0, config.MaxStep)
	if err == nil && o.word(0) != "minimize" && o.word(0) != "neb" {
		steps = given
		if slices.Contains(o.at.Words, "upto") {
			steps = max(steps-first, 0)
		}
	}
	o.step += steps
	if steps < 0 || o.step < steps || o.step > config.MaxStep {
		o.step = -1
	}
	o.executions[o.place()]++
	if o.executions[o.place()] > mostOfALine || o.listed == mostRuns {
		o.Assume(fmt.Sprintf("runs past the first %d, or the first %d of one line, are like those before",
			mostRuns, mostOfALine))
		return
	}
	run := &shape{
		Place: o.place(), first: first, steps: steps, atoms: o.atoms(), actors: o.actors(), widths: o.widths(),
		rebuilds: o.rebuildInterval(), neighbor: config.Neighbor{Every: o.every, Delay: o.delay, Check: o.checked},
		minimizes: o.word(0) == "minimize", inParts: slices.Contains(o.at.Words, "every") || o.word(0) != "run",
		newton: o.newton || o.kokkos["newton"].value == "on",
	}
	if style := o.search.value; style != "" && style != "bin" && o.forces["pair"].OnGPU {
		o.refuse(o.search.Place, "a pair style on the GPU needs its list by bin, not by %.40s", style)
	}
	if run.minimizes {
		o.asMinimization(run)
	}
	key := fmt.Append(nil, run.Place, run.steps, run.bytes(all), run.rebuilds, run.newton)
	for _, a := range run.actors {
		key = append(key, a.name...)
		for _, number := range [...]int64{
			int64(a.Line), a.interval, int64(a.role), int64(a.Hooks), int64(a.Reads), int64(len(a.trips)),
		} {
			key = binary.AppendVarint(key, number)
		}
	}
	run.key, o.runs, o.listed = string(key), append(o.runs, run), o.listed+1
}

// actors returns those of a run that starts now.
func (o *outline) actors() (actors []actor) {
	for _, line := range o.lines {
		actors = append(actors, line.actors()...)
	}
	for _, kind := range forceKinds {
		if a, given := o.forces[kind]; given {
			actors = append(actors, a)
		}
	}
	return append(actors, o.communication()...)
}

// asMinimization leaves the fixes that change forces, and lets the minimizer move the atoms.
func (o *outline) asMinimization(run *shape) {
	if style, _ := o.lookUp("minimize", o.minimize); !style.OnGPU {
		o.refuse(o.place(), "min_style %s has no /kk form, and Kokkos needs one: use cg", o.minimize)
	}
	o.Assume(fmt.Sprintf("%v: an iteration of minimize copies what a step does, with only the fixes that change forces",
		o.place()))
	for k := range run.actors {
		run.actors[k].Hooks &= kokkos.PreForce | kokkos.PostForce
	}
	mover := kokkos.Style{OnGPU: true, Hooks: kokkos.InitialIntegrate, Reads: kokkos.X | kokkos.F, Writes: kokkos.X}
	run.actors = append(run.actors, actor{Place: o.place(), Style: mover})
}
