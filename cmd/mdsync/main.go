// Command mdsync is a molecular-dynamics proxy app that copies to the host only what output needs.
package main

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/job"
	"github.com/mdsync/mdsync/internal/tools/report"
)

func version() string {
	v := summary.Version()
	if !strings.Contains(v, "+") {
		v += " (built with no record of its commit)"
	}
	return v
}

func main() {
	// The heap is large arrays without pointers: collecting early costs little and keeps the peak down.
	debug.SetGCPercent(20)

	j := &invocation{finish: comm.Unconnected, options: job.Options{Header: report.Header, Footer: report.Footer}}
	root := &cobra.Command{
		Use: "mdsync", Short: "Molecular dynamics that copies between host and GPU only what is asked for",
		Version: version(), SilenceErrors: true, SilenceUsage: true,
	}
	root.SetFlagErrorFunc(explainFlag)
	root.AddCommand(
		j.recordCommand(), j.adviseCommand(), j.predictCommand(), j.runCommand(), j.compareCommand(),
		j.explainCommand(), j.checkCommand(), j.doctorCommand(), labCommand(), inputsCommand(), machinesCommand(),
	)
	root.InitDefaultCompletionCmd()
	completeFlags(root)
	addExamples(root)
	showSwitchesBare(root)
	understood := false
	root.PersistentPreRun = func(*cobra.Command, []string) { understood = true }

	err := fault.Try(func() { fault.Raise(root.Execute()) })
	if !understood {
		err = fault.Input(err)
	}
	j.finish(err, func(err error) {
		for line := range strings.Lines(strings.TrimSpace(err.Error()) + "\n") {
			if !strings.HasPrefix(line, "    ") { // such a line goes on with the one before, as a compiler's log does
				line = "mdsync: " + line
			}
			fmt.Fprint(os.Stderr, line)
		}
	})
	if j.jobStatus != nil {
		os.Exit(*j.jobStatus)
	}
	os.Exit(fault.ExitStatus(err))
}
