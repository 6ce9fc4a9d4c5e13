package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/internal/engine/summary"
)

// TraceEvent is an entry in Chrome's trace format, which Perfetto reads.
type TraceEvent struct {
	Name     string         `json:"name"`
	Kind     string         `json:"ph"`
	Process  int            `json:"pid"`
	Thread   int            `json:"tid"`
	Start    float64        `json:"ts"`
	Duration float64        `json:"dur"`
	Args     map[string]any `json:"args"`
}

func strategyLabel(s *summary.Summary) string {
	if s.Wrong != "" {
		return s.Sync + " (" + summary.WrongMark + ")"
	}
	if s.Predicted() {
		return s.Sync + " (predicted)"
	}
	if s.Modelled {
		return s.Sync + " (modelled)"
	}
	return s.Sync
}

// Trace writes a process for each run and rank, with a track for the host and one for each stream's copies.
func Trace(out io.Writer, runs []*summary.Summary) error {
	var events []TraceEvent
	process := 0
	add := func(name string, track int, start, end time.Duration, args map[string]any) {
		events = append(events, TraceEvent{
			name, "X", process, 4*process + track, float64(start) / 1e3, float64(end-start) / 1e3, args,
		})
	}
	for _, run := range runs {
		for _, rank := range run.PerRank {
			if run.Predicted() && rank.Spans == nil { // it is like an earlier one
				continue
			}
			process++
			name := strings.TrimSpace(strategyLabel(run) + " " + sweepOf(run))
			if gpu := rank.Placement.GPU; gpu != nil {
				name += ", " + gpu.UUID
			}
			events = append(events, TraceEvent{
				Name: "process_name", Kind: "M", Process: process,
				Args: map[string]any{"name": fmt.Sprint(name, ", rank ", rank.Rank)},
			})
			for track, name := range []string{"host", "compute stream", "side stream"} {
				events = append(events, TraceEvent{
					Name: "thread_name", Kind: "M", Process: process, Thread: 4*process + track,
					Args: map[string]any{"name": name},
				})
			}
			for _, span := range rank.Spans {
				add(span.Phase.String(), 0, span.Start, span.End, map[string]any{"step": span.Step})
			}
			var busyUntil [3]time.Duration // a stream runs one copy at a time
			for _, t := range rank.Transfers {
				track := 1
				if t.Overlapped {
					track = 2
				}
				start := max(t.Start, busyUntil[track])
				busyUntil[track] = max(t.End, start)
				name := t.What
				if t.Purpose == profile.ForFix {
					name += " " + t.Way()
				}
				add(name, track, start, busyUntil[track], map[string]any{
					"step": t.Step, "bytes": t.Bytes, "unread": t.Unread, "asker": t.Asker, "purpose": t.Purpose,
					"upload": t.Upload,
				})
			}
		}
	}
	about := map[string]any{"clock": runs[0].Clock, "assumed": assumptions(runs)}
	if runs[0].Wrong != "" {
		about["wrong"] = runs[0].Wrong
	}
	return WriteTrace(out, events, about)
}

// WriteTrace writes events, and what a viewer shows about the whole trace.
func WriteTrace(out io.Writer, events []TraceEvent, about map[string]any) error {
	return json.NewEncoder(out).Encode(map[string]any{
		"traceEvents": events, "displayTimeUnit": "ms", "otherData": about,
	})
}
