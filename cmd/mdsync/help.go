package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// bare hides the method for which pflag's help would put "[=true|false]" after a switch.
type bare struct{ pflag.Value }

func showSwitchesBare(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultVersionFlag()
	for _, command := range append([]*cobra.Command{root}, root.Commands()...) {
		command.InitDefaultHelpFlag()
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			if flag.Value.Type() == "bool" {
				flag.Value = bare{flag.Value}
			}
		})
	}
}
