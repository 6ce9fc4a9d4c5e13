package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/tools/check"
)

func (j *job) checkCommand() *cobra.Command {
	var options check.Options
	command := &cobra.Command{
		Use:   "check REF NEW",
		Short: "Hold a run's results, traffic and speed to a reference",
		Args:  cobra.ExactArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			if !(options.Relative >= 0 && options.Absolute >= 0) {
				return fault.Inputf("--tol and --abstol must be numbers from 0 up")
			}
			if err := j.files.claim(args); err != nil {
				return fault.Input(err)
			}
			report, err := check.Files(args[0], args[1], options)
			if err != nil {
				return err
			}
			return errors.Join(
				show(j.screen(), report.String()),
				j.files.writeJSON(report),
				j.files.write(j.files.junit, report.JUnit),
				report.Err(),
			)
		},
	}
	flags := command.Flags()
	flags.Float64Var(&options.Relative, "tol", 1e-3, "relative tolerance: 2|a-b| / (|a|+|b|)")
	flags.Float64Var(&options.Absolute, "abstol", 1e-3, "absolute tolerance; a value passes if it meets either")
	flags.StringSliceVar(&options.Columns, "columns", nil, "compare only the columns `A,B` (default: all that REF has)")
	flags.BoolVar(&options.Traffic, "traffic", false, "also fail on more bytes, messages, reductions or waits")
	flags.StringVar(&j.files.json, "json", "", "write the findings to `FILE`")
	flags.StringVar(&j.files.junit, "junit", "", "write them as JUnit XML to `FILE`")
	return command
}
