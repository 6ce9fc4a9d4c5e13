package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/words"
	"github.com/mdsync/mdsync/internal/tools/advise"
	"github.com/mdsync/mdsync/internal/tools/recording"
)

// negligible is the share of a run's copying below which a part is not listed.
const negligible = 0.01

// table has its headings in the first row.
type table [][]string

func (t table) write(out *strings.Builder, indent string) {
	columns := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range t {
		cells := make([]string, len(row))
		for k, cell := range row {
			cells[k] = oneLine(cell)
		}
		_, _ = fmt.Fprintln(columns, indent+strings.Join(cells, "\t")) // a Builder cannot fail
	}
	_ = columns.Flush()
}

func oneLine(text string) string { return words.Printable(strings.Join(strings.Fields(text), " ")) }

// shownRanks picks some ranks by their places in the recording: the slowest, the timed one, and an even sample.
func (d *Diagnosis) shownRanks(most int) (places []int) {
	add := func(rank int) {
		at, _ := slices.BinarySearchFunc(d.Ranks, rank, func(r Rank, rank int) int { return r.Rank - rank })
		if len(places) < most && !slices.Contains(places, at) {
			places = append(places, at)
		}
	}
	add(d.TimedRank)
	for _, slow := range d.links.Slow[:min(len(d.links.Slow), most/2)] {
		add(slow.Rank.Rank)
	}
	left := most - len(places)
	if len(d.Ranks) <= most {
		left = len(d.Ranks)
	}
	for k := range left {
		add(d.Ranks[k*len(d.Ranks)/left].Rank)
	}
	slices.Sort(places)
	return places
}

func (d *Diagnosis) rankTable(places []int) table {
	known := func(is bool, text string) string { return map[bool]string{false: "unknown", true: text}[is] }
	speed := func(gbPerS float64) string { return known(gbPerS > 0, fmt.Sprintf("%.3g", gbPerS)) }
	t := table{{"rank", "host", "down GB/s", "up GB/s", "copying", "kernel wait", "CPUs", "memory node", "link"}}
	for _, at := range places {
		r := d.Ranks[at]
		t = append(t, []string{
			fmt.Sprint(r.Rank), r.Host, speed(r.DownGBPerS), speed(r.UpGBPerS), words.Seconds(r.LoopCopySeconds),
			known(d.Runs[0].loops > 0, words.Seconds(r.KernelWaitSeconds)), r.CPUs,
			known(len(r.MemoryNodes) > 0, strings.Trim(fmt.Sprint(r.MemoryNodes), "[]")),
			map[bool]string{false: "-", true: "slow"}[d.isSlow(r.Rank)],
		})
	}
	return t
}

func (d *Diagnosis) rankCaption(shown int) string {
	text := "Down is from the GPU to the host, and up is back. The speeds are medians of the large copies."
	if shown < len(d.Ranks) {
		text += fmt.Sprintf(" These are %d of the %d ranks, and --json has all.", shown, len(d.Ranks))
	}
	if len(d.Ranks) > 1 {
		text += fmt.Sprintf(" The times below are those of rank %d, which copied longest.", d.TimedRank)
	}
	return text
}

func (r *Run) heading() string {
	text := fmt.Sprintf("%s took %s", r.name(), words.Seconds(r.Seconds))
	if r.Steps > 0 {
		text += " for " + english.Plural(int(r.Steps), "step", "")
	}
	if r.loops > 1 {
		text += fmt.Sprintf(" in %d parts", r.loops)
	}
	text += fmt.Sprintf(". Copies took %s of that", words.Percent(r.share(r.CopySeconds)))
	if r.loops == 0 {
		return text + "."
	}
	return text + fmt.Sprintf(", and the wait for kernels %s. Set-up copied for a further %s.",
		words.Percent(r.share(r.KernelWaitSeconds)), words.Seconds(r.SetupCopySeconds))
}

// matters leaves out the details of a run that has nothing to cure.
func (r *Run) matters() bool { return r.share(r.CopySeconds) >= recording.Noticeable }

func (r *Run) cost(spent float64) string {
	return fmt.Sprintf("%s, or %s of the run", words.Seconds(spent), words.Percent(r.share(spent)))
}

func (r *Run) notableCauses() []Cause {
	return slices.DeleteFunc(slices.Clone(r.Causes), func(c Cause) bool {
		return c.Seconds < negligible*r.CopySeconds || !r.matters()
	})
}

func (c Cause) advice() string {
	if c.Shared {
		return c.Why + " " + c.Instead +
			" Another line acts at the same point of the step, and the model has divided that time."
	}
	return c.Why + " " + c.Instead
}

// remarks are about the copies that no line is charged with, and about the model.
func (r *Run) remarks() (remarks []string) {
	if !r.matters() || r.loops == 0 {
		return nil
	}
	if r.OwnSeconds >= negligible*r.CopySeconds {
		remarks = append(remarks, "LAMMPS's own copies, when a run starts or ends or lists are built, took "+
			r.cost(r.OwnSeconds)+".")
	}
	if r.UnexplainedSeconds >= negligible*r.CopySeconds {
		remarks = append(remarks, r.describeUnexplained())
	}
	const fewestSteps, tolerance = 20, 0.3 // a shorter run's start and end weigh too much
	measured := r.Bytes.Both()
	if r.Steps >= fewestSteps*r.loops && math.Abs(measured-r.modelled) > max(tolerance*measured, advise.Harmless) {
		remarks = append(remarks, fmt.Sprintf("The model expects %.3g bytes for each atom slot and step, and %.3g "+
			"were measured. This report goes by the measurement.", r.modelled, measured))
	}
	return remarks
}

