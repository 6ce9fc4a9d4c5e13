package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/tools/advise"
	"github.com/mdsync/mdsync/internal/tools/diagnose"
	"github.com/mdsync/mdsync/internal/tools/record"
)

func (j *invocation) recordCommand() *cobra.Command {
	var path string
	var exports bool
	command := &cobra.Command{
		Use:   "record [flags] -- COMMAND…",
		Short: "Run a LAMMPS-Kokkos job, measure its copies, and name the slow rank and the line",
		RunE: func(_ *cobra.Command, args []string) error {
			switch {
			case exports && (len(args) > 0 || len(j.files.paths()) > 0):
				return fault.Inputf("--env takes only --dir: after the job, give the rest to mdsync advise FOLDER")
			case exports:
				return fault.Input(fault.Try(func() {
					folder := record.Check(path)
					folder.Prepare(func() {})
					fault.Raise(show(os.Stdout, folder.Exports()))
				}))
			case len(args) == 0:
				return fault.Inputf("record needs the job's command, as in: " +
					"mdsync record -- lmp -k on g 1 -sf kk -in in.lj")
			}
			return j.record(path, args)
		},
	}
	flags := command.Flags()
	flags.SetInterspersed(false) // the job's flags are its own
	flags.StringVar(&path, "dir", record.DefaultFolder, "keep the recording in `FOLDER`, which must be new or empty")
	flags.BoolVar(&exports, "env", false, "run nothing, and print the line that makes a job script record")
	flags.StringVar(&j.files.json, "json", "", "write the diagnosis to `FILE`")
	flags.StringVar(&j.files.html, "html", "", "write the ranks, and the script coloured by seconds, to `FILE`")
	flags.StringVar(&j.files.trace, "trace", "", "write a Chrome/Perfetto trace to `FILE`")
	return command
}

// record refuses before the job starts, or else ends with the job's own status, whatever happens to the diagnosis.
func (j *invocation) record(path string, command []string) error {
	var folder *record.Folder
	err := fault.Try(func() {
		folder = record.Check(path)
		job := folder.Command(command)
		checkOutputs := func() { fault.Raise(j.files.claim(command[1:])) }
		if rank := comm.LaunchedJob().Rank; rank > 0 {
			folder.Join(rank, checkOutputs)
			fault.Raise(record.Become(job))
		}
		folder.Prepare(checkOutputs)
		if err := fault.Try(func() {
			fault.Raise(j.files.setAside())
			j.jobStatus = new(fault.Must(folder.Run(job)))
		}); err != nil {
			folder.Discard()
			fault.Raise(err)
		}
	})
	if err != nil {
		return fault.Input(err)
	}
	fault.Raise(folder.Complete())
	diagnosis := fault.Must(diagnose.Of(path, advise.Options{}))
	fault.Raise(j.files.claim(diagnosis.Inputs()))
	return errors.Join(show(j.screen(), "\n"), j.report(diagnosis))
}

func (j *invocation) report(diagnosis *diagnose.Diagnosis) error {
	return errors.Join(show(j.screen(), diagnosis.String()), j.files.writeJSON(diagnosis),
		j.files.write(j.files.html, diagnosis.HTML), j.files.write(j.files.trace, diagnosis.Trace))
}
