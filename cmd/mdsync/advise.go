package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/text/words"
	"github.com/mdsync/mdsync/internal/tools/advise"
	"github.com/mdsync/mdsync/internal/tools/diagnose"
	"github.com/mdsync/mdsync/internal/tools/recording"
)

func (j *invocation) adviseCommand() *cobra.Command {
	var options advise.Options
	var limit float64
	command := &cobra.Command{
		Use:   "advise SCRIPT|RECORDING",
		Short: "Name the lines that make LAMMPS-Kokkos copy, from any script or from a recording; runs nothing",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if options.Ranks < 0 || options.Atoms < 0 || !(limit >= 0) {
				return fault.Inputf("--ranks, --atoms and --max-bytes must be numbers from 0 up")
			}
			if err := words.OneOf(options.GPUAware, "auto", "on", "off"); err != nil {
				return fault.Inputf("--gpu-aware: %w", err)
			}
			advised := j.adviseOnScript
			if recording.IsFolder(args[0]) {
				advised = j.adviseOnRecording
				for _, flag := range []string{"ranks", "atoms", "gpu-aware", "log", "machine"} {
					if command.Flags().Changed(flag) {
						return fault.Inputf("--%s is for a script, and %s is a folder: a recording has measured that",
							flag, args[0])
					}
				}
			}
			over, err := advised(args[0], options)
			if command.Flags().Changed("max-bytes") {
				err = errors.Join(err, over(limit))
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
	flags.StringVar(&options.Log, "log", "", "take counts and times from LAMMPS's log `FILE`, or from a recording")
	flags.StringVar(&options.Machine, "machine", config.DefaultMachine,
		"whose link the copies cross: a bundled machine's `NAME`, or a file")
	flags.Float64Var(&limit, "max-bytes", 0,
		"fail if a run copies more than `B` bytes a slot and step, or Kokkos refuses a line")
	flags.StringVar(&j.files.json, "json", "", "write the advice to `FILE`")
	flags.StringVar(&j.files.html, "html", "", "write the script, coloured by cost, to `FILE`")
	flags.StringVar(&j.files.trace, "trace", "", "write a recording's Chrome/Perfetto trace to `FILE`")
	return command
}

// Both raise bad input. They return the test for --max-bytes, and any error in writing.
func (j *invocation) adviseOnScript(path string, options advise.Options) (over func(float64) error, _ error) {
	if j.files.trace != "" {
		fault.Raise(fault.Inputf("--trace needs a recording's folder, since a script has no times"))
	}
	advice, err := advise.Script(path, options)
	fault.Raise(fault.Input(err))
	fault.Raise(fault.Input(j.files.claim(append(advice.Inputs(), options.Log, options.Styles, options.Machine))))
	return advice.Over, errors.Join(show(j.screen(), advice.String()),
		j.files.writeJSON(advice), j.files.write(j.files.html, advice.HTML))
}

func (j *invocation) adviseOnRecording(folder string, options advise.Options) (over func(float64) error, _ error) {
	diagnosis, err := diagnose.Of(folder, options)
	fault.Raise(fault.Input(err))
	fault.Raise(fault.Input(j.files.claim(append(diagnosis.Inputs(), options.Styles))))
	return diagnosis.Over, j.report(diagnosis)
}