func (r *Run) describeUnexplained() string {
	text := "No line explains " + r.cost(r.UnexplainedSeconds) + "."
	if len(r.unexplained) == 0 {
		return text
	}
	hook := slices.MaxFunc(slices.Sorted(maps.Keys(r.unexplained)), func(a, b recording.Hook) int {
		return cmp.Compare(r.unexplained[a], r.unexplained[b])
	})
	text += fmt.Sprintf(" The largest part is at the point of the step that LAMMPS calls %s.", hook)
	if fixes := slices.Compact(slices.Sorted(slices.Values(r.fixesAt[hook]))); fixes != nil {
		text += " These fixes act there, though our table has them on the GPU: " +
			strings.Join(fixes[:min(len(fixes), fault.MaxListed)], ", ") + "."
	}
	return text
}

// copyTable has a row for each hook and direction, from the costliest.
func (r *Run) copyTable() table {
	const mostArrays = 6
	var groups [][]Copy
	for _, c := range r.Copies {
		at := slices.IndexFunc(groups, func(g []Copy) bool {
			return g[0].Hook == c.Hook && g[0].Direction == c.Direction
		})
		if at < 0 {
			groups, at = append(groups, nil), len(groups)
		}
		groups[at] = append(groups[at], c)
	}
	total := func(group []Copy) (bytes int64, seconds float64) {
		for _, c := range group {
			bytes, seconds = bytes+c.Bytes, seconds+c.Seconds
		}
		return bytes, seconds
	}
	slices.SortStableFunc(groups, func(a, b []Copy) int {
		_, left := total(a)
		_, right := total(b)
		return cmp.Compare(right, left)
	})
	t := table{{"hook", "direction", "bytes", "time", "share", "arrays, with their shares"}}
	for _, group := range groups {
		bytes, spent := total(group)
		if spent < negligible*r.CopySeconds {
			break
		}
		var arrays []string
		for k, c := range group {
			if k == mostArrays || k > 0 && r.share(c.Seconds) < 0.001 {
				arrays = append(arrays, fmt.Sprintf("and %d more", len(group)-k))
				break
			}
			arrays = append(arrays, c.Array+" "+words.Percent(r.share(c.Seconds)))
		}
		t = append(t, []string{
			string(group[0].Hook), group[0].Direction, humanize.Bytes(uint64(bytes)), words.Seconds(spent),
			words.Percent(r.share(spent)), strings.Join(arrays, ", "),
		})
	}
	return t
}

// shownRuns keeps the longest, in the script's order.
func (d *Diagnosis) shownRuns() (runs []Run, more int) {
	runs = d.byLine()
	slices.SortStableFunc(runs, func(a, b Run) int { return cmp.Compare(b.Seconds, a.Seconds) })
	more = max(len(runs)-fault.MaxListed, 0)
	runs = runs[:len(runs)-more]
	slices.SortFunc(runs, func(a, b Run) int { return cmp.Compare(a.number, b.number) })
	return runs, more
}

// String starts with the verdict, and gives each line's cost as a compiler would give a finding.
func (d *Diagnosis) String() string {
	const mostRanks = 16
	var out strings.Builder
	line := func(before, text string) { out.WriteString(before + oneLine(text) + "\n") }
	line("", d.Verdict.Text)
	for _, finding := range d.Findings {
		line("\n", finding.Text)
		if finding.Binding != "" {
			line("  ", finding.Binding)
		}
	}
	if d.recording.Ranks[0].Space == "Host" {
		return out.String()
	}
	out.WriteString("\n")
	places := d.shownRanks(mostRanks)
	d.rankTable(places).write(&out, "")
	line("", d.rankCaption(len(places)))

	runs, more := d.shownRuns()
	advised := map[string]bool{}
	for _, run := range runs {
		line("\n", run.heading())
		for _, c := range run.notableCauses() {
			subject := fmt.Sprintf("%v: %s", c.Place, c.Style)
			line("", subject+": "+run.cost(c.Seconds))
			if !advised[subject] && c.Share >= recording.Noticeable {
				advised[subject] = true
				line("  ", c.advice())
			}
		}
		for _, remark := range run.remarks() {
			line("", remark)
		}
		if run.matters() {
			run.copyTable().write(&out, "  ")
		}
	}
	if more > 0 {
		line("\n", fmt.Sprintf("There are %d shorter runs, which --json lists.", more))
	}
	if len(d.Assumed) > 0 {
		line("\n", "In naming the lines, this assumes that:")
	}
	for _, assumption := range d.Assumed[:min(len(d.Assumed), fault.MaxListed)] {
		line("  - ", assumption)
	}
	return out.String()
}
