package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mdsync/mdsync/inputs"
	"github.com/mdsync/mdsync/internal/check"
	"github.com/mdsync/mdsync/internal/compare"
	"github.com/mdsync/mdsync/internal/doctor"
	"github.com/mdsync/mdsync/internal/explain"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/outfile"
	"github.com/mdsync/mdsync/internal/report"
	"github.com/mdsync/mdsync/internal/sim"
	"github.com/mdsync/mdsync/internal/suggest"
)

func (j *job) runCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "run [INPUT]", Short: "Simulate a .toml file, a LAMMPS script or a bundled input (default: lj)", Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			program, err := j.startWith(args)
			if err != nil {
				return err
			}
			var bar progress
			defer bar.clear()
			j.options.Log, j.options.Progress = &bar, bar.updater("steps")
			return j.files.profiled(j.launcher.Leads(), func() error {
				result, err := sim.Run(command.Context(), j.launcher, program, j.options)
				return errors.Join(err, j.files.write(result, result))
			})
		},
	}
	j.simulationFlags(command.Flags())
	j.syncFlag(command.Flags())
	command.Flags().StringVar(&j.files.profile, "cpuprofile", "", "write a Go CPU profile of rank 0's process to `FILE`")
	return command
}

func (j *job) compareCommand() *cobra.Command {
	var sweep string
	var c compare.Comparison
	loadCases := func(args []string) (err error) {
		if c.Repeats < 0 {
			return fault.Inputf("--repeats must not be negative")
		}
		if sweep == "" {
			program, err := j.load(args, "stall")
			c.Cases = []compare.Case{{Program: program}}
			return err
		}
		assignments, err := compare.Sweep(sweep)
		for k := 0; k < len(assignments) && err == nil; k++ {
			c.Cases = append(c.Cases, compare.Case{Sweep: assignments[k]})
			c.Cases[k].Program, err = j.load(args, "stall", assignments[k])
		}
		return err
	}
	command := &cobra.Command{
		Use: "compare [INPUT]", Short: "Run each sync strategy and show the difference (default: stall)", Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			err := loadCases(args)
			if err := j.start(append(c.Cases, compare.Case{})[0].Program, err); err != nil {
				return err
			}
			c.MayShorten = len(args)+len(j.set)+len(sweep)+c.Repeats == 0
			var bar progress
			if c.Launcher, c.Options = j.launcher, j.options; j.launcher.Leads() {
				c.Progress = bar.updater("runs")
			}
			runs, err := c.Run(command.Context())
			if bar.clear(); runs == nil {
				return err
			}
			return errors.Join(show(report.Comparison(runs)), j.files.write(runs, runs...))
		},
	}
	j.simulationFlags(command.Flags())
	command.Flags().StringVar(&sweep, "sweep", "", "repeat for each value of a TOML key: `KEY=A,B,C`")
	command.Flags().IntVar(&c.Repeats, "repeats", 0, "runs of each strategy (default: 2 to 7, as about 12 seconds allow)")
	command.Flags().StringVar(&j.files.csv, "csv", "", "write the table to `FILE`")
	return command
}

func (j *job) explainCommand() *cobra.Command {
	var steps int64
	command := &cobra.Command{
		Use: "explain [INPUT]", Short: "Say which fields cross at which step, and why (default: lj)", Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if steps < 1 || steps > explain.MaxSteps {
				return fault.Inputf("--steps must be from 1 to %d", explain.MaxSteps)
			}
			program, err := j.startWith(args)
			if err != nil {
				return err
			}
			j.options.MaxSteps = steps
			text, result, err := explain.Run(command.Context(), j.launcher, program, j.options)
			return errors.Join(err, show(text), j.files.write(result, result))
		},
	}
	j.simulationFlags(command.Flags())
	j.syncFlag(command.Flags())
	command.Flags().Int64Var(&steps, "steps", 100, "stop after this many steps")
	return command
}

func checkCommand() *cobra.Command {
	var tolerance check.Tolerance
	command := &cobra.Command{
		Use: "check REF NEW", Short: "Compare two runs' summaries, logs, tables or dumps", Args: cobra.ExactArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			if !(tolerance.Relative >= 0 && tolerance.Absolute >= 0) {
				return fault.Inputf("--tol and --abstol must be numbers from 0 up")
			}
			agreement, err := check.Files(args[0], args[1], tolerance)
			if err != nil {
				return err
			}
			return show(agreement + "\n")
		},
	}
	command.Flags().Float64Var(&tolerance.Relative, "tol", 1e-3, "relative tolerance: 2|a-b| / (|a|+|b|)")
	command.Flags().Float64Var(&tolerance.Absolute, "abstol", 1e-3, "absolute tolerance; a value passes if it meets either")
	return command
}

func (j *job) doctorCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "doctor", Short: "Report GPUs, NUMA placement, links and the MPI transport", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) (err error) {
			if j.files.json != "" {
				err = fault.Input(outfile.Claims{}.Claim(j.files.json, "--json"))
			}
			known := doctor.Prepare(&j.options)
			if err := j.start(nil, err); err != nil {
				return err
			}
			diagnosis, err := doctor.Run(j.launcher, j.options, known)
			if diagnosis == nil {
				return err
			}
			return errors.Join(err, show(diagnosis.String()), writeJSON(j.files.json, diagnosis))
		},
	}
	j.placementFlags(command.Flags())
	command.Flags().StringVar(&j.files.json, "json", "", "write the report to `FILE`")
	return command
}

func inputsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "inputs [NAME]", Short: "List the bundled inputs, or print one", Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 1 {
				text, _ := inputs.Text(args[0])
				return errors.Join(fault.Input(suggest.OneOf(args[0], inputs.Names()...)), show(text))
			}
			var list string
			for _, name := range inputs.Names() {
				text, _ := inputs.Text(name)
				description, _, _ := strings.Cut(strings.TrimPrefix(text, "# "), "\n")
				list += fmt.Sprintf("%-6s %s\n", name, description)
			}
			return show(list)
		},
	}
}
