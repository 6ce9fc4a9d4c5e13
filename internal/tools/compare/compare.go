// Package compare runs an input under each sync strategy.
package compare

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/job"
)

// Unless told how often, a comparison repeats while its time lasts.
const (
	fewestRepeats, mostRepeats = 2, 7
	timeBudget                 = 12 * time.Second
)

// Case is the input, at one value of the swept key if there is one.
type Case struct {
	Sweep    string // KEY=VALUE
	Program  *config.Program
	Launcher comm.Launcher
}

// Comparison is a series of runs.
type Comparison struct {
	Options job.Options
	Cases   []Case
	Repeats int
	// Own is strategies to run after the built-in ones.
	Own []gpu.Strategy
	// MayShorten lets a slow machine take fewer steps, to stay within the time budget.
	MayShorten bool
	Progress   func(done, total int64)
}

// Run returns each strategy's median run, case by case, on the process with rank 0.
// With them comes an error if the default strategy's run does not meet the input's expectations.
func (c *Comparison) Run(ctx context.Context) (medians []*summary.Summary, err error) {
	defer fault.Catch(&err)
	c.Options.Fingerprint = true
	c.Options.NoExpect = true
	c.Options.Scratch = true
	c.Options.Log = nil
	// One measurement serves every run, so that all have the same link. It also warms up.
	for _, sweep := range slices.Backward(c.Cases) {
		perAtom := fault.Must(job.AtomStepSeconds(ctx, sweep.Launcher, sweep.Program, c.Options))
		c.Options.AtomStepSeconds = cmp.Or(c.Options.AtomStepSeconds, perAtom)
	}
	c.warmUp(ctx)

	// The last variant has no output, and shows what there is to lose.
	strategies, standard := append(gpu.Strategies(), c.Own...), len(gpu.Strategies())-1
	variants := len(strategies) + 1
	runs := make([][]*summary.Summary, len(c.Cases)*variants)
	start, repeats := time.Now(), cmp.Or(c.Repeats, fewestRepeats)
	for repeat := 0; repeat < repeats; repeat++ {
		for k := range runs {
			options := c.Options
			if k%variants < len(strategies) {
				options.Strategy = strategies[k%variants]
			} else {
				options.Strategy, options.NoOutput, options.Observers = strategies[standard], true, nil
			}
			one := c.Cases[k/variants]
			runs[k] = append(runs[k], fault.Must(job.Run(ctx, one.Launcher, one.Program, options)))
			if c.Progress != nil {
				c.Progress(int64(repeat*len(runs)+k+1), int64(repeats*len(runs)))
			}
		}
		if repeat == 0 && c.Repeats == 0 {
			repeats = min(max(int(c.timesInBudget(time.Since(start))), fewestRepeats), mostRepeats)
		}
	}
	launcher := c.Cases[0].Launcher
	var unmet []error
	for k := 0; k < len(c.Cases) && launcher.Leads(); k++ {
		condensed := condense(c.Cases[k].Sweep, runs[k*variants:][:variants])
		medians = append(medians, condensed...)
		unmet = append(unmet, condensed[standard].UnmetErrors()...)
	}
	return medians, comm.Agree(launcher, fault.List(unmet))
}

// warmUp makes a short run under the slowest strategy, which also shows how many steps there is time for.
func (c *Comparison) warmUp(ctx context.Context) {
	const steps, roundOverSlowest = 12, 2.5
	options, start := c.Options, time.Now()
	options.Strategy, options.MaxSteps, options.NoFiles = gpu.Strategies()[0], steps, true
	fault.Must(job.Run(ctx, c.Cases[0].Launcher, c.Cases[0].Program, options))
	c.Options.Warn = nil // the notes have been given
	if c.MayShorten {
		c.Options.MaxSteps = max(int64(steps*c.timesInBudget(time.Since(start))/roundOverSlowest/fewestRepeats), steps)
	}
}

// timesInBudget says how often something fits in the time budget. Every process gets the same answer.
func (c *Comparison) timesInBudget(took time.Duration) (times float64) {
	launcher := c.Cases[0].Launcher
	fault.Raise(launcher.Launch(func(link comm.Comm) (err error) {
		defer fault.Catch(&err)
		longest := comm.NewWorld(link).ReduceOne(comm.Max, took.Seconds())
		if link.Rank() == 0 || !comm.InProcess(launcher) {
			times = timeBudget.Seconds() / longest
		}
		return nil
	}))
	return times
}

// condense picks each strategy's median run, and fails unless every run ended in the same state.
func condense(sweep string, variants [][]*summary.Summary) (medians []*summary.Summary) {
	for _, runs := range variants {
		comparison := &summary.Comparison{Sweep: sweep, Fingerprint: fingerprint(variants[0][0])}
		for _, run := range runs {
			if fingerprint(run) != comparison.Fingerprint {
				fault.Raisef("the trajectory under %s differs from the one under %s", run.Sync, variants[0][0].Sync)
			}
			comparison.FOMs = append(comparison.FOMs, run.FOM)
			comparison.SlowestCopiers = append(comparison.SlowestCopiers, run.SlowestCopier().Rank)
		}
		median := slices.SortedFunc(slices.Values(runs),
			func(a, b *summary.Summary) int { return cmp.Compare(a.FOM, b.FOM) })[len(runs)/2]
		median.Comparison, medians = comparison, append(medians, median)
	}
	quiet := medians[len(medians)-1]
	for _, median := range medians {
		median.Comparison.QuietFOM = quiet.FOM
		median.Comparison.QuietFOMs = quiet.Comparison.FOMs
		median.Comparison.QuietWall = quiet.Seconds.Wall
	}
	return medians[:len(medians)-1]
}

func fingerprint(s *summary.Summary) string {
	var sum uint64
	for _, rank := range s.PerRank {
		sum += rank.Fingerprint
	}
	return fmt.Sprintf("%016x", sum)
}

// Sweep expands KEY=A,B,C into assignments. Commas inside brackets or braces belong to a value.
func Sweep(flag string) (assignments []string, err error) {
	key, values, found := strings.Cut(flag, "=")
	if !found || values == "" {
		return nil, fault.Inputf("--sweep %.80s: expected KEY=VALUE,VALUE,…", flag)
	}
	depth, start := 0, 0
	for at, r := range values + "," {
		switch {
		case r == '[' || r == '{':
			depth++
		case r == ']' || r == '}':
			depth--
		case r == ',' && (depth == 0 || at == len(values)):
			assignments, start = append(assignments, key+"="+values[start:at]), at+1
		}
	}
	return assignments, nil
}
