package diagnose

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/mdsync/mdsync/internal/text/words"
	"github.com/mdsync/mdsync/internal/tools/advise"
	"github.com/mdsync/mdsync/internal/tools/figure"
	"github.com/mdsync/mdsync/internal/tools/page"
)

var terms = page.Terms{
	"rank":        "the MPI process",
	"host":        "the node that it ran on",
	"down GB/s":   "the speed of its large copies from the GPU to the host",
	"up GB/s":     "the same, from the host to the GPU",
	"copying":     "its time in copies, within the loop",
	"kernel wait": "its time waiting for the GPU to finish computing",
	"CPUs":        "those that it was allowed to run on",
	"memory node": "the NUMA node that held the host's copy of the atoms",
	"link":        "whether it copies far more slowly than other ranks",

	"hook":                      "the point of the time step at which LAMMPS copied",
	"direction":                 "down is from the GPU to the host, and up is back",
	"bytes":                     "copied by this rank",
	"time":                      "that those copies took",
	"share":                     "of the run's time",
	"arrays, with their shares": "LAMMPS's names for what was copied, each with its share of the run's time",
}

// HTML writes one page: the ranks side by side, the runs, and the script coloured by measured seconds.
func (d *Diagnosis) HTML(out io.Writer) error {
	const mostRanks, mostBars = 128, 16
	return page.Write(out, "mdsync record: "+d.recording.Folder, func(b *page.Body) {
		b.Verdict(d.Verdict.Text, d.action())
		b.Note("These times were measured inside LAMMPS.")
		for _, finding := range d.Findings {
			b.Paragraphs(finding.Text)
			b.Code(finding.Binding)
		}
		places := d.shownRanks(mostRanks)
		b.Figures(d.rankBars(d.shownRanks(mostBars)))
		b.Table("The ranks", d.rankTable(places), terms)
		b.Muted(d.rankCaption(len(places)))

		b.Heading("The runs")
		marks := d.marks()
		for _, run := range d.byLine() {
			marks.Note(run.Place, 0, run.heading())
			b.Paragraphs(strings.Join(append([]string{run.heading()}, run.remarks()...), " "))
			if run.matters() {
				b.Table("", run.copyTable(), terms)
			}
		}
		marks.List(b, d.scripts)
		b.Muted("A line that copies is in bold. The deeper its colour, the longer its copies took.")
		b.List("In naming the lines, this assumes that", d.Assumed)
	})
}

func (d *Diagnosis) action() string {
	all := sum(d.Runs...)
	switch causes := all.notableCauses(); {
	case d.Verdict.Kind == "slow-link":
		return "Bind the slow ranks to the cores and the memory nearest to their GPUs, and record again. " +
			"If they are still slow, have those hosts checked."
	case d.Verdict.Kind == "copies" && len(causes) > 0:
		return causes[0].subject() + " comes first. " + causes[0].Instead
	case d.Verdict.Kind == "copies":
		return "See below at which point of the step the copies are made."
	case d.Verdict.Kind == "unknown":
		return "Give the job's script and its log to mdsync advise, which goes by the log's own timing breakdown."
	}
	return "Leave the copies alone. To see where the rest of the time goes, give the job's log to mdsync advise."
}

func (d *Diagnosis) rankBars(places []int) *figure.Figure {
	var bars []figure.Bar
	for _, at := range places {
		r := d.Ranks[at]
		bars = append(bars, figure.Bar{
			Label:   fmt.Sprint("rank ", r.Rank),
			Caption: fmt.Sprintf("copied for %s of %s", words.Seconds(r.LoopCopySeconds), words.Seconds(r.LoopSeconds)),
			Parts: []figure.Part{
				{Fill: figure.Copy, Value: r.LoopCopySeconds}, {Fill: figure.Compute, Value: r.KernelWaitSeconds},
				{Fill: figure.Wait, Value: max(r.LoopSeconds-r.LoopCopySeconds-r.KernelWaitSeconds, 0)},
			},
		})
	}
	f := &figure.Figure{Name: "ranks", Title: "Where each rank's time in the loop went"}
	f.Legend(figure.Key{Fill: figure.Copy, Meaning: "copying"},
		figure.Key{Fill: figure.Compute, Meaning: "waiting for kernels"},
		figure.Key{Fill: figure.Wait, Meaning: "host code and MPI"})
	f.Bars(bars)
	return f
}

func (d *Diagnosis) marks() advise.Marks {
	const saturated = 0.5 // of the loops' time
	all, marks := sum(d.Runs...), advise.Marks{}
	for _, c := range all.notableCauses() {
		marks.Note(c.Place, math.Sqrt(min(c.Share/saturated, 1)), fmt.Sprintf(
			"%s: %s of copies, or %s of the loop's time. %s",
			c.Style, words.Seconds(c.Seconds), words.Percent(c.Share), c.advice()))
	}
	return marks
}
