package lab

import (
	"context"
	"strings"

	"github.com/mdsync/mdsync/examples"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/job"
	"github.com/mdsync/mdsync/internal/tools/advise"
	"github.com/mdsync/mdsync/internal/tools/page"
)

const mostScriptBytes, mostLogBytes = 256 << 10, 2 << 20

var scriptView = view{
	Name: "script", Title: "Bring a script",
	Introduction: []string{
		"Paste a LAMMPS input script, and its log if you have one. The lab says which lines make LAMMPS-Kokkos copy " +
			"atoms between host and GPU, and offers the edits that are safe. It runs nothing, and opens no file.",
	},
	Terms: [][2]string{
		{"Safe edit", "one that keeps the results, or gives another trajectory of the same ensemble."},
		{"Patch", "the edits in the form that the program patch applies."},
	},
	controls: []control{
		textOf("script", "Script", mostScriptBytes).startingAt(exampleScript()),
		textOf("log", "Log (optional)", mostLogBytes),
		{Kind: field, Name: "atoms", Label: "Atoms (optional)", check: emptyOr(whole(1, job.MaxPredictedAtoms))},
		{Kind: field, Name: "ranks", Label: "Ranks (optional)", check: emptyOr(whole(1, job.MaxPredictedRanks))},
		oneOf("machine", "Machine", machines()...).startingAt(config.DefaultMachine),
	},
	show: showScript,
}

func exampleScript() string {
	text, _ := examples.Text("water")
	return text
}

func showScript(ctx context.Context, s settings) result {
	if strings.TrimSpace(s["script"]+s["log"]) == "" {
		fault.Raisef("paste a script, a log, or both")
	}
	options := advise.Options{Machine: s["machine"], GPUAware: "auto"}
	if s["atoms"] != "" {
		options.Atoms = s.count("atoms")
	}
	if s["ranks"] != "" {
		options.Ranks = int(s.count("ranks"))
	}
	advice := fault.Must(advise.Pasted(ctx, s["script"], s["log"], options))
	var b page.Body
	b.Verdict(advice.Verdict.Text, advice.Action("Make the safe edits of the patch below."))
	advice.AddCostlyLines(&b)
	if patch := fault.Must(advice.Patch()); patch != nil {
		b.Heading("The safe patch")
		b.Code(string(patch))
		b.Muted("Save it as safe.patch, and apply it with: patch YOUR-SCRIPT safe.patch")
	}
	advice.AddFindings(&b)
	advice.AddScripts(&b)
	return result{Above: b.HTML()}
}
