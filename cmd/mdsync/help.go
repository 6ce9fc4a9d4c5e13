package main

import (
	"strings"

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

// helpExamples has, for each command, pairs of a sentence and the lines to type. A test runs them in an empty folder.
var helpExamples = map[string][][2]string{
	"mdsync": {
		{"See the stall and its cure, in a browser.", "mdsync lab"},
		{"See them as text, predicted for eight GPUs.", "mdsync predict grace"},
		{"Find the line of a LAMMPS script that makes it copy the atoms.", "mdsync advise water"},
	},
	"record": {
		{
			"Measure a job on four GPUs, and write a report.",
			"mdsync record --html job.html -- mpirun -np 4 lmp -k on g 4 -sf kk -in in.lmp",
		},
		{"Print the line that makes a batch job record itself.", "mdsync record --env"},
	},
	"advise": {
		{"Try it on a bundled script.", "mdsync advise water"},
		{
			"Write the safe edits of a script as a patch.",
			"mdsync inputs water > water.lmp\nmdsync advise water.lmp --atoms 1e6 --ranks 4 --patch safe.patch",
		},
		{"Take the settings from the job's own command.", "mdsync advise -- lmp -k on g 1 -sf kk -in water.lmp"},
	},
	"predict": {
		{"Predict a stall on eight GPUs, of which two have a slow host.", "mdsync predict grace --html grace.html"},
		{"Price the cures for a LAMMPS script.", "mdsync predict water --machine a100 --ranks 8 --atoms 3e6"},
		{"See how a case scales.", "mdsync predict lj --atoms 1e6 --sweep ranks=1,8,64"},
	},
	"run": {
		{"Run the standard Lennard-Jones case.", "mdsync run lj"},
		{"Change a key, and keep a summary.", "mdsync run lj --set run.steps=20 --json summary.json"},
		{"Run a LAMMPS script on two ranks, and copy what LAMMPS would.", "mdsync run csvr --ranks 2 --sync full"},
	},
	"compare": {
		{"Run a stall under each strategy, once.", "mdsync compare stall --repeats 1"},
		{"Repeat that for two thermo intervals.", "mdsync compare stall --repeats 1 --sweep thermo.every=2,20"},
	},
	"explain": {
		{"See what LAMMPS copies for a line of thermo.", "mdsync explain stall --ranks 1 --sync full --steps 3"},
		{"See the little that is needed.", "mdsync explain stall --ranks 1 --sync reduce --steps 3"},
	},
	"check": {{
		"Fail if a run's results have changed, or if it copies more than before.",
		"mdsync run lj --json reference.json\nmdsync run lj --json new.json\n" +
			"mdsync check reference.json new.json --tol 1e-6 --traffic",
	}},
	"doctor": {
		{"Check this machine.", "mdsync doctor"},
		{"Also see how evenly two ranks share an input's atoms.", "mdsync doctor lj --ranks 2"},
	},
	"lab": {
		{"Open the lab in a browser.", "mdsync lab"},
		{"Open a view that was handed out.", `mdsync lab "tracker?forget=v&sync=selective"`},
		{"On a login node, after ssh -L 8123:127.0.0.1:8123 NODE.", "mdsync lab --port 8123 --no-browser"},
	},
	"inputs": {
		{"List them.", "mdsync inputs"},
		{"Start an input of your own.", "mdsync inputs lj > mine.toml"},
	},
	"machines": {
		{"List them.", "mdsync machines"},
		{"Start the description of your own.", "mdsync machines a100 > mine.toml"},
	},
	"completion": {
		{"Write the script for bash. Load it with: source mdsync.bash", "mdsync completion bash > mdsync.bash"},
	},
}

func addExamples(root *cobra.Command) {
	for _, command := range append([]*cobra.Command{root}, root.Commands()...) {
		var paragraphs []string
		for _, example := range helpExamples[command.Name()] {
			paragraphs = append(paragraphs, "  # "+example[0]+"\n  "+strings.ReplaceAll(example[1], "\n", "\n  "))
		}
		command.Example = strings.Join(paragraphs, "\n\n")
	}
}
