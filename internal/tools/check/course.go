package check

import (
	"fmt"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/fault"
)

// course is what a file says of its job besides the rows. It is complete once those have been read.
type course struct {
	hasText   bool
	hasHeader bool   // it starts as LAMMPS's or our log does
	announces bool   // it has a line about memory before a table, as those logs do
	inRun     bool   // it stops inside a table
	ended     bool   // it has a job's last lines
	left      bool   // its last command moved to another log, or quit
	failure   string // the error after its last run

	loops        []loop
	printedLines int // that start with a number, between the rows
	digits       digits
}

// loop is one run, or for a summary all of them.
type loop struct {
	seconds      float64
	steps, atoms int64
}

// follow looks at each line of a log.
func (c *course) follow(words []string, line int) {
	c.left = words[0] == "log" || words[0] == "quit"
	switch {
	case len(words) > 1 && (words[0] == "LAMMPS" && words[1][0] == '(' ||
		words[0] == "mdsync" && strings.HasSuffix(words[1], ":")):
		c.hasHeader, c.ended = true, false
	case words[0] == "ERROR:" || starts(words, "ERROR", "on", "proc"):
		c.failure = fmt.Sprintf("at line %d: %.200s", line, strings.Join(words, " "))
	case starts(words, "Total", "wall", "time:"), starts(words, "Figure", "of", "merit:"):
		c.ended = true
	case starts(words, "Loop", "time"):
		c.failure, c.ended = "", false
		var run loop
		_, err := fmt.Sscanf(strings.Join(words, " "), "Loop time of %g on %d procs for %d steps with %d atoms",
			&run.seconds, new(int), &run.steps, &run.atoms)
		if err == nil && atom.Finite(run.seconds) {
			c.loops = append(c.loops, run)
		}
	}
}

func (c *course) isLog() bool { return c.hasHeader || c.announces }

func (c *course) lacksEnd() bool { return c.isLog() && !c.ended && !c.left }

// runs returns those that can be held against another record's.
func (r record) runs(other record) []loop {
	if r.Summary == nil {
		return r.loops
	}
	atoms := r.Atoms
	// A log knows only the atoms of the last run, which are the ranks'. A script may delete some after it.
	if other.Summary == nil && len(r.PerRank) > 0 {
		atoms = 0
		for _, rank := range r.PerRank {
			atoms += int64(rank.Atoms)
		}
	}
	return []loop{{r.Seconds.Wall, r.TimedSteps, atoms}}
}

// endings fails a job that did not come to its end, whatever its rows say.
func endings(a, b record) (findings []Finding) {
	const lastLines = `the lines that end a job ("Total wall time" in LAMMPS's)`
	for k, r := range []record{a, b} {
		side := []string{"REF", "NEW"}[k]
		switch {
		case r.failure != "":
			findings = append(findings, failed("end", "%s ends in an error %s", side, r.failure))
		case r.Summary != nil && r.Interrupted:
			findings = append(findings, failed("end", "%s is cut short: a signal ended its run", side))
		case r.inRun && r.isLog():
			findings = append(findings, failed("end", "%s is cut short: it stops in the middle of a run", side))
		case k == 1 && b.lacksEnd() && !a.lacksEnd() && (b.hasHeader || a.ended):
			findings = append(findings, failed("end", "NEW is cut short: it lacks %s", lastLines))
		case r.lacksEnd() && r.hasHeader:
			findings = append(findings, undecided("end", "%s lacks %s, so it may be cut short", side, lastLines))
		}
	}
	return findings
}

// sameAtoms compares run by run, or else the last runs. In lj units the rows alone can hide a system's size.
func sameAtoms(a, b []loop) []Finding {
	if len(a) == 0 || len(b) == 0 {
		return nil
	}
	if len(a) != len(b) {
		a, b = a[len(a)-1:], b[len(b)-1:]
	}
	for k := range a {
		if a[k].atoms == b[k].atoms {
			continue
		}
		run := "the last run"
		if k < len(a)-1 {
			run = fmt.Sprint("run ", k+1)
		}
		return []Finding{failed("atoms", "%s has %d atoms in REF and %d in NEW", run, a[k].atoms, b[k].atoms)}
	}
	return []Finding{passed("atoms", "both end with %d atoms", a[len(a)-1].atoms)}
}

// slowdown holds the loop time of a step, over all runs, to a multiple of the reference's.
func slowdown(a, b record, limit float64) Finding {
	var totals [2]loop
	for k, r := range []record{a, b} {
		if r.runs(r) == nil && !anyFailed(endings(a, b)) {
			fault.Raisef(`%s: --slowdown needs a summary, or a log with a line "Loop time of …"`, r.file)
		}
		for _, run := range r.runs(r) {
			totals[k].seconds += run.seconds
			totals[k].steps += run.steps
		}
		if totals[k].seconds <= 0 || totals[k].steps <= 0 {
			return undecided("speed", "no step was timed in %s", r.file)
		}
	}
	if a.modelled() != b.modelled() {
		return undecided("speed", "only one of the two has times from a link model")
	}
	return slowdownOf(totals[0], totals[1], limit, map[bool]string{true: ", in modelled time"}[a.modelled()])
}

func slowdownOf(was, is loop, limit float64, note string) Finding {
	factor := is.seconds / float64(is.steps) / (was.seconds / float64(was.steps))
	figures := fmt.Sprintf("a step takes %.3g times as long in NEW (%.4g s for %d steps) as in REF (%.4g s for %d)",
		factor, is.seconds, is.steps, was.seconds, was.steps) + note
	if factor > limit {
		return failed("speed", "it is slower than --slowdown %g allows: %s", limit, figures)
	}
	return passed("speed", "%s, which --slowdown %g allows", figures, limit)
}
