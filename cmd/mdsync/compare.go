package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/job"
	"github.com/mdsync/mdsync/internal/tools/compare"
	"github.com/mdsync/mdsync/internal/tools/report"
)

func (j *invocation) compareCommand() *cobra.Command {
	var sweep string
	var c compare.Comparison
	command := &cobra.Command{
		Use: "compare [INPUT]", Short: "Run each sync strategy and show the difference (default: stall)",
		Args: atMostOne("input"), ValidArgsFunction: fileOrBundled(job.BundledNames()),
		RunE: func(_ *cobra.Command, args []string) (err error) {
			c.Cases, err = j.loadCases(args, sweep)
			if c.Repeats < 0 {
				err = fault.Inputf("--repeats must not be negative")
			}
			j.startCases(c.Cases, err)
			c.Options, c.MayShorten = j.options, len(args)+len(j.set)+len(sweep)+c.Repeats == 0
			bar := progress{screen: j.screen()}
			if j.launcher.Leads() {
				c.Progress = bar.updater("runs")
			}
			runs, err := c.Run(untilSignal())
			bar.clear()
			if runs == nil {
				return err
			}
			return errors.Join(show(j.screen(), report.Comparison(runs)), j.files.store(runs, runs...), err)
		},
	}
	j.simulationFlags(command.Flags())
	command.Flags().StringVar(&sweep, "sweep", "", "repeat for each value of a TOML key: `KEY=A,B,C`")
	command.Flags().IntVar(&c.Repeats, "repeats", 0,
		"runs of each strategy (default: 2 to 7, as about 12 seconds allow)")
	command.Flags().StringVar(&j.files.csv, "csv", "", "write the table to `FILE`")
	return command
}

func (j *invocation) loadCases(args []string, sweep string) (cases []compare.Case, err error) {
	if sweep == "" {
		program, err := j.load(args, "stall")
		return []compare.Case{{Program: program}}, err
	}
	assignments, err := compare.Sweep(sweep)
	for k := 0; k < len(assignments) && err == nil; k++ {
		cases = append(cases, compare.Case{Sweep: assignments[k]})
		cases[k].Program, err = j.load(args, "stall", assignments[k])
	}
	return cases, err
}

// startCases gives each case its ranks. A swept value is exactly what runs, or the sweep is refused.
func (j *invocation) startCases(cases []compare.Case, earlier error) {
	if earlier != nil {
		fault.Raise(j.start(1, earlier))
	}
	first := cases[0].Program
	swept := func(key string, differs func(compare.Case) bool) bool {
		return strings.HasPrefix(cases[0].Sweep, key+"=") || slices.ContainsFunc(cases, differs)
	}
	ranksSwept := swept("processors.ranks", func(c compare.Case) bool { return c.Program.Ranks != first.Ranks })
	if swept("processors.threads", func(c compare.Case) bool { return c.Program.Threads != first.Threads }) &&
		j.options.Threads != 0 {
		earlier = fault.Inputf("--threads would override the swept processors.threads")
	}
	most := first.DefaultRanks()
	for k := 0; ranksSwept && k < len(cases); k++ {
		most = max(most, cases[k].Program.Ranks)
	}
	fault.Raise(j.start(most, earlier))
	if ranksSwept && (j.ranks != 0 || !comm.InProcess(j.launcher)) {
		fault.Raise(comm.Agree(j.launcher,
			fault.Inputf("--ranks or the launcher would override the swept processors.ranks")))
	}
	for k := range cases {
		cases[k].Launcher = j.launcher
		if ranksSwept {
			cases[k].Launcher = comm.Goroutines(max(cases[k].Program.Ranks, 1))
		}
	}
	if !ranksSwept {
		j.noteRanks(first)
	}
}
