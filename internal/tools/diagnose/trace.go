package diagnose

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/mdsync/mdsync/internal/tools/recording"
	"github.com/mdsync/mdsync/internal/tools/report"
)

// Trace writes a process for each of some ranks, with a track for its runs and one for the first copies of each.
func (d *Diagnosis) Trace(out io.Writer) error {
	const mostRanks = 64
	origin := slices.MinFunc(d.recording.Ranks, func(a, b *recording.Rank) int {
		return cmp.Compare(a.StartUnix, b.StartUnix)
	}).StartUnix
	var events []report.TraceEvent
	for _, at := range d.shownRanks(mostRanks) {
		rank := d.recording.Ranks[at]
		_, spans, err := rank.Details()
		if err != nil {
			return err
		}
		process := rank.Rank + 1
		runs, copies := 2*process, 2*process+1
		label := func(what string, track int, name string) {
			events = append(events, report.TraceEvent{
				Name: what, Kind: "M", Process: process, Thread: track, Args: map[string]any{"name": name},
			})
		}
		add := func(name string, track int, startNS, ns float64, args map[string]any) {
			events = append(events, report.TraceEvent{
				Name: name, Kind: "X", Process: process, Thread: track, Args: args,
				Start: (float64(rank.StartUnix-origin) + startNS) / 1e3, Duration: ns / 1e3,
			})
		}
		label("process_name", 0, fmt.Sprintf("rank %d on %s", rank.Rank, rank.Host))
		label("thread_name", runs, "runs")
		label("thread_name", copies, "copies")
		for k, run := range rank.Runs {
			ns := run.NS
			if k+1 < len(rank.Runs) { // the log's time may be a little longer, and a track's slices must not overlap
				ns = min(ns, rank.Runs[k+1].StartNS-run.StartNS)
			}
			add(fmt.Sprint("run ", k+1), runs, run.StartNS, ns, map[string]any{"steps": run.Steps})
		}
		for _, s := range spans {
			add("wait for kernels", copies, s.StartNS-s.WaitNS, s.WaitNS, map[string]any{"step": s.Step})
			add(s.Array+" "+s.Way.String(), copies, s.StartNS, s.NS,
				map[string]any{"step": s.Step, "bytes": s.Bytes, "hook": s.Hook})
		}
	}
	return report.WriteTrace(out, events, map[string]any{
		"clock": "measured", "assumed": []string{"the hosts' clocks agree"},
		"limit": "Only the first copies of each run are kept one by one. Steps count from the run's start.",
	})
}
