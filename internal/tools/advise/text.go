package advise

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/words"
)

// Harmless is the bytes a slot and step under which copies are not worth a
// change: thermo every 20 steps stays below it.
const Harmless = 5

// group is the passes of one run command that copy alike.
type group struct {
	Run
	count int
}

func (a *Advice) grouped() (groups []group) {
	type key struct {
		Place
		Traffic
		styles string
	}
	at := map[key]int{}
	for _, run := range a.Runs {
		own := key{Place: run.Place, Traffic: run.Bytes}
		for _, cause := range run.Causes {
			own.styles += cause.Style
		}
		if k, seen := at[own]; seen {
			groups[k].count, groups[k].weight = groups[k].count+1, groups[k].weight+run.weight
		} else {
			at[own], groups = len(groups), append(groups, group{run, 1})
		}
	}
	return groups
}

// totals returns each line's bytes a slot over all runs, from the worst, and their sum.
// It also finds the most that any run's step copies.
func (a *Advice) totals() (lines []Cause, sum, busiest float64) {
	at := map[Place]int{}
	for _, g := range a.grouped() {
		sum += g.weight * g.Bytes.Both()
		if g.weight > 0 {
			busiest = max(busiest, g.Bytes.Both())
		}
		for _, cause := range g.Causes {
			if _, seen := at[cause.Place]; !seen {
				at[cause.Place], lines = len(lines), append(lines, Cause{Place: cause.Place, Style: cause.Style})
			}
			lines[at[cause.Place]].Bytes += g.weight * cause.Bytes
		}
	}
	slices.SortStableFunc(lines, func(a, b Cause) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return lines, sum, busiest
}

func (g group) heading() string {
	steps := words.Count(g.Steps, "step")
	if g.Steps == 0 && g.weight > 0 {
		steps = "an unknown length"
	}
	if g.count > 1 {
		steps += fmt.Sprintf(", executed %d times,", g.count)
	}
	return fmt.Sprintf("%v: a run of %s copies %s bytes down and %s up for each slot and step",
		g.Place, steps, words.Figure(g.Bytes.Down), words.Figure(g.Bytes.Up))
}

func (t *Time) String() string {
	text := fmt.Sprintf("modelled: the copies take %.3g ms a step for a rank's %d slots", 1e3*t.CopySeconds, t.Slots)
	switch {
	case t.Share > 1:
		text += fmt.Sprintf(", more than the %.3g ms in the log: its link is faster, or it ran with no GPU",
			1e3*t.StepSeconds)
	case t.StepSeconds > 0:
		text += fmt.Sprintf(", which explains %s of the %.3g ms in the log", words.Percent(t.Share), 1e3*t.StepSeconds)
	}
	return text
}

// notable leaves out the causes that are too small to act on.
func (g group) notable() []Cause {
	if g.Bytes.Both() < Harmless {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(g.Causes), func(c Cause) bool { return c.Bytes < 1 })
}

// paragraphs returns the findings and the gaps, but for what the verdict has said.
func (a *Advice) paragraphs() (paragraphs []string) {
	for _, finding := range a.Findings {
		text := finding.Text + " "
		if strings.HasSuffix(a.Verdict.Text, finding.Text) {
			text = ""
		}
		paragraphs = append(paragraphs, text+"Next: "+finding.Next)
	}
	for _, gap := range a.Gaps[:min(len(a.Gaps), fault.MaxListed)] {
		if !strings.Contains(a.Verdict.Text, gap) {
			paragraphs = append(paragraphs, "The copies may be more than is shown. "+gap+".")
		}
	}
	return paragraphs
}

// terms says where the figures come from, and defines their words.
func (a *Advice) terms() string {
	return fmt.Sprintf("This is a model of LAMMPS-Kokkos %s: nothing was run. A slot is one atom's place in a "+
		"rank's arrays. Down is from the GPU to the host, and up is back.", a.LAMMPS)
}

var effects = map[Effect]string{
	SameResults:  "The trajectory and the output stay the same",
	SameEnsemble: "It gives another trajectory of the same ensemble",
	LessOutput:   "The trajectory stays the same and is sampled less often, so --patch leaves it out",
}

// offer introduces the cause's rewrite, if it has one.
func (c Cause) offer(run Run) string {
	if c.Edits == nil {
		return ""
	}
	return fmt.Sprintf("%s cuts this run's copying by %s. %s (%s).",
		map[bool]string{false: "This edit", true: "Beside the other safe edits, this one"}[c.needsOthers],
		words.Percent(c.RewriteSaves/run.Bytes.Both()), effects[c.Effect], c.Effect)
}

// String gives each finding as a compiler would, and advises on a line only once.
func (a *Advice) String() string {
	var out strings.Builder
	linef := func(format string, args ...any) {
		out.WriteString(words.Printable(fmt.Sprintf(format, args...)) + "\n")
	}
	linef("%s", a.Verdict.Text)
	for k, refusal := range a.Refused[:min(len(a.Refused), fault.MaxListed)] {
		if k > 0 {
			linef("%v: it would also stop here: %s.", refusal.Place, refusal.Why)
		} else if !strings.Contains(a.Verdict.Text, refusal.Why) {
			linef("%v: on a GPU, LAMMPS-Kokkos %s would stop here: %s.", refusal.Place, a.LAMMPS, refusal.Why)
		}
	}
	for _, paragraph := range a.paragraphs() {
		linef("\n%s", paragraph)
	}
	groups, advised := slices.DeleteFunc(a.grouped(), func(g group) bool { return g.weight == 0 }), map[string]bool{}
	if len(groups) > 0 {
		linef("\n%s", a.terms())
	}
	for _, g := range groups[:min(len(groups), fault.MaxListed)] {
		linef("\n%s", g.heading())
		if g.Time != nil && g.Bytes.Both() > 0 {
			linef("  %v", g.Time)
		}
		for _, c := range g.notable() {
			hidden := ""
			if c.Alone < 0.9*c.Bytes {
				hidden = fmt.Sprintf(" (curing this line alone saves %.3g)", c.Alone)
			}
			linef("%v: %s: %s bytes%s", c.Place, c.Style, words.Figure(c.Bytes), hidden)
			if advised[c.Place.String()+c.Style] {
				continue
			}
			advised[c.Place.String()+c.Style] = true
			linef("  %s\n  %s", c.Why, c.Instead)
			if c.Edits != nil {
				linef("  %s", c.offer(g.Run))
			}
			for _, edit := range c.Edits {
				linef("    %v becomes:  %s", edit.Place,
					strings.NewReplacer("\n", "\n      ", "\t", " ").Replace(edit.New))
			}
		}
	}
	if more := len(groups) - fault.MaxListed; more > 0 {
		linef("\nand %d more runs, which --json lists", more)
	}
	if len(a.Assumed) > 0 {
		linef("\nThis assumes that:")
	}
	for _, assumption := range a.Assumed[:min(len(a.Assumed), fault.MaxListed)] {
		linef("  - %s", assumption)
	}
	return out.String()
}
