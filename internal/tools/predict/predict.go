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
	"github.com/mdsync/mdsync/internal/job"
	"github.com/mdsync/mdsync/internal/style/imitate"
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
	for k := 0; sweepsRanks(sweeps[0]) && cases[0].noSpeed == "" && k < len(runs); k++ {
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
	if q.log != "" {
		q.fit(ctx, log, cases)
	}
	if q.Reads != nil {
		fault.Raise(q.Reads(cases[0].files))
	}
	return sweeps, cases
}

func (q Request) with(assignment string) Request {
	key, value, _ := strings.Cut(assignment, "=")
	count := func(most int64) int64 {
		n, err := textfile.Count(strings.TrimSpace(value), 1, most)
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
	if fastest := c.extremes[1]; fastest != nil {
		span := [2]float64{0, max(c.variant(ctx, fastest.apply).FOM, runs[0].FOM)}
		if slowest := c.extremes[0]; slowest != nil {
			other := c.variant(ctx, slowest.apply).FOM
			span = [2]float64{min(other, runs[0].FOM, span[1]), max(other, span[1])}
		}
		runs[0].Comparison.FOMRange = &span
	}
	for k := 0; c.noSpeed != "" && k < len(runs); k++ {
		keepCopies(runs[k], c.noSpeed)
	}
	return runs
}

// keepCopies takes out every figure that rests on the forces' cost.
func keepCopies(run *summary.Summary, why string) {
	c := run.Comparison
	run.FOM, run.Seconds = 0, summary.Seconds{Sync: run.Seconds.Sync}
	c.NoSpeed, c.FOMs, c.QuietFOMs, c.QuietFOM, c.QuietWall = why, []float64{0}, []float64{0}, 0, 0
	for k := range run.PerRank {
		rank := &run.PerRank[k]
		rank.Seconds, rank.Spans = summary.Seconds{Sync: rank.Seconds.Sync}, nil
	}
	for k := range c.Remedies {
		remedy := &c.Remedies[k]
		remedy.FOM, remedy.Gain, remedy.Seconds = 0, 0, summary.Seconds{Sync: remedy.Seconds.Sync}
	}
	slices.SortStableFunc(c.Remedies,
		func(a, b summary.Remedy) int { return cmp.Compare(a.Seconds.Sync, b.Seconds.Sync) })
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
		try("use a GPU-aware MPI",
			func(r *job.Scenario) { r.Options.GPUAware, r.Cured = "on", []string{imitate.UnawareMPI} })
	}
	for _, run := range runs[1:] {
		add("sync as "+run.Sync+" does", run)
		remedies[len(remedies)-1].ChangesLAMMPS = true
	}
	slices.SortStableFunc(remedies, func(a, b summary.Remedy) int { return cmp.Compare(b.FOM, a.FOM) })
	return remedies
}
