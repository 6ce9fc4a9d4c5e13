package main

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/job"
)

// completeFlags tells a shell the values of the flags that have only a few.
func completeFlags(root *cobra.Command) {
	only := func(choices ...string) cobra.CompletionFunc {
		return cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
	}
	completions := map[string]cobra.CompletionFunc{
		"sync": only(job.StrategyNames()...), "forget": only(strings.Fields(atom.Observable.String())...),
		"machine": fileOrBundled(config.MachineNames()),
	}
	for flag, choices := range job.Choices {
		completions[flag] = only(choices...)
	}
	for _, command := range root.Commands() {
		for flag, complete := range completions {
			if command.Flags().Lookup(flag) != nil {
				fault.Raise(command.RegisterFlagCompletionFunc(flag, complete))
			}
		}
	}
}

// fileOrBundled offers bundled names only where no file matches, since a shell that is given any lists no files.
func fileOrBundled(names []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if files, _ := filepath.Glob(typed + "*"); files != nil { // a bad pattern matches nothing
			return nil, cobra.ShellCompDirectiveDefault
		}
		other := func(name string) bool { return !strings.HasPrefix(name, typed) }
		return slices.DeleteFunc(slices.Clone(names), other), cobra.ShellCompDirectiveDefault
	}
}
