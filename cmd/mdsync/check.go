package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/tools/check"
)

func (j *invocation) checkCommand() *cobra.Command {
	var options check.Options
	var relative, absolute []string
	command := &cobra.Command{
		Use:   "check REF NEW",
		Short: "Fail if a run's results, traffic or speed are worse than a reference's",
		Args:  referenceAndNew,
		RunE: func(command *cobra.Command, args []string) error {
			options.Relative = check.ParseBounds("--tol", relative)
			options.Absolute = check.ParseBounds("--abstol", absolute)
			if command.Flags().Changed("slowdown") && !(options.Slowdown >= 1) {
				return fault.Inputf("--slowdown must be a factor from 1 up: 1.2 lets a step take 20%% longer")
			}
			fault.Raise(fault.Input(j.files.claim(args)))
			report := fault.Must(check.Files(args[0], args[1], options))
			return errors.Join(
				show(j.screen(), report.String()),
				j.files.writeJSON(report),
				j.files.write(j.files.junit, report.JUnit),
				report.Err(),
			)
		},
	}
	flags := command.Flags()
	flags.StringSliceVar(&relative, "tol", nil,
		"relative tolerance, 2|a-b| / (|a|+|b|), for all columns or for one: `[COLUMN=]X` (default 0.001)")
	flags.StringSliceVar(&absolute, "abstol", nil,
		"absolute tolerance, `[COLUMN=]X`; a value passes if it meets either (default: --tol times the column's size)")
	flags.Float64Var(&options.Slowdown, "slowdown", 0,
		"fail if a step takes more than `FACTOR` times as long as in REF")
	flags.StringSliceVar(&options.Columns, "columns", nil, "compare only the columns `A,B` (default: all that REF has)")
	flags.BoolVar(&options.Traffic, "traffic", false, "also fail on more bytes, messages, reductions or waits")
	flags.StringVar(&j.files.json, "json", "", "write the findings to `FILE`")
	flags.StringVar(&j.files.junit, "junit", "", "write them as JUnit XML to `FILE`")
	return command
}
