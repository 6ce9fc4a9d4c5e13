package job

import (
	"cmp"
	"errors"
	"math"

	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/datafile"
	"github.com/mdsync/mdsync/internal/job/files"
	"github.com/mdsync/mdsync/internal/job/plan"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/thermo"
)

// validator is the config.Machine that resolves each run and takes no step. Its system only counts atoms.
type validator struct {
	*files.Checker
	site     *Site
	world    *comm.World
	options  *Options
	branches *config.Branches
	refused  bool // a run has been, so that its results are missing through no fault of their readers
}

func (j job) newValidator(found plan.Findings, branches *config.Branches) *validator {
	v := &validator{site: j.site, world: j.newWorld(), options: &j.options, branches: branches}
	v.Checker = files.NewChecker(j.newState(found), v.world, j.options.files(), j.program.Name, j.options.Outputs)
	v.Start(j.site.emptySystem(v.world, true), v)
	return v
}

// validate executes a program as often as it takes to go both ways wherever a run would decide.
func (j job) validate(machine func(*validator) config.Machine) (found plan.Findings) {
	found.Densities = map[int]float64{}
	err := config.Explore(func(branches *config.Branches) (err error) {
		defer fault.Catch(&err)
		v := j.newValidator(found, branches)
		defer func() {
			found = v.Findings
			found.TotalSteps = max(found.TotalSteps, v.StepsDone)
		}()
		return j.program.Execute(machine(v))
	})
	fault.Raise(fault.Input(err))
	return found
}

func (v *validator) Run(stage config.Stage) {
	v.Prepare(&stage)
	claimed := v.ClaimRestarts(&stage) // before anything that may be refused, since later lines depend on it
	before := v.refused
	v.refused = true // unless it resolves
	p := v.Resolve(stage)
	v.refused = before
	v.Advance(p, p.Last)
	v.learn(p)
	for _, d := range p.Dumps {
		v.ClaimDump(d, "dump")
	}
	if v.options.GPUAware == "on" && !v.site.gpuAware(v.options) {
		fault.Raisef("--gpu-aware on: %s cannot take device buffers", v.world.Library().Name)
	}
	if p.Last > config.MaxStep {
		fault.Raisef("the run would pass the limit of %d steps", config.MaxStep)
	}
	fault.Raise(cmp.Or(v.site.fits(v.System(), p.Model), claimed))
	if p.Restart.File != "" && p.Restart.AtEnd {
		v.WriteRestart(p.Restart.File, p.Setup)
	}
	if p.Run.WriteData != "" {
		v.WriteData(p.Run.WriteData, datafile.Pairs{})
	}
}

// learn notes what a run means for the rest of the input, and for running it.
func (v *validator) learn(p *plan.Plan) {
	s := v.System()
	s.Estimated = s.Estimated || s.Space.Leaks() && p.Thermo.Lenient()
	v.Guessing = v.Guessing || v.Styles().Resizes() || v.Styles().MayHalt() || !v.Deadline.IsZero() || p.Minimize != nil
	v.HasMixedSteps = v.HasMixedSteps || !p.Model.Double
	v.ScalesLink = v.ScalesLink || p.Link.GPURate > 0 && v.site.modelled(p.Link)
	if p.Resumes { // its first row is made from the pass before
		v.LateNeeds = plan.EveryTally
	}
}

func (v *validator) Thermo(keyword string) (value float64) {
	if thermo.IsClock(keyword) || keyword == "atoms" && v.System().Estimated {
		return math.NaN()
	}
	note := func(_ *style.Step, value style.Value) float64 {
		v.LateNeeds, v.ReadsResults = v.LateNeeds.With(value.Needs), v.ReadsResults || keyword != "elapsed"
		return math.NaN()
	}
	err := fault.Try(func() { value = v.Keyword(keyword, note) })
	if v.refused && errors.Is(err, config.ErrNotCurrent) {
		return math.NaN()
	}
	fault.Raise(err)
	return value
}

func (v *validator) Between(names style.Names) *style.Resolver {
	v.ReadsResults = v.ReadsResults || v.Last != nil // it may measure the forces
	return v.OnHost(names)
}

func (v *validator) Choose(condition string) bool {
	v.MayReadAnything()
	return v.branches.Choose(condition)
}

func (v *validator) Unforeseen() bool { return v.Guessing || v.System().Space.Shrinks() }

func (v *validator) Clear() {
	v.Guessing = false
	v.State.Clear()
}
