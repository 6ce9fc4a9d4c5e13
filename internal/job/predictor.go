package job

import (
	"cmp"
	"math"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/domain"
	"github.com/mdsync/mdsync/internal/engine/hardware"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/engine/virtual"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/dumpfile"
	"github.com/mdsync/mdsync/internal/input/listing"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/style/imitate"
	"github.com/mdsync/mdsync/internal/text/words"
	"github.com/mdsync/mdsync/md"
)

// scaled validates each run at a scenario's size, and notes what the scenario needs to know of it.
type scaled struct {
	*validator
	scenario *Scenario
}

func (m scaled) Run(stage config.Stage) {
	s := m.scenario
	m.System().Complete()
	if stage.Minimize != nil || m.System().Space.Flat {
		fault.Raisef("a prediction cannot have a minimization, or two dimensions")
	}
	if info, found := imitate.HostPair(&stage.Pair); found && s.AsLAMMPS {
		fault.Raisef("LAMMPS has %s only on the host", info.Name)
	}
	if slices.ContainsFunc(stage.Pair.Parts, isQuadraticSNAP) {
		fault.Raisef("no machine file has a cost for quadratic SNAP")
	}
	defer m.resize()()
	s.mostAtoms, s.inputLink = max(s.mostAtoms, m.System().Count), stage.Link
	if kind, factor := nearestCost(&device.Model{Pair: stage.Pair}); kind == "snap" {
		s.snapFactor = factor
	}
	s.checksLists = s.checksLists || stage.Neighbor.Check
	for _, name := range imitate.HostStyles(m.Styles().All()) {
		s.hostStyles[name] = true
	}
	m.validator.Run(stage)
}

func isQuadraticSNAP(part potential.Part) bool {
	form, is := part.Form.(*potential.ManyBody)
	return is && form.SNAP != nil && form.SNAP.Quadratic
}

// resize gives the system the scenario's atoms at the same density, for the length of one run.
func (m scaled) resize() (restore func()) {
	s := m.System()
	grid, count, atoms := s.Grid, s.Count, cmp.Or(m.scenario.Atoms, s.Count)
	if ranks := int64(m.scenario.Ranks); atoms < ranks || atoms > MaxPredictedAtoms || atoms/ranks > maxRankAtoms {
		fault.Raise(fault.Inputf("%d atoms on %s: the limits are 1 to %d on each, and %d in all",
			atoms, words.Count(ranks, "rank"), int64(maxRankAtoms), int64(MaxPredictedAtoms)))
	}
	// Every rank is to have as many atoms and ghosts as any other, so all faces are taken to be periodic.
	if atoms != count || grid.Space.Faces != [3][2]atom.Face{} {
		var box md.Box
		for axis, edge := range grid.Box.Edges() {
			box.Hi[axis] = edge * math.Cbrt(float64(atoms)/float64(count))
		}
		s.Grid, s.Count = domain.NewGrid(box, atom.Space{}, grid.Shape, s.Seats, false), atoms
	}
	return func() { s.Grid, s.Count = grid, count }
}

// predictor is the config.Machine whose runs take the loop through a virtual site. Between them it only validates.
type predictor struct {
	scaled
	runner *runner
	atoms  int64 // of the last run
}

func (s *Scenario) predict(j job) *predictor {
	v := j.newValidator(s.found, config.FirstWay())
	m := &predictor{scaled: scaled{v, s}, runner: &runner{job: j, world: v.world, state: v.State, log: v}}
	fault.Raise(j.program.Execute(m))
	return m
}

func (m *predictor) Run(stage config.Stage) {
	defer m.resize()()
	r, skipped := m.runner, m.apply(&stage)
	claimed := m.ClaimRestarts(&stage) // later lines may read them
	p := r.resolve(stage)
	fault.Raise(claimed)
	m.learn(p)
	link := m.scenario.link(p.Link, m.world.Rank())
	if r.options.calibrating {
		link = r.site.link(p.Link)
	}
	rank, engine := r.equip(p, link, m.scenario.Cured, func(md.Frame, atom.Arrays) {})
	// Every sum is 0 here, so nothing may follow from one.
	engine.Fail, engine.Halt = func(error) {}, func(style.Halt) {}
	engine.SetBox = func(md.Box) { r.tracker.SetBox(p.Model.Box) }
	engine.Recut = func(func(*domain.Grid) domain.Cuts, func()) {}
	r.integrate(p, rank, engine, m.virtualAtoms(p.Model))
	r.signalled() // for its time
	m.Step, m.atoms = m.Step+skipped, m.System().Count
}

// ReadDump leaves the system as it is for a dump that the input writes itself, since a prediction writes none.
func (m *predictor) ReadDump(path string, request dumpfile.Request) *dumpfile.Frame {
	if m.RereadsDumps {
		return &dumpfile.Frame{Box: m.System().Grid.Box, Atoms: &listing.Atoms{Count: m.System().Count}}
	}
	return m.validator.ReadDump(path, request)
}

// apply changes a stage as the scenario asks, and returns the steps that it leaves out.
func (m *predictor) apply(stage *config.Stage) (skipped int64) {
	const shortest = 100
	s, rarer := m.scenario, max(m.scenario.Rarer, 1)
	stage.Thermo.Every, stage.Dump = rarer*stage.Thermo.Every, slices.Clone(stage.Dump)
	for k := range stage.Dump {
		stage.Dump[k].Every *= rarer
	}
	if s.Options.Strategy.Undeclared && s.Machine.Link.FullMemory == "pageable" {
		stage.Link.Memory = "pageable"
	}
	whole := stage.Run.Steps
	if whole > shortest && s.share < 1 {
		m.Shorten(stage, max(int64(s.share*float64(whole))/shortest, 1)*shortest)
	}
	return whole - stage.Run.Steps
}

// virtualAtoms tells the device what it cannot count. It returns this rank's
// share of the atoms, as sizes with no contents, or nil if the device still has them.
func (m *predictor) virtualAtoms(model *device.Model) *atom.Arrays {
	system, s, dev := m.System(), m.scenario, m.site.Device.(*virtual.Device)
	kind, factor := nearestCost(model)
	if s.Pair != "" {
		kind, factor = s.Pair, s.PairFactor
	}
	cost := *s.Machine.Pair.ByName()[kind]
	cost.AtomNS *= factor
	dev.Pageable, dev.Load = m.runner.exchange.Copier.Pageable, virtual.Load{
		Pair: cost, Rebuilds: s.Rebuilds, Scale: s.Scale,
		Density: float64(system.Count) / model.Box.Volume(), Crowding: system.Density(model.Reach()),
	}
	if system.MoveToDevice(func() (none atom.Arrays) { m.runner.unload(); return none }) == nil {
		return nil
	}
	owned := int((system.Count + int64(s.Ranks-1-m.world.Rank())) / int64(s.Ranks))
	var atoms atom.Arrays
	for field := range atom.Each(atom.Carried) {
		atoms.Put(field, dev.Make(owned*model.Width(field)))
	}
	return &atoms
}

// nearestCost returns which of a machine file's pair costs is likest the dearest part's, and a factor on it.
func nearestCost(model *device.Model) (kind string, factor float64) {
	for _, part := range model.Parts {
		if form, is := part.Form.(*potential.ManyBody); is && form.SNAP != nil {
			factor += hardware.SNAPFactor(form.SNAP.Levels)
		}
	}
	switch {
	case factor > 0:
		return "snap", factor
	case model.Has(potential.ManyBodyForces) || model.Has(potential.Densities):
		return "eam", 1
	}
	return "lj", 1
}
