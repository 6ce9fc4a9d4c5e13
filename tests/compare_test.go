package tests

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mdsync/mdsync"
	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/md"
)

// A link of 10 MB/s with no scale makes the modelled times exact lower bounds, on any machine.
var slowLink = small("run.steps=10", "thermo.every=5", `link={slow=[{ranks=[1],gb_per_s=0.01,latency_us=0}]}`)

func TestRanksCompareStrategies(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	o := f.exec(onRanks(2, slices.Concat(
		[]string{"compare", "--repeats", "1", "--json", "c.json", "--csv", "c.csv", "--sweep", "thermo.every=5,10"},
		slowLink,
	)...)...)
	wantText(t, o.stdout, "Times are modelled", "thermo.every=10", "Rank 1 copied", "Every run ended in the same state")
	runs := decode[[]summary.Summary](f, "c.json")
	table := must(csv.NewReader(strings.NewReader(f.read("c.csv"))).ReadAll())
	if len(runs) != 8 || len(table) != 9 {
		t.Fatalf("%d summaries and %d CSV rows", len(runs), len(table))
	}
	for k, run := range runs {
		sweep := of("thermo.every=5 thermo.every=10")[k/4]
		if run.Sync != strategies[k%4] || !run.Modelled ||
			!slices.Equal(table[k+1][:3], []string{sweep, run.Sync, "true"}) {
			t.Errorf("run %d is %s, with the row %v", k, run.Sync, table[k+1])
		}
		if run.Comparison.Fingerprint != runs[0].Comparison.Fingerprint {
			t.Errorf("run %d has another trajectory", k)
		}
	}
}

func TestDeviceCopiesPayTheLinkModel(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	for memory, bandwidth := range map[string]float64{"pinned": 1e7, "pageable": 5e6} {
		s := f.run(2, slices.Concat(slowLink, set("link.host_memory="+memory), of("--sync full --trace t.json"))...)
		trace := decode[struct {
			TraceEvents []struct {
				Name, Ph string
				Pid      int
				Dur      float64
				Args     struct {
					Name, Purpose string
					Bytes         float64
				}
			}
		}](f, "t.json")
		var tracks []string
		bytes := map[string]int64{}
		for _, e := range trace.TraceEvents {
			if e.Ph == "M" && e.Pid == 2 {
				tracks = append(tracks, e.Args.Name)
			}
			bytes[e.Args.Purpose] += int64(e.Args.Bytes)
			if e.Pid == 2 && e.Dur+1 < 1e6*e.Args.Bytes/bandwidth {
				t.Fatalf("%s: %v bytes of %s took only %v µs", memory, e.Args.Bytes, e.Name, e.Dur)
			}
		}
		if bytes["output"] != s.TotalOutputBytes() || bytes["halo"] == 0 {
			t.Errorf("the trace holds %v, and the summary %d bytes of output", bytes, s.TotalOutputBytes())
		}
		wantText(t, strings.Join(tracks, ";"), "(modelled)", "rank 1;host;compute stream;side stream")
	}
	if f.run(2, small()...).Modelled {
		t.Error("a run with no link is called modelled")
	}
}

func TestReportIsOfflineAndKeepsTextAsText(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	const name = `<script>&".toml`
	f.write(name, read(reference("tiny.toml")))
	f.exec(binary(), "compare", name, "--ranks", "2", "--repeats",
		"1", "--html", "r.html", "--sweep", "thermo.every=5,10")
	page := f.read("r.html")
	wantText(t, page, "&lt;script&gt;&amp;&#34;.toml", "<svg", "rank 1",
		"selective", "Speed across the sweep", "Bytes copied", "Energy")
	if strings.Contains(page, "<script") || strings.Count(page, "http") != strings.Count(page, `xmlns="http`) ||
		strings.Contains(page, "ZgotmplZ") {
		t.Errorf("the page has a script, a link or an unsafe value")
	}
}

func TestRanksShareOneClock(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.run(8, append(small("thermo.every=1", "run.steps=20"), "--sync", "reduce", "--trace", "t.json")...)
	trace := decode[struct {
		TraceEvents []struct {
			Name    string
			Pid     int
			Ts, Dur float64
			Args    struct{ Step int }
		}
	}](f, "t.json")
	entered, left := map[[2]int]float64{}, map[[2]int]float64{} // by step and rank
	for _, e := range trace.TraceEvents {
		key := [2]int{e.Args.Step, e.Pid}
		if e.Name == "allreduce" {
			entered[key], left[key] = cmp.Or(entered[key], e.Ts), e.Ts+e.Dur
		}
	}
	const slack = 5 // µs, for reading two clocks in turn
	for one, leaving := range left {
		for other, entering := range entered {
			if one[0] == other[0] && leaving+slack < entering {
				t.Fatalf("step %d: rank %d leaves Allreduce %.0f µs before rank %d enters",
					one[0], one[1]-1, entering-leaving, other[1]-1)
			}
		}
	}
	if len(left) != 8*20 {
		t.Errorf("%d stays in Allreduce", len(left))
	}
}

func TestAuditNamesAnObserverThatWrites(t *testing.T) {
	t.Parallel()
	spoil := observer{md.Needs{Fields: md.ID | md.V}, 5, func(frame md.Frame) {
		if frame.Step() == 10 {
			frame.Velocities()[3][1] *= 2
		}
	}}
	for _, ranks := range []int{1, 2} {
		options := mdsync.Options{
			Set: []string{"lattice.cells=[4,4,4]"}, Ranks: ranks, Audit: true, Observers: []md.Observer{spoil},
		}
		_, err := mdsync.Run(t.Context(), "lj", options)
		wantText(t, fmt.Sprint(err), `audit: step 10: observer "test" wrote to v`)
	}
}

// A panic ends the process, as Go programs expect, so each case has a process of its own.
func TestObserverThatPanicsEndsTheProgram(t *testing.T) {
	t.Parallel()
	if chosen := os.Getenv("PANICKING_CASE"); chosen != "" {
		var strategy, ranks int
		must(fmt.Sscan(chosen, &strategy, &ranks))
		crash := observer{md.Needs{Fields: md.ID}, 5, func(frame md.Frame) {
			if frame.Step() > 0 {
				fmt.Println("observed step", frame.Step())
				panic("the observer's own fault")
			}
		}}
		_, err := runWith(nil, mdsync.Options{
			Observers: []md.Observer{crash}, Strategy: gpu.Strategies()[strategy], Ranks: ranks,
		})
		t.Fatalf("the run returned %v", err)
	}
	for _, chosen := range []string{"0 1", "0 3", "3 1", "3 3"} {
		o := newFolder(t, "PANICKING_CASE="+chosen).try(must(os.Executable()), "-test.run=^"+t.Name()+"$")
		if o.status != 2 || strings.Count(o.stdout, "observed") != 1 {
			t.Errorf("strategy and ranks %s: status %d after:\n%s", chosen, o.status, o.stdout)
		}
		wantText(t, o.stderr, "panic: the observer's own fault")
	}
}

func TestLinkModelCanSpareHalos(t *testing.T) {
	t.Parallel()
	for spares, slowed := range map[string]bool{"false": true, "true": false} {
		// The virtual clock makes the times exact.
		args := slices.Concat(slowLink, set("link.spares_halos="+spares), of("--ranks 2 --gpu-aware off"))
		if s := newFolder(t).predict(args...)[0].PerRank[1].Seconds; s.P2P > 0.01 != slowed || s.Sync < 0.01 {
			t.Errorf("spares_halos=%s: %+v", spares, s)
		}
	}
}
