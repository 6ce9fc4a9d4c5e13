package report

import "github.com/mdsync/mdsync/internal/tools/page"

// terms defines the headings of every table, and the names of some rows.
var terms = page.Terms{
	"strategy":  "the rule for what is copied between host and GPU",
	"full":      "the strategy that copies every field for any output, as LAMMPS does",
	"selective": "the strategy that copies only the fields that are asked for",
	"reduce":    "the strategy that also adds up on the GPU, and copies only the sums",
	"async":     "the strategy that also goes on computing while those sums travel",
	"no output": "a run that prints and writes nothing, as the best that a strategy could do",

	"fom":        "the figure of merit: millions of atom-steps a second (Matom-steps/s)",
	"spread":     "half the range of the repeats' speeds",
	"efficiency": "the speed for each rank, against the same strategy's at the first count of ranks",
	"ranks":      "the processes that share the atoms, each with a GPU",
	"atoms":      "the atoms of all ranks",

	"wall":      "the whole time, which is comp + comm + sync + output",
	"comp":      "computing, or waiting for the GPU to compute",
	"comm":      "messages between ranks, and waiting for them: p2p + coll + barrier",
	"p2p":       "exchanging atoms with the neighbouring ranks",
	"send":      "the part of p2p spent on starting messages",
	"coll":      "operations in which all ranks take part",
	"allreduce": "the part of coll spent on sums over the ranks, with the wait for the last of them",
	"barrier":   "waiting for the other ranks before such an operation",
	"sync":      "blocked on copies between host and GPU, for output and fixes",
	"output":    "gathering, formatting and writing",

	"bytes":             "copied from the GPUs for output, by all ranks",
	"fix down":          "bytes copied from the GPUs for fixes and computes",
	"fix up":            "bytes copied back to the GPUs for them",
	"sync in full":      "the share of the time under full that copies cost, with the waiting that they cause",
	"copies, ms a step": "the milliseconds of each step that a rank is blocked on copies",
	"saved":             "the share of that time that the change saves",
	"gain":              "the speed with the change, over the speed without it",

	userRemedies:   "a change that a LAMMPS user can make",
	sourceRemedies: "a change that only LAMMPS's developers can make",

	"Seconds":      "the part of the time",
	"min":          "the least that any rank spent on it",
	"mean":         "the mean over the ranks",
	"max":          "the most that any rank spent on it",
	"% wall":       "the mean, as a share of the whole time",
	"slowest rank": "the rank that spent the most",
}
