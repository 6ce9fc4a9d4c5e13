package predict

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/lammps"
	"github.com/mdsync/mdsync/internal/job"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/internal/tools/compare"
)

// Run returns a summary for each strategy, case by case.
func (q Request) Run(ctx context.Context) (runs []*summary.Summary, err error) {
	defer fault.Catch(&err)
	var sweeps []string
	var cases []*Case
	if err := fault.Try(func() { sweeps, cases = q.cases(ctx) }); err != nil {
		return nil, fault.Input(err)
	}
	for k, c := range cases {
		runs = append(runs, c.compare(ctx, sweeps[k])...)
	}
	for k := 0; sweepsRanks(sweeps[0]) && k < len(runs); k++ {
		first := runs[k%len(gpu.Strategies())]
		runs[k].Comparison.Efficiency = runs[k].FOM / float64(runs[k].Ranks) / (first.FOM / float64(first.Ranks))
	}
	return runs, nil
}

func sweepsRanks(assignment string) bool { return strings.HasPrefix(assignment, "ranks=") }

// cases checks each value of the sweep, and fits them all to the log.
func (q Request) cases(ctx context.Context) (sweeps []string, cases []*Case) {
	const mostCases = 64
	log := q.readLog()
	sweeps = []string{""}
	if q.Sweep != "" {
		sweeps = fault.Must(compare.Sweep(strings.Replace(q.Sweep, "processors.ranks=", "ranks=", 1)))
	}
	switch {
	case len(sweeps) > mostCases:
		fault.Raisef("--sweep has more than the limit of %d values", mostCases)
	case q.Weak && !sweepsRanks(sweeps[0]):
		fault.Raisef("--weak needs --sweep ranks=…")
	case q.Ranks != 0 && sweepsRanks(sweeps[0]):
		fault.Raisef("--ranks would override the swept ranks")
	}
	for _, sweep := range sweeps {
		own := q.with(sweep)
		if q.Weak && cases != nil {
			atoms, _, _ := cases[0].Outline()
			own.Atoms = int64(math.Round(float64(atoms) * float64(own.Ranks) / float64(cases[0].Ranks)))
		}
		cases = append(cases, own.Prepare(ctx, log))
	}
	if q.Log != "" {
		scale, note := q.fit(ctx, log)
		for _, c := range cases {
			c.Scale, c.assumed = scale, append(c.assumed, note)
		}
	}
	if q.Reads != nil {
		fault.Raise(q.Reads(cases[0].files))
	}
	return sweeps, cases
}

func (q Request) with(assignment string) Request {
	key, value, _ := strings.Cut(assignment, "=")
	count := func(most int64) int64 {
		n, err := textfile.Int(strings.TrimSpace(value), 1, most)
		if err != nil {
			fault.Raisef("--sweep %s: %w", key, err)
		}
		return n
	}
	switch key {
	case "":
	case "ranks":
		q.Ranks = int(count(job.MaxPredictedRanks))
	case "atoms":
		q.Atoms = count(job.MaxPredictedAtoms)
	default:
		q.Set = append(slices.Clone(q.Set), assignment)
	}
	return q
}

// fit scales the force pass so that, at the log's own size, a step of full takes what it did there.
func (q Request) fit(ctx context.Context, log lammps.Log) (scale float64, note string) {
	var seconds, steps float64
	for _, run := range log.Runs {
		seconds, steps = seconds+run.Seconds, steps+float64(run.Steps)
	}
	if seconds == 0 || steps == 0 {
		fault.Raisef("%s has no step that took any time", q.Log)
	}
	q.Ranks, q.Atoms = 0, 0
	c := q.Prepare(ctx, log)
	c.Options.Detail = false
	scale = c.Fit(ctx, seconds/steps, func(value float64) { c.Scale = value }, 1)
	if scale == 0 {
		return 0, fmt.Sprintf("forces cost nothing, since copies and messages alone take "+
			"longer than the log's %.3g ms a step: it is from another machine", 1e3*seconds/steps)
	}
	return scale, fmt.Sprintf(
		"the forces' cost is fitted, at %.3g times the machine's, so that a step takes the log's %.3g ms", scale,
		1e3*seconds/steps,
	)
}

// variant runs the case with a change.
func (c *Case) variant(ctx context.Context, change func(*job.Scenario)) *summary.Summary {
	own := c.Scenario
	change(&own)
	return fault.Must(own.Run(ctx))
}

func (c *Case) compare(ctx context.Context, sweep string) (runs []*summary.Summary) {
	for _, strategy := range gpu.Strategies() {
		runs = append(runs, c.variant(ctx, func(r *job.Scenario) { r.Options.Strategy = strategy }))
	}
	c.Options.Detail = false
	quiet := c.variant(ctx, func(r *job.Scenario) {
		r.Options.Strategy, r.Options.NoOutput = gpu.Strategies()[len(runs)-1], true
	})
	for _, run := range runs {
		run.Assumed, run.Comparison = c.assumed, &summary.Comparison{
			Sweep: sweep, FOMs: []float64{run.FOM}, SlowestCopiers: []int{run.SlowestCopier().Rank},
			QuietFOM: quiet.FOM, QuietFOMs: []float64{quiet.FOM}, QuietWall: quiet.Seconds.Wall,
		}
	}
	runs[0].Comparison.Remedies = c.remedies(ctx, runs)
	return runs
}

// remedies tries each by itself, and lists them from the best.
func (c *Case) remedies(ctx context.Context, runs []*summary.Summary) (remedies []summary.Remedy) {
	const mostLines, rarer = 3, 10
	base := runs[0]
	add := func(change string, result *summary.Summary) {
		remedies = append(remedies, summary.Remedy{
			Change: change, FOM: result.FOM, Gain: result.FOM / base.FOM, Seconds: result.Seconds,
		})
	}
	try := func(change string, apply func(*job.Scenario)) { add(change, c.variant(ctx, apply)) }
	if c.HasSlowRanks() {
		try(summary.Bind, func(r *job.Scenario) { r.Bound = true })
	}
	try(fmt.Sprintf("print and dump %d times less often", rarer), func(r *job.Scenario) { r.Rarer = rarer })
	lines := c.HostStyles(base.Copiers())
	for _, line := range lines[:min(len(lines), mostLines)] {
		try("replace "+line, func(r *job.Scenario) { r.Cured = []string{line} })
	}
	if len(lines) > 1 {
		try(fmt.Sprintf("replace all %d host-only lines", len(lines)), func(r *job.Scenario) { r.Cured = lines })
	}
	if base.Ranks > 1 && !base.Halo.GPUAware && base.Device == "cuda" {
		try("use a GPU-aware MPI", func(r *job.Scenario) { r.Options.GPUAware = "on" })
	}
	for _, run := range runs[1:] {
		add("sync as "+run.Sync+" does", run)
	}
	slices.SortStableFunc(remedies, func(a, b summary.Remedy) int { return cmp.Compare(b.FOM, a.FOM) })
	return remedies
}
