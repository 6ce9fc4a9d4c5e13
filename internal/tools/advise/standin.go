package advise

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/dump"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/style/imitate"
	"github.com/mdsync/mdsync/internal/style/kokkos"
	"github.com/mdsync/mdsync/internal/text/words"
	"github.com/mdsync/mdsync/md"
)

// StandIn is a program that has a script's shape and none of its physics, for predict.
type StandIn struct {
	*config.Program
	Pair    string // the nearest of a machine file's
	Assumed []string
	Inputs  []string
}

// NewStandIn makes each run a fluid of the right size, with the script's output and a stand-in for each of its styles.
func NewStandIn(path string, set []string, options Options) (standIn *StandIn, err error) {
	defer fault.Catch(&err)
	const atomsEach = 32_000
	options.GPUAware = "on" // a prediction has its own exchange
	s, shapes := outlineScript(path, options)
	settings := config.DefaultSettings()
	config.Override(&settings, set)
	standIn = &StandIn{Pair: "lj", Program: &config.Program{
		Name: path, Resolved: s.scripts[0].Text, Set: set, Var: options.Variables, Ranks: settings.Processors.Ranks,
		Hardware: settings.Machine,
	}}
	for _, run := range shapes {
		if run.atoms == 0 {
			run.atoms = atomsEach * int64(s.ranks())
			s.Assume(fmt.Sprintf("there are %d atoms for each rank: --atoms or --log gives the real number", atomsEach))
		}
		if run.steps < 0 {
			run.steps = guessedSteps
			s.Assume(fmt.Sprintf("%v: this run has %d steps", run.Place, run.steps))
		}
		standIn.Pair = cmp.Or(run.pairKind(), standIn.Pair)
	}
	for _, refusal := range s.Refused {
		s.Assume(fmt.Sprintf("%v: LAMMPS goes on, though %s", refusal.Place, refusal.Why))
	}
	standIn.Assumed, standIn.Inputs = s.Assumed, s.Inputs()
	standIn.Execute = func(m config.Machine) (err error) {
		defer fault.Catch(&err)
		for _, run := range shapes {
			m.Clear()
			run.standIn(m, set)
		}
		return nil
	}
	return standIn, nil
}

// pairKind returns "" for a style that costs about what Lennard-Jones does.
func (s *shape) pairKind() string {
	kinds := map[string]string{
		"snap": "snap", "mliap": "snap", "pace": "snap", "pod": "snap", "reax": "reaxff", "reaxff": "reaxff",
		"eam": "eam", "adp": "eam", "meam": "eam", "sw": "eam", "tersoff": "eam",
	}
	for _, a := range s.actors {
		for _, word := range a.words {
			if family, _, _ := strings.Cut(word, "/"); a.role == pairing && kinds[family] != "" {
				return kinds[family]
			}
		}
	}
	return ""
}

func (s *shape) standIn(m config.Machine, set []string) {
	const density, atomicBytes = 0.8442, 88
	// Charged systems have about the neighbours of water with a cutoff of 10
	// Å, and the rest those of the standard fluid.
	cutoff := map[bool]float64{false: 2.5, true: 5.6}[s.bytes(kokkos.Charge) > 0]
	system, edge := m.System(), math.Cbrt(float64(s.atoms)/density)
	stage := config.Stage{Settings: config.DefaultSettings()}
	stage.Run.Steps, stage.Neighbor = s.steps, s.neighbor
	stage.Payload.Bytes = min(8*int(math.Round((s.bytes(all)-atomicBytes)/8)), 4096)
	stage.Pair = potential.Fluid(1, cutoff)
	for k, a := range s.actors {
		switch {
		case a.name == "thermo":
			stage.Thermo.Every = a.interval
		case a.role == writing:
			stage.Dump = append(stage.Dump, a.dump(k))
		case a.role == fixing && a.OnGPU && a.Hooks&kokkos.InitialIntegrate != 0 && !m.Styles().Integrates():
			m.Styles().Define(&style.Definition{
				List: &words.List{}, Kind: style.FixKind, ID: "move", Style: "nve", Group: atom.AllGroup,
			})
			a.Hooks = kokkos.FinalIntegrate
			if a.Thermometer {
				m.Styles().Add(s.styleOf(a))
			}
		case a.role == fixing || !a.OnGPU && a.role != relaying && a.role != returning:
			m.Styles().Add(s.styleOf(a))
		}
	}
	config.Override(&stage.Settings, set)
	stage.Complete(config.UnitStyles["lj"])
	system.Units = config.UnitStyles["lj"].Units
	system.CreateBox(md.Box{Hi: md.Vec{edge, edge, edge}}, 1, stage.Processors.Grid, false)
	system.Masses[1] = 1
	system.AddUniform(s.atoms)
	m.Run(stage)
}

// dump has the positions, and the velocities and forces if the line names them.
func (a *actor) dump(serial int) dump.Settings {
	dump := dump.Settings{
		File: fmt.Sprint("dump", serial), Every: a.interval, Columns: []string{"id", "type", "x", "y", "z"},
	}
	for _, column := range strings.Fields("vx vy vz fx fy fz") {
		if slices.Contains(a.words, column) {
			dump.Columns = append(dump.Columns, column)
		}
	}
	if strings.Contains(wordOf(a.words, 5), "%") {
		dump.File += "%"
	}
	return dump
}

func (s *shape) styleOf(a actor) (name string, _ *imitate.StandIn) {
	standIn := &imitate.StandIn{
		Style: a.Style, Interval: max(a.interval, 1), Pair: a.role == pairing, Feeds: a.Thermometer,
	}
	const atRebuilds = kokkos.PreExchange | kokkos.PreNeighbor | kokkos.PostNeighbor
	switch {
	case a.role == pairing || a.role == forcing:
		standIn.Style.Hooks = kokkos.PreReverse
	case a.role != fixing || a.Hooks&atRebuilds != 0:
		standIn.KeepsState = a.role != sorting || a.interval <= s.rebuilds
	}
	extra := 0.0
	for _, t := range a.trips {
		if a.Hooks&t.hook&^atRebuilds != 0 {
			extra += t.times * (s.bytes(t.down) + s.bytes(t.up))
		}
	}
	standIn.Trips = int(min(math.Round(extra/(2*s.bytes(kokkos.V))), 100))
	return fmt.Sprintf("%s (%v)", a.name, a.Place), standIn
}
