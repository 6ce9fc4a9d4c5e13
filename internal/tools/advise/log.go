package advise

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/lammps"
	"github.com/mdsync/mdsync/internal/text/words"
)

func (s *source) ranks() int {
	ranks := s.options.Ranks
	if s.log.Runs != nil {
		ranks = cmp.Or(ranks, s.log.Runs[0].Ranks)
	}
	if s.ticket.Launch != nil {
		ranks = cmp.Or(ranks, s.ticket.Launch.Ranks)
	}
	return max(ranks, 1)
}

// ranWithoutGPU goes by the log's first lines, which a file that the script opens does not have.
func (s *source) ranWithoutGPU() bool {
	return s.log.Release != "" && s.log.GPUs == 0 && s.log.Echo != nil
}

// gpuAware goes by the flag, the log and the machine, in that order.
func (s *survey) gpuAware() bool {
	if s.options.GPUAware == "on" || s.options.GPUAware == "off" {
		return s.options.GPUAware == "on"
	}
	if !s.log.Unaware && s.machine.Network.GPUAware {
		s.Assume("MPI is GPU-aware: --gpu-aware off shows what it costs if not")
		return true
	}
	return false
}

// pairUp gives each of a script's runs the log's next, or all of its parts. It counts those whose steps differ.
func pairUp(runs []*shape, logged []lammps.LoggedRun) (paired []lammps.LoggedRun, misfits, left int) {
	for _, run := range runs {
		if len(logged) == 0 {
			break
		}
		whole := logged[0]
		for logged = logged[1:]; run.inParts && whole.Steps < run.steps && len(logged) > 0; logged = logged[1:] {
			whole = whole.Plus(logged[0])
		}
		if run.steps >= 0 && run.steps != whole.Steps {
			misfits++
		}
		paired = append(paired, whole)
	}
	return paired, misfits, len(logged)
}

// matchLog finds the pass that the log is of. If the script opens logs, it may start at a later run.
func (s *survey) matchLog() {
	const mostSkipped = 100
	var runs []*shape
	var paired []lammps.LoggedRun
	least := math.MaxInt
	for _, pass := range s.passes {
		for first := 0; first == 0 || s.logs != nil && first < min(len(pass.runs), mostSkipped); first++ {
			if own, misfits, left := pairUp(pass.runs[first:], s.log.Runs); misfits+left < least {
				runs, paired, least, s.unmatched = pass.runs[first:], own, misfits+left, left
			}
		}
	}
	for k, logged := range paired {
		run := runs[k]
		if run.steps >= 0 && run.steps != logged.Steps {
			s.Assume(fmt.Sprintf("%v: the log's run %d is this one, though it has %d steps", run.Place, k+1,
				logged.Steps))
		}
		s.noteMisfit(run, logged)
		run.logged, run.steps = &paired[k], logged.Steps
		run.atoms = cmp.Or(s.options.Atoms, logged.Atoms, run.atoms)
		run.rebuilds = cmp.Or(logged.Rebuilds(), run.rebuilds)
		run.key = fmt.Sprint(run.key, run.steps, run.rebuilds)
	}
}

// noteMisfit keeps the first count that the script cannot have given. A trial may be shorter, and so may a halted run.
func (s *survey) noteMisfit(run *shape, logged lammps.LoggedRun) {
	switch counted := run.countedAtoms; {
	case s.misfit != "" || logged.Atoms == 0: // a recording with no log has only rough counts
	case run.steps >= 0 && logged.Steps > run.steps:
		s.misfit = fmt.Sprintf("it has a run of %d steps, where %v has %d", logged.Steps, run.Place, run.steps)
	case counted > 0 && max(counted, logged.Atoms) > 2*min(counted, logged.Atoms):
		s.misfit = fmt.Sprintf("it has %d atoms, and the script makes about %d", logged.Atoms, counted)
	}
}

var (
	indexVariable = regexp.MustCompile(`(?m)^\s*variable\s+\S+\s+index\s`)
	changesEcho   = regexp.MustCompile(`(?m)^\s*(echo|log)\s`)
)

// styleOf returns what a command says that no variable is likely to change, or "".
func styleOf(words []string) string {
	switch words[0] {
	case "units", "atom_style", "pair_style", "bond_style", "kspace_style":
		return words[0] + " " + accelerator.ReplaceAllString(wordOf(words, 1), "")
	case "fix":
		return "fix " + accelerator.ReplaceAllString(wordOf(words, 3), "")
	}
	return ""
}

// checkLog refuses the log of another script.
func (s *survey) checkLog() {
	if s.ticket.Log == "" || s.options.Job != nil || len(s.Gaps) > 0 || s.cut {
		return
	}
	if len(s.passes) > 1 || slices.ContainsFunc(s.shapes, func(run *shape) bool { return run.partSteps > 0 }) {
		s.misfit = "" // the runs depend on results, or have others within them
	} else if s.unmatched > 0 {
		s.misfit = cmp.Or(s.misfit, fmt.Sprintf("it has %s than the script", words.Count(s.unmatched, "more run")))
	}
	if s.misfit != "" && s.commandLine == nil && s.mentions(indexVariable) {
		s.Assume(fmt.Sprintf("%s is of this script with other values of its variables, since %s: --var gives them",
			s.ticket.Log, s.misfit))
		s.misfit = ""
	}
	if why := cmp.Or(s.otherStyle(), s.misfit); why != "" {
		fault.Raisef("%s is not a log of %s: %s", s.ticket.Log, s.path, why)
	}
}

// otherStyle names a style that only one of the script and the log's echo has.
func (s *survey) otherStyle() string {
	echoed := map[string]bool{}
	for _, command := range s.log.Echo {
		style := styleOf(strings.Fields(command.Text))
		if style != "" && !s.styles[style] && !strings.Contains(style, "$") {
			return fmt.Sprintf("its line %d has %.60s, which the script does not reach. "+
				"If a variable chooses that, give --var", command.Line, style)
		}
		echoed[style] = true
	}
	whole := len(echoed) > 2 && s.log.Runs != nil && len(s.passes) == 1 && !s.mentions(changesEcho)
	for k := 0; whole && k < len(s.shapes[0].statements); k++ {
		if line := s.shapes[0].statements[k]; line.Line > 0 && !echoed[styleOf(line.Words)] &&
			styleOf(line.Words) != "" {
			return fmt.Sprintf("it does not echo the %s of %v", styleOf(line.Words), line.place())
		}
	}
	return ""
}
