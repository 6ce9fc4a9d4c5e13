// Package predict gives compare's results for a machine that is only described.
package predict

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/inputs"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/lammps"
	"github.com/mdsync/mdsync/internal/job"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/internal/text/words"
	"github.com/mdsync/mdsync/internal/tools/advise"
	"github.com/mdsync/mdsync/internal/tools/recording"
)

// Request is what to predict. Empty values are left to the log, the input and the defaults, in that order.
type Request struct {
	Input          string
	Set, Variables []string
	Machine        string
	Logs           []string // the first gives the counts, and all give the costs
	Ranks          int
	Atoms          int64
	Options        job.Options

	Sweep string
	Weak  bool // atoms grow with the swept ranks
	// Reads is told of the files that the input itself does not guard, once it is known to be good.
	Reads func(paths []string) error

	log       string               // the one that the counts are taken from
	recording *recording.Recording // in place of a log
	job       *recording.Job       // if the input is the recording's script
}

// Case is a checked scenario under the first strategy, and what it rests on.
type Case struct {
	job.Scenario
	assumed, files []string
	noSpeed        string // why, if there is no ground for the forces' cost
	// extremes are the slowest and the fastest machine that one log allows.
	extremes [2]*costs
}

func (c *Case) assume(format string, args ...any) {
	c.assumed = append(c.assumed, fmt.Sprintf(format, args...))
}

// typicalRebuilds is the steps after which a check finds an atom too far, unless a log says.
const typicalRebuilds = 10

// longest returns the log's longest run, or none.
func longest(log lammps.Log) lammps.LoggedRun {
	return slices.MaxFunc(append(log.Runs, lammps.LoggedRun{Builds: -1}), func(a, b lammps.LoggedRun) int {
		return cmp.Compare(a.Seconds, b.Seconds)
	})
}

// Prepare reads the input and the machine. A script that cannot run here takes part through a stand-in.
func (q Request) Prepare(ctx context.Context, log lammps.Log) (c *Case) {
	q.Ranks, q.Atoms = cmp.Or(q.Ranks, longest(log).Ranks), cmp.Or(q.Atoms, longest(log).Atoms)
	q.Options.Strategy = gpu.Strategies()[0]
	if log.Unaware && cmp.Or(q.Options.GPUAware, "auto") == "auto" {
		q.Options.GPUAware = "off"
	}
	_, bundled := inputs.Text(q.Input)
	isScript := !bundled && !strings.HasSuffix(strings.ToLower(q.Input), ".toml")
	program, err := job.Load(q.Input, q.Set, q.variables())
	if err == nil {
		c = q.newCase(program, log)
		c.AsLAMMPS = isScript
		outputs := c.Options.Outputs
		c.Options.Outputs = nil // a clash with one of those is no reason for a stand-in
		err = fault.Try(func() { c.Prepare(ctx) })
		c.Options.Outputs = outputs
	}
	if err != nil && (program == nil || !isScript) {
		fault.Raise(err)
	}
	var standIn *advise.StandIn
	if isScript {
		standIn = fault.Must(advise.NewStandIn(q.Input, program.Resolved, q.Set, advise.Options{
			Variables: q.Variables, Ranks: q.Ranks, Atoms: q.Atoms, Log: q.log, Job: q.job,
			GPUAware: q.Options.GPUAware,
			Machine:  q.Machine,
		}))
	}
	if err != nil || isScript && standIn.Needed {
		reason := "LAMMPS copies whole arrays for its messages or its set-up"
		if err != nil {
			reason, _, _ = strings.Cut(err.Error(), "\n")
			reason, _, _ = strings.Cut(reason, " (only ")
		}
		c = q.newCase(standIn.Program, log)
		c.assume("mdsync cannot run the script as LAMMPS would (%s), so its lines copy what advise says under full, "+
			"and what is typical for their hooks under selective", reason)
		c.assume("its atoms fill a cube")
		c.Pair, c.PairFactor = standIn.Pair, standIn.PairFactor
		switch {
		case q.log != "":
			c.assume("its forces scale with the atoms on a GPU as those of pair.%s do", c.Pair)
		case standIn.Groundless != "":
			c.noSpeed = fmt.Sprintf("mdsync has no figure for the cost of %s, so no speed is given. "+
				"A log of the job, with --log, gives one.", standIn.Groundless)
		default:
			c.assume("its pair style costs what pair.%s does, and bonds cost nothing more", c.Pair)
		}
		c.assumed = append(c.assumed, standIn.Assumed...)
		c.files = append(c.files, standIn.Inputs...)
	}
	c.Prepare(ctx)
	if factor := c.SNAPFactor(); factor > 0 && c.noSpeed == "" && q.log == "" {
		c.assume("SNAP's cost grows as the fifth power of twojmax + 1, which is fitted to LAMMPS on a CPU. "+
			"Here that is %.3g times the machine's, which is for twojmax 8 and 26 neighbours", factor)
	}
	_, share, checked := c.Outline()
	if checked && q.log == "" && c.Pair == "" {
		c.assume("the neighbour lists are built again every %d steps: --log gives the real rate",
			typicalRebuilds)
	}
	if share < 1 {
		c.assume("about %.2g%% of each long run stands for the whole: the times and bytes are for that part alone",
			100*share)
	}
	return c
}

func (q Request) newCase(program *config.Program, log lammps.Log) *Case {
	hardware := cmp.Or(program.Hardware, &config.Hardware{})
	machine := config.LoadMachine(cmp.Or(q.Machine, besideInput(q.Input, hardware.Name), config.DefaultMachine))
	machine.GPUsPerNode = cmp.Or(hardware.GPUsPerNode, machine.GPUsPerNode)
	machine.Slow = *cmp.Or(hardware.Slow, &machine.Slow)
	files, measured := append([]string{machine.Name}, q.Logs...), []string(nil)
	if q.recording != nil {
		files, measured = append(files, q.recording.Files()...), takeLink(machine, q.recording)
	}
	c := &Case{files: files, Scenario: job.Scenario{
		Program: program, Options: q.Options, Machine: *machine, Ranks: cmp.Or(q.Ranks, program.Ranks, 1),
		Atoms: q.Atoms, Scale: 1, Rebuilds: cmp.Or(longest(log).Rebuilds(), typicalRebuilds),
	}}
	if c.Ranks > job.MaxPredictedRanks {
		fault.Raisef("%d ranks exceed the limit of %d", c.Ranks, job.MaxPredictedRanks)
	}
	c.assume("each operation costs what the machine %s says (%s), with %s a node",
		machine.Name, machine.Description, words.Count(machine.GPUsPerNode, "GPU"))
	c.assumed = append(c.assumed, measured...)
	c.assume("the atoms are spread evenly over the ranks, and nothing else disturbs them")
	if machine.Slow.OneIn > 0 {
		c.assume("one host in %d copies for output and fixes at %.3g GB/s", machine.Slow.OneIn, machine.Slow.Bandwidth)
	}
	if hardware.Assumed != "" {
		c.assume("%s", hardware.Assumed)
	}
	return c
}

func besideInput(input, machine string) string {
	if machine == "" || slices.Contains(config.MachineNames(), machine) {
		return machine
	}
	return textfile.Beside(input, machine)
}
