package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/tools/page"
)

// HTML writes the page of a run, a comparison or a prediction.
func HTML(out io.Writer, runs []*summary.Summary) error {
	first, groups := runs[0], cases(runs)
	return page.Write(out, "mdsync: "+first.Input.Name, func(b *page.Body) {
		b.Warning(WrongNote(first))
		worst := slices.MaxFunc(groups, func(a, b []*summary.Summary) int {
			return cmp.Compare(syncShare(a[0]), syncShare(b[0]))
		})
		finding, action := Headline(worst)
		if len(groups) > 1 { // noise may have chosen it, so it is not called the worst
			finding = fmt.Sprintf("This is for %s. %s", sweepOf(worst[0]), finding)
		}
		b.Verdict(finding, action)
		b.Note(ModelNote(first))
		b.Muted(fmt.Sprintf("%s, version %s", site(first), first.Version))
		if scales(first) {
			b.Paragraphs(scalingVerdict(groups)...)
			b.Figures(scalingPlots(groups)...)
			b.Table("Scaling, in Matom-steps/s", scalingTable(groups), terms)
			groups = groups[len(groups)-1:]
		} else if len(groups) > 1 && !noSpeed(first) {
			b.Figures(sweepPlot(groups))
		}
		for _, group := range groups {
			addCase(b, group)
		}
		b.Figures(energyPlot(first))
		b.List("This prediction assumes that", assumptions(runs))
	})
}

func addCase(b *page.Body, runs []*summary.Summary) {
	first := runs[0]
	if sweep := sweepOf(first); sweep != "" {
		b.Heading(sweep)
	}
	b.Muted(size(first))
	if first.Comparison == nil {
		b.Figures(Timeline(runs, Window{}), bytesBars(runs), fixBars(runs))
		b.Table("Times, in seconds", secondsTable(first), terms)
		return
	}
	b.Paragraphs(append(counts(runs), verdict(runs)...)...)
	if !noSpeed(first) {
		b.Figures(Timeline(runs, Window{}), SpeedBars(runs))
	}
	b.Figures(bytesBars(runs), fixBars(runs))
	AddRemedies(b, first)
	b.Table("Times in seconds, as the mean over the ranks", table(runs), terms)
}

// AddRemedies adds a prediction's two tables of them: a user's, and those for LAMMPS's developers.
func AddRemedies(b *page.Body, base *summary.Summary) {
	if base.Comparison.Remedies != nil {
		b.Table("Remedies", remedies(base, false), terms)
		b.Table("", remedies(base, true), terms)
	}
}
