package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/internal/tools/recording"
)

// compareRecordings holds the bytes that NEW copies, over all ranks, to REF's.
func compareRecordings(reference, candidate string, options Options) (_ *Report, err error) {
	defer fault.Catch(&err)
	for _, path := range []string{reference, candidate} {
		if !recording.IsFolder(path) {
			fault.Raisef("a recording's folder needs another, and %s is not one", path)
		}
	}
	if len(options.Columns)+len(options.Absolute)+len(options.Relative.columns()) > 0 {
		fault.Raisef("recordings have no columns, so they take neither --columns, --abstol nor --tol COLUMN=X: " +
			"to compare results, check the files named log in the two folders")
	}
	a, b, report := wholeRecording(reference), wholeRecording(candidate), newReport(reference, candidate)
	tolerance, given := options.Relative.of(anyColumn)
	if !given {
		tolerance = defaultRelative
	}
	switch runsA, runsB := len(a.Ranks[0].Runs), len(b.Ranks[0].Runs); {
	case a.Size != b.Size:
		report.add(failed("ranks", "REF has %d ranks, and NEW %d", a.Size, b.Size))
	case a.Finished() && !b.Finished():
		report.add(failed("ending", "NEW's job did not finish, and REF's did"))
	case runsA != runsB:
		report.add(failed("runs", "REF has %d runs, and NEW %d", runsA, runsB))
	default:
		for run := -1; run < runsA; run++ {
			report.add(copiesOf(a, run).hold(copiesOf(b, run), tolerance, options.Traffic)...)
		}
	}
	if options.Slowdown > 0 {
		report.add(recordedSlowdown(a, b, options.Slowdown))
	}
	report.conclude()
	return report, nil
}

func wholeRecording(folder string) *recording.Recording {
	r := fault.Must(recording.Read(folder))
	if r.Gaps != "" {
		fault.Raisef("%s cannot be compared. %s", folder, r.Gaps)
	}
	if space := r.Ranks[0].Space; recording.HidesCopies(space) {
		fault.Raisef("%s cannot be compared: its atoms are in the memory space %s, whose copies are not seen",
			folder, space)
	}
	return r
}

// copies is what all ranks copied in one run, or with the index −1 outside the runs.
type copies struct {
	*recording.Recording
	run    int
	steps  float64
	totals recording.Totals
}

func copiesOf(r *recording.Recording, run int) copies {
	c := copies{Recording: r, run: run}
	for _, rank := range r.Ranks {
		if run < 0 {
			c.totals = c.totals.Plus(rank.Outside)
		} else if run < len(rank.Runs) {
			c.totals = c.totals.Plus(rank.Runs[run].Copies)
			c.steps = max(c.steps, float64(rank.Runs[run].Steps))
		}
	}
	return c
}

func (c copies) hold(candidate copies, tolerance float64, counts bool) (findings []Finding) {
	name, unit, scale := fmt.Sprint("run ", c.run+1), "", 1.0
	if c.run < 0 {
		name = "outside the runs"
	}
	if c.steps != candidate.steps && c.steps > 0 && candidate.steps > 0 {
		unit, scale = fmt.Sprintf(", scaled from its %.0f steps to NEW's %.0f", c.steps, candidate.steps),
			candidate.steps/c.steps
	}
	add := func(key string, was, is float64, more func() string) {
		finding := passed(key, "%s is %.0f in NEW and %.0f in REF%s", key, is, was, unit)
		if is > was*(1+tolerance) {
			finding = failed(key, "%s is %.0f in NEW and only %.0f in REF%s%s", key, is, was, unit, more())
		}
		finding.Run = name
		findings = append(findings, finding)
	}
	for _, way := range []recording.Way{recording.Down, recording.Up} {
		was, is := c.totals[way].Times(scale), candidate.totals[way]
		more := func() string { return mostGrown(c.bySource(way), candidate.bySource(way), scale) }
		add(fmt.Sprint("bytes_", way), was.Bytes(), is.Bytes(), more)
		if counts {
			add(fmt.Sprint("copies_", way), was.Count(), is.Count(), func() string { return "" })
		}
	}
	return findings
}

// bySource returns the first rank's bytes by array and hook.
func (c copies) bySource(way recording.Way) map[string]float64 {
	rows, _, err := c.Ranks[0].Details()
	fault.Raise(err)
	bytes := map[string]float64{}
	for _, row := range rows {
		key := textfile.Printable(row.Array)
		if c.run >= 0 {
			key += " at " + string(row.Hook)
		}
		if row.Run == c.run && row.Way == way {
			bytes[key] += row.Bytes()
		}
	}
	return bytes
}

func mostGrown(was, is map[string]float64, scale float64) string {
	growth := func(key string) float64 { return is[key] - scale*was[key] }
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(is)), func(key string) bool { return growth(key) <= 0 })
	if len(keys) == 0 {
		return ""
	}
	most := slices.MaxFunc(keys, func(a, b string) int { return cmp.Compare(growth(a), growth(b)) })
	return " (most of all: " + most + ")"
}

func recordedSlowdown(a, b *recording.Recording, limit float64) Finding {
	var totals [2]loop
	for k, r := range []*recording.Recording{a, b} {
		for _, run := range r.Busiest().Runs {
			if run.Steps > 0 {
				totals[k].seconds += run.Seconds()
				totals[k].steps += run.Steps
			}
		}
		if totals[k].seconds <= 0 {
			return undecided("speed", "no step was timed in %s", r.Folder)
		}
	}
	return slowdownOf(totals[0], totals[1], limit, "")
}
