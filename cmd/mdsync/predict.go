package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/job"
	"github.com/mdsync/mdsync/internal/tools/predict"
	"github.com/mdsync/mdsync/internal/tools/report"
)

func (j *invocation) predictCommand() *cobra.Command {
	var q predict.Request
	command := &cobra.Command{
		Use:   "predict [INPUT]",
		Short: "Predict each sync strategy's speed on a machine that you do not have (default: grace)",
		Args:  atMostOne("input"), ValidArgsFunction: fileOrBundled(job.BundledNames()),
		RunE: func(_ *cobra.Command, args []string) error {
			if q.Ranks < 0 || q.Atoms < 0 {
				return fault.Inputf("--ranks and --atoms must be numbers from 1 up")
			}
			q.Input = append(args, "")[0]
			q.Options.Outputs = j.files.paths()
			q.Options.Detail = j.files.needDetail()
			q.Reads = func(paths []string) error {
				fault.Raise(j.files.claim(paths))
				return j.files.setAside()
			}
			runs := fault.Must(q.Run(untilSignal()))
			return errors.Join(show(j.screen(), report.Comparison(runs)), j.files.store(runs, runs...))
		},
	}
	flags := command.Flags()
	flags.StringVar(&q.Machine, "machine", "",
		"a bundled machine's `NAME`, or a file (default: the input's, or "+config.DefaultMachine+")")
	flags.IntVar(&q.Ranks, "ranks", 0, "ranks, each with a GPU (default: the log's, the input's or 1)")
	flags.Var(count{&q.Atoms}, "atoms", "scale the system to this many atoms, such as 1e6")
	flags.StringArrayVar(&q.Logs, "log", nil,
		"fit the costs to LAMMPS's log `FILE`, or to several; the first gives the counts, and a recording the link")
	flags.StringVar(&q.Sweep, "sweep", "", "repeat for each value of ranks, atoms or a TOML key: `KEY=A,B,C`")
	flags.BoolVar(&q.Weak, "weak", false, "let the atoms grow with the swept ranks")
	inputFlags(flags, &q.Set, &q.Variables)
	messageFlags(flags, &q.Options)
	j.files.flags(flags)
	flags.StringVar(&j.files.csv, "csv", "", "write the table to `FILE`")
	return command
}

func machinesCommand() *cobra.Command {
	return catalogueCommand("machines", "List the bundled machines, or print one",
		config.MachineNames(), config.MachineText)
}
