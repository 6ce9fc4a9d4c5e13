package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/job"
	"github.com/mdsync/mdsync/internal/text/words"
	"github.com/mdsync/mdsync/internal/tools/doctor"
	"github.com/mdsync/mdsync/internal/tools/explain"
)

func (j *invocation) runCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "run [INPUT]", Short: "Simulate a .toml file, a LAMMPS script or a bundled input (default: lj)",
		Args: atMostOne("input"), ValidArgsFunction: fileOrBundled(job.BundledNames()),
		RunE: func(_ *cobra.Command, args []string) error {
			program := j.startWith(args)
			bar := progress{screen: j.screen()}
			defer bar.clear()
			j.options.Log, j.options.Progress = &bar, bar.updater("steps")
			return j.files.profiled(j.launcher.Leads(), func() error {
				result, err := job.Run(untilSignal(), j.launcher, program, j.options)
				return errors.Join(err, j.files.store(result, result))
			})
		},
	}
	j.simulationFlags(command.Flags())
	j.syncFlags(command.Flags())
	command.Flags().StringVar(&j.files.profile, "cpuprofile", "",
		"write a Go CPU profile of rank 0's process to `FILE`")
	return command
}

func (j *invocation) explainCommand() *cobra.Command {
	var steps int64
	command := &cobra.Command{
		Use:   "explain [INPUT]",
		Short: "Say which fields are copied between host and GPU at each step, and why (default: lj)",
		Args:  atMostOne("input"), ValidArgsFunction: fileOrBundled(job.BundledNames()),
		RunE: func(_ *cobra.Command, args []string) error {
			if steps < 1 || steps > explain.MaxSteps {
				return fault.Inputf("--steps must be from 1 to %d", explain.MaxSteps)
			}
			program := j.startWith(args)
			j.options.MaxSteps = steps
			text, result, err := explain.Run(untilSignal(), j.launcher, program, j.options)
			return errors.Join(err, show(j.screen(), text), j.files.store(result, result))
		},
	}
	j.simulationFlags(command.Flags())
	j.syncFlags(command.Flags())
	command.Flags().Int64Var(&steps, "steps", 100, "stop after this many steps")
	return command
}

func (j *invocation) doctorCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "doctor [INPUT]", Short: "Report GPUs, NUMA placement, links, the MPI transport and an input's load",
		Args: atMostOne("input"), ValidArgsFunction: fileOrBundled(job.BundledNames()),
		RunE: func(_ *cobra.Command, args []string) (err error) {
			err = fault.Input(j.files.claim(nil))
			known, program := doctor.Prepare(&j.options), &config.Program{}
			if len(args) == 1 && err == nil {
				program, err = j.load(args, "")
			}
			fault.Raise(j.start(cmp.Or(program, &config.Program{}).DefaultRanks(), err))
			// With an input, its run does this, once it knows that no file is one of the input's.
			if j.launcher.Leads() && len(args) == 0 {
				err = j.files.setAside()
			}
			fault.Raise(comm.Agree(j.launcher, err))
			diagnosis, err := doctor.Run(j.launcher, j.options, known)
			if err == nil && len(args) == 1 {
				fault.Raise(diagnosis.Weigh(untilSignal(), j.launcher, program, j.options))
			}
			if diagnosis != nil {
				err = errors.Join(err, show(j.screen(), diagnosis.String()), j.files.writeJSON(diagnosis))
			}
			if j.files.machine == "" {
				return err
			}
			fault.Raise(comm.Agree(j.launcher, err))
			text, err := diagnosis.Machine(untilSignal(), j.launcher, j.options)
			if text == nil || err != nil {
				return err
			}
			return j.files.write(j.files.machine, func(out io.Writer) error {
				_, err := out.Write(text)
				return err
			})
		},
	}
	j.placementFlags(command.Flags())
	inputFlags(command.Flags(), &j.set, &j.variables)
	command.Flags().StringVar(&j.files.json, "json", "", "write the report to `FILE`")
	command.Flags().StringVar(&j.files.machine, "save-machine", "",
		"time short runs, and write a machine `FILE` for predict")
	return command
}

func inputsCommand() *cobra.Command {
	return catalogueCommand("inputs", "List the bundled inputs, or print one", job.BundledNames(), job.BundledText)
}

// catalogueCommand is for files whose first line is a comment that describes them.
func catalogueCommand(name, short string, names []string, textOf func(string) (string, bool)) *cobra.Command {
	return &cobra.Command{
		Use: name + " [NAME]", Short: short, Args: atMostOne("name"), ValidArgs: names,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 1 {
				text, _ := textOf(args[0])
				return errors.Join(fault.Input(words.OneOf(args[0], names...)), show(os.Stdout, text))
			}
			var list string
			for _, name := range names {
				text, _ := textOf(name)
				description, _, _ := strings.Cut(strings.TrimPrefix(text, "# "), "\n")
				list += fmt.Sprintf("%-10s %s\n", name, description)
			}
			return show(os.Stdout, list)
		},
	}
}
