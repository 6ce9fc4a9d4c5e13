package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/mdsync/mdsync/examples"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/text/words"
	"github.com/mdsync/mdsync/internal/tools/advise"
	"github.com/mdsync/mdsync/internal/tools/diagnose"
	"github.com/mdsync/mdsync/internal/tools/recording"
	"github.com/mdsync/mdsync/internal/tools/ticket"
)

func (j *invocation) adviseCommand() *cobra.Command {
	var options advise.Options
	var limit float64
	command := &cobra.Command{
		Use:   "advise [FILE...] [-- COMMAND...]",
		Short: "Say why a LAMMPS-Kokkos job is slow, and which edits are safe; runs nothing",
		Long: "Each FILE is an input, a batch job's script or a log, in any subset, or else a recording's folder.\n" +
			"An input may also be a bundled script, such as water.\n" +
			"COMMAND is the one that starts lmp. Nothing in any of them is executed.",
		ValidArgsFunction: fileOrBundled(examples.Names()),
		RunE: func(command *cobra.Command, args []string) error {
			if options.Ranks < 0 || options.Atoms < 0 || !(limit >= 0) {
				return fault.Inputf("--ranks, --atoms and --max-bytes must be numbers from 0 up")
			}
			if err := words.OneOf(options.GPUAware, "auto", "on", "off"); err != nil {
				return fault.Inputf("--gpu-aware: %w", err)
			}
			var launch []string
			if at := command.ArgsLenAtDash(); at >= 0 && at < len(args) {
				args, launch = args[:at], args[at:]
			}
			var over func(float64) error
			var err error
			if len(args) == 1 && launch == nil && recording.IsFolder(args[0]) {
				for _, flag := range []string{"ranks", "atoms", "gpu-aware", "log", "machine"} {
					if command.Flags().Changed(flag) {
						return fault.Inputf("--%s is for a script, and %s is a folder: a recording has measured that",
							flag, args[0])
					}
				}
				over, err = j.adviseOnRecording(args[0], options)
			} else {
				over, err = j.adviseOnTicket(args, launch, options)
			}
			if command.Flags().Changed("max-bytes") {
				err = errors.Join(err, over(limit))
			}
			return err
		},
	}
	flags := command.Flags()
	flags.StringArrayVar(&options.Variables, "var", nil, "set an index variable: `NAME=VALUE`")
	flags.IntVar(&options.Ranks, "ranks", 0, "MPI ranks (default: the log's, or 1)")
	flags.Var(count{&options.Atoms}, "atoms",
		"atoms, for the time that copies take (default: the log's or the data file's)")
	flags.StringVar(&options.GPUAware, "gpu-aware", "auto",
		"whether MPI takes device buffers: auto (as the log or the machine says), on or off")
	flags.StringVar(&options.Styles, "styles", "", "take the /kk styles from `FILE`, the output of your lmp -h")
	flags.StringVar(&options.Log, "log", "", "take counts and times from LAMMPS's log `FILE`, or from a recording")
	flags.StringVar(&options.Machine, "machine", config.DefaultMachine,
		"the machine whose copy speeds to assume: a bundled `NAME`, or a file")
	flags.StringVar(&options.Release, "lammps", "",
		"the job's `RELEASE` of LAMMPS, such as 29Aug2024 (default: the log's, or the newest that was measured)")
	flags.StringVar(&j.files.patch, "patch", "",
		"write the edits that keep the results or the ensemble to `FILE`, for patch -p0")
	flags.Float64Var(&limit, "max-bytes", 0,
		"fail if a run copies more than `B` bytes a slot and step, if mdsync cannot tell, or if Kokkos refuses a line")
	flags.StringVar(&j.files.json, "json", "", "write the advice to `FILE`")
	flags.StringVar(&j.files.html, "html", "", "write the script, coloured by cost, to `FILE`")
	flags.StringVar(&j.files.trace, "trace", "", "write a recording's Chrome/Perfetto trace to `FILE`")
	return command
}

// Both raise bad input. They return the test for --max-bytes, and any error in writing.
func (j *invocation) adviseOnTicket(
	paths, launch []string, options advise.Options,
) (over func(float64) error, _ error) {
	if j.files.trace != "" {
		fault.Raise(fault.Inputf("--trace needs a recording's folder, since a script has no times"))
	}
	parts, err := ticket.Read(paths, options.Log, launch)
	fault.Raise(fault.Input(err))
	if parts.Bundled && j.files.patch != "" {
		fault.Raise(fault.Inputf("--patch edits a file, and %[1]s is bundled: "+
			"save it first, with mdsync inputs %[1]s > %[1]s.lmp", parts.Input))
	}
	advice, err := advise.Ticket(parts, options)
	fault.Raise(fault.Input(err))
	fault.Raise(fault.Input(j.files.claim(append(advice.Inputs(), options.Styles, options.Machine))))
	text, patch := advice.String(), []byte(nil)
	if j.files.patch != "" {
		patch, err = advice.Patch()
		fault.Raise(fault.Input(err))
		text += "\n" + words.Printable(advice.PatchNote(j.files.patch)) + "\n"
	}
	return advice.Over, errors.Join(show(j.screen(), text), j.files.writeJSON(advice),
		j.files.write(j.files.html, advice.HTML),
		j.files.write(j.files.patch, func(out io.Writer) error {
			_, err := out.Write(patch)
			return err
		}))
}

func (j *invocation) adviseOnRecording(folder string, options advise.Options) (over func(float64) error, _ error) {
	if j.files.patch != "" {
		fault.Raise(fault.Inputf("--patch edits the job's own script: name that, and give the recording with --log %s",
			folder))
	}
	diagnosis, err := diagnose.Of(folder, options)
	fault.Raise(fault.Input(err))
	fault.Raise(fault.Input(j.files.claim(append(diagnosis.Inputs(), options.Styles))))
	return diagnosis.Over, j.report(diagnosis)
}
