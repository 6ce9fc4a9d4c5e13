// Package report shows a run's summary and record: as a log, a table, a trace or a page.
package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/placement"
	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/words"
)

// text builds output line by line.
type text struct{ strings.Builder }

func (t *text) linef(format string, args ...any) {
	t.WriteString(strings.TrimRight(fmt.Sprintf(format, args...), " ") + "\n")
}

// Bytes prints a size for people.
func Bytes(n int64) string { return humanize.Bytes(uint64(n)) }

// speed prints three digits, and no exponent for a large one.
func speed(fom float64) string {
	if fom >= 100 {
		return fmt.Sprintf("%.0f", fom)
	}
	return fmt.Sprintf("%.3g", fom)
}

func bothWays(t summary.BothWays) string { return Bytes(t.Down) + " down and " + Bytes(t.Up) + " up" }

// Header opens a log: what runs, and where.
func Header(s *summary.Summary) string {
	var t text
	t.linef("mdsync %s: %s", s.Version, s.Input.Name)
	if s.Wrong != "" {
		t.linef("%s", s.Wrong)
	}
	t.linef("Device: %s (%s kernels, %s precision), sync %s", s.Device, s.Kernel, s.Precision, s.Sync)
	if s.Driver != "" {
		t.linef("Device of rank 0: %s, with the driver %s", s.DeviceName, s.Driver)
	}
	t.linef("Ranks: %d, with %s on rank 0, over %s",
		s.Ranks, words.Count(s.PerRank[0].Placement.Threads, "thread"), Library(s.Comm))
	t.WriteString(GPUs(s.Placements()))
	return t.String()
}

// Library describes what carries the messages.
func Library(l comm.Library) string {
	if l.Version == "" {
		return l.Name
	}
	description := fmt.Sprintf("%s %s (GPU-aware: %v)", l.Name, l.Version, l.GPUAware)
	if l.Loaded != nil {
		description += fmt.Sprintf("\nTransports requested: %s\nTransports loaded: %s",
			l.Requested, strings.Join(l.Loaded, " "))
	}
	return description + "\nTransport in use: " + l.InUse
}

// GPUs counts each host's GPUs and says which ranks share one.
func GPUs(ranks []placement.Facts) string {
	var t text
	gpus := placement.ByGPU(ranks)
	for _, host := range placement.ByHost(ranks) {
		own := slices.DeleteFunc(slices.Clone(gpus), func(g placement.Group) bool {
			return ranks[g.Ranks[0]].Host != host.Name
		})
		if len(own) == 0 {
			continue
		}
		sharing := "no sharing"
		if len(own) < len(host.Ranks) {
			sharing = "with sharing"
		}
		t.linef("GPUs on %s: %d in use, %s", host.Name, len(own), sharing)
		for _, gpu := range own {
			users := "rank"
			if len(gpu.Ranks) > 1 {
				users = "shared by ranks"
			}
			t.linef("  %s (%s): %s %v", gpu.Name, ranks[gpu.Ranks[0]].GPU.Name, users, gpu.Ranks)
		}
	}
	return t.String()
}

// ModelNote says that times are modelled, or nothing.
func ModelNote(s *summary.Summary) string {
	if s.Predicted() {
		return "This is a prediction, on a virtual clock: nothing was measured.\n"
	}
	if !s.Modelled {
		return ""
	}
	return fmt.Sprintf("Times are modelled: copies wait for a link model, scaled by %.3g to this device's step time.\n",
		s.LinkScale)
}

// secondsTable leaves out the phases that took no rank a thousandth of the time.
func secondsTable(s *summary.Summary) grid {
	rows := grid{{"Seconds", "min", "mean", "max", "% wall", "slowest rank"}}
	for k, name := range summary.SecondsNames {
		byTime := func(a, b summary.Rank) int { return cmp.Compare(a.Seconds.Values()[k], b.Seconds.Values()[k]) }
		least, most, mean := slices.MinFunc(s.PerRank, byTime), slices.MaxFunc(s.PerRank, byTime), s.Seconds.Values()[k]
		longest := most.Seconds.Values()[k]
		if s.Seconds.Wall > 0 && (name == "wall" || longest >= max(s.Seconds.Wall/1000, 0.00005)) {
			figures := fmt.Sprintf("%.4f %.4f %.4f %.1f %d",
				least.Seconds.Values()[k], mean, longest, 100*mean/s.Seconds.Wall, most.Rank)
			rows = append(rows, append([]string{name}, strings.Fields(figures)...))
		}
	}
	return rows
}

// copiers lists the fixes and computes that moved most.
func copiers(s *summary.Summary) []string { return s.Copiers()[:min(len(s.FixBytes), fault.MaxListed)] }

// Footer closes a log: the figure of merit, where the time went, and what was copied.
func Footer(s *summary.Summary) string {
	var t text
	t.linef("\nFigure of merit: %.4g Matom-steps/s (%d list builds)", s.FOM, s.Rebuilds)
	t.WriteString(ModelNote(s))
	if s.Seconds.Wall > 0 {
		t.WriteString("\n" + secondsTable(s).String())
	}
	if s.Ranks > 1 {
		busy := func(r summary.Rank) float64 { return r.Seconds.Wall - r.Seconds.Comm }
		slowest := slices.MaxFunc(s.PerRank, func(a, b summary.Rank) int { return cmp.Compare(busy(a), busy(b)) })
		t.linef("Slowest rank: %d, with %.4f s outside communication", slowest.Rank, busy(slowest))
		t.linef("Halo traffic: %d messages, %s (%s)", s.Halo.Messages, Bytes(s.Halo.Bytes), s.Halo.Mode)
	}
	for _, gpu := range placement.ByGPU(s.Placements()) {
		var comp, sync float64
		for _, rank := range gpu.Ranks {
			comp, sync = comp+s.PerRank[rank].Seconds.Comp, sync+s.PerRank[rank].Seconds.Sync
		}
		t.linef("%s, ranks %v: mean comp %.4f s, mean sync %.4f s",
			gpu.Name, gpu.Ranks, comp/float64(len(gpu.Ranks)), sync/float64(len(gpu.Ranks)))
	}

	t.linef("\nBytes copied to the host for output: %d, of which %d were never read",
		s.TotalOutputBytes(), s.UnreadBytes)
	for _, name := range slices.Sorted(maps.Keys(s.OutputBytes)) {
		if s.OutputBytes[name] > 0 {
			t.linef("  %-8s %14d", name, s.OutputBytes[name])
		}
	}
	if total := s.TotalFixBytes(); total.Both() > 0 {
		t.linef("\nBytes copied for fixes and computes: %d down and %d up", total.Down, total.Up)
	}
	for _, asker := range copiers(s) {
		t.linef("  %14d down %14d up  %s", s.FixBytes[asker].Down, s.FixBytes[asker].Up, asker)
	}
	if s.Wrong != "" {
		t.linef("\n%s", WrongNote(s))
	}
	return t.String()
}
