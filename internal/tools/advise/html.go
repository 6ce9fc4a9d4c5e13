package advise

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/mdsync/mdsync/internal/text/words"
	"github.com/mdsync/mdsync/internal/tools/figure"
	"github.com/mdsync/mdsync/internal/tools/page"
)

// HTML writes one page that needs no network: the script, with its lines coloured by cost.
func (a *Advice) HTML(out io.Writer) error {
	return page.Write(out, "mdsync advise: "+a.name, func(b *page.Body) {
		b.Verdict(a.Verdict.Text, a.Action("Write the safe edits with --patch, and apply them."))
		a.AddFindings(b)
		a.AddScripts(b)
	})
}

// Action says what to do first. toPatch is how the reader gets the safe edits.
func (a *Advice) Action(toPatch string) string {
	switch kind := a.Verdict.Kind; {
	case kind == "unknown" && len(a.Refused) > 0:
		return "Change or remove that line. If the job needs it, it cannot run with Kokkos on a GPU."
	case kind == "unknown" && len(a.Gaps) > 0:
		return "Supply what is missing, or give the job's log, which repeats the commands that really ran."
	case kind == "copies":
		if a.patch != nil {
			return toPatch + " " + a.patchGain
		}
		if cause := a.costliest(); cause != nil && a.Findings == nil {
			return cause.Instead
		}
	case kind == "none":
		return "Leave the script as it is. If the job is slow all the same, measure it with mdsync record."
	}
	if len(a.Findings) > 0 {
		return a.Findings[0].Next
	}
	return "Measure the job with mdsync record, which needs no model of the script."
}

// costliest returns the cause on the line that copies most, or nil.
func (a *Advice) costliest() *Cause {
	lines, _, _ := a.totals()
	for _, g := range a.grouped() {
		for _, c := range g.notable() {
			if c.Place == lines[0].Place {
				return &c
			}
		}
	}
	return nil
}

// AddFindings adds what follows the verdict.
func (a *Advice) AddFindings(b *page.Body) {
	b.Note(a.terms())
	b.Paragraphs(a.paragraphs()...)
	b.Figures(a.lineBars())
}

// lineBars returns nil unless the copies are worth a change.
func (a *Advice) lineBars() *figure.Figure {
	const mostLines, leastShare = 8, 0.001
	lines, sum, busiest := a.totals()
	if busiest < Harmless || lines == nil {
		return nil
	}
	var bars []figure.Bar
	for _, line := range lines[:min(len(lines), mostLines)] {
		if line.Bytes < leastShare*sum {
			break
		}
		bar := figure.Bar{
			Caption: fmt.Sprintf("%s: %s", line.Style, words.Percent(line.Bytes/sum)),
			Parts:   []figure.Part{{Fill: figure.Copy, Value: line.Bytes}},
		}
		if line.Line > 0 {
			bar.Label = fmt.Sprint("line ", line.Line)
		}
		if line.File != a.name {
			bar.Caption += ", in " + line.File
		}
		bars = append(bars, bar)
	}
	f := &figure.Figure{Name: "lines", Title: "Each line's share of the copies"}
	f.Bars(bars)
	return f
}

// AddCostlyLines adds just the coloured lines of the main script, if it has any.
func (a *Advice) AddCostlyLines(b *page.Body) {
	var costly []page.Line
	for _, line := range a.marks().lines(a.scripts[0]) {
		if line.Shade > 0 {
			costly = append(costly, page.Line{Number: line.Number, Text: line.Text, Shade: line.Shade})
		}
	}
	if costly != nil {
		b.Listing("The lines to look at", costly)
	}
}

// AddScripts adds the whole scripts with their notes, and the assumptions.
func (a *Advice) AddScripts(b *page.Body) {
	a.marks().List(b, a.scripts)
	b.Muted("A line that copies is in bold. The deeper its colour, the more it copies.")
	b.List("This assumes that", a.Assumed)
}

func (a *Advice) marks() Marks {
	const saturated = 150 // bytes: an every-step host fix
	marks := Marks{}
	for _, g := range a.grouped() {
		for _, c := range g.notable() {
			if shade := math.Sqrt(min(c.Bytes/saturated, 1)); shade > marks[c.Place].Shade {
				marks[c.Place] = page.Line{
					Shade: shade,
					Notes: []string{fmt.Sprintf("%.3g bytes a slot and step. %s", c.Bytes, c.Why), c.Instead,
						c.offer(g.Run)},
					Rewrite: c.Rewrite,
				}
			}
		}
	}
	for _, g := range a.grouped() {
		marks.Note(g.Place, 0, strings.TrimPrefix(g.heading(), g.Place.String()+": "))
		if g.Time != nil {
			marks.Note(g.Place, 0, g.Time.String())
		}
	}
	for _, refusal := range a.Refused {
		marks.Note(refusal.Place, 1, "LAMMPS-Kokkos stops here: "+refusal.Why)
	}
	return marks
}
