package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/text/words"
	"github.com/mdsync/mdsync/internal/tools/advise"
)

func (j *invocation) adviseCommand() *cobra.Command {
	var options advise.Options
	var limit float64
	command := &cobra.Command{
		Use: "advise SCRIPT", Short: "Name the lines of any LAMMPS script that make LAMMPS-Kokkos copy; runs nothing",
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if options.Ranks < 0 || options.Atoms < 0 || !(limit >= 0) {
				return fault.Inputf("--ranks, --atoms and --max-bytes must be numbers from 0 up")
			}
			if err := words.OneOf(options.GPUAware, "auto", "on", "off"); err != nil {
				return fault.Inputf("--gpu-aware: %w", err)
			}
			advice, err := advise.Script(args[0], options)
			fault.Raise(fault.Input(err))
			inputs := append(advice.Inputs(), options.Log, options.Styles, options.Machine)
			fault.Raise(fault.Input(j.files.claim(inputs)))
			err = errors.Join(show(j.screen(), advice.String()),
				j.files.writeJSON(advice), j.files.write(j.files.html, advice.HTML))
			if command.Flags().Changed("max-bytes") {
				err = errors.Join(err, advice.Over(limit))
			}
			return err
		},
	}
	flags := command.Flags()
	flags.StringArrayVar(&options.Variables, "var", nil, "set an index variable: `NAME=VALUE`")
	flags.IntVar(&options.Ranks, "ranks", 0, "MPI ranks (default: the log's, or 1)")
	flags.Int64Var(&options.Atoms, "atoms", 0,
		"atoms, for the time that copies take (default: the log's or the data file's)")
	flags.StringVar(&options.GPUAware, "gpu-aware", "auto",
		"whether MPI takes device buffers: auto (as the log or the machine says), on or off")
	flags.StringVar(&options.Styles, "styles", "", "take the /kk styles from `FILE`, the output of your lmp -h")
	flags.StringVar(&options.Log, "log", "", "take counts and times from LAMMPS's log `FILE`")
	flags.StringVar(&options.Machine, "machine", config.DefaultMachine,
		"whose link the copies cross: a bundled machine's `NAME`, or a file")
	flags.Float64Var(&limit, "max-bytes", 0,
		"fail if a run copies more than `B` bytes a slot and step, or Kokkos refuses a line")
	flags.StringVar(&j.files.json, "json", "", "write the advice to `FILE`")
	flags.StringVar(&j.files.html, "html", "", "write the script, coloured by cost, to `FILE`")
	return command
}
