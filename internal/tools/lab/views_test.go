package lab

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/job"
	"github.com/mdsync/mdsync/internal/tools/predict"
	"github.com/mdsync/mdsync/md"
)

func TestTheStallOpensOnTheBundledReport(t *testing.T) {
	shown := fault.Must(stallRequest(stallView.read(nil).settings).Run(t.Context()))
	for k, bundled := range fault.Must(predict.Request{Input: reportedInput}.Run(t.Context())) {
		if shown[k].FOM != bundled.FOM || shown[k].Atoms != bundled.Atoms {
			t.Errorf("%s: the lab predicts %v, and the command %v", bundled.Sync, shown[k].FOM, bundled.FOM)
		}
	}
}

func TestEveryChoiceOfEveryMenuGivesAView(t *testing.T) {
	l := newLab(t)
	for _, v := range views {
		for _, c := range v.controls {
			for _, choice := range c.Choices {
				query := url.Values{"ranks": {"2"}} // which is quicker
				query.Set(c.Name, choice.Value)
				status, page := l.get(v.Name + "?" + query.Encode())
				want(t, status, 200, page, "<svg")
				if strings.Contains(page, "NaN") || strings.Contains(page, "ZgotmplZ") {
					t.Errorf("%s?%s has a value that is no number, or is unsafe", v.Name, query.Encode())
				}
			}
		}
	}
}

func eachWatchedRun(t *testing.T, check func(name string, run, selective watched)) {
	for _, s := range []settings{{}, {"dump": "4"}, {"fix": "csvr", "dump": "4"}, {"fix": "aveforce"}} {
		selective := watch(t.Context(), watchedProgram(s), fault.Must(job.StrategyNamed("selective")), 0)
		for _, strategy := range gpu.Strategies() {
			run := watch(t.Context(), watchedProgram(s), strategy, 0)
			run.markUnneeded(selective)
			check(fmt.Sprint(s, " under ", strategy.Name), run, selective)
		}
	}
}

func TestEventsHoldEveryCopyOnceAndAgreeWithTheTracker(t *testing.T) {
	eachWatchedRun(t, func(name string, run, selective watched) {
		var bytes, needed int64
		for place, e := range run.events {
			for _, move := range e.copies {
				bytes += move.Bytes
				if move.What != "sums" && move.Upload {
					needed += move.Bytes - move.Unread
				}
				for field := range atom.Each(e.present) {
					to := map[bool]gpu.Side{false: gpu.Host, true: gpu.Device}[move.Upload]
					if field.String() == move.What && e.valid[to]&field == 0 {
						t.Errorf("%s: %s copies %v %s, and leaves it stale", name, e.heading(), field, move.Way())
					}
				}
			}
			if position := run.position(place); run.at(position.count("step"), int(position.count("event"))) != place {
				t.Errorf("%s: %v does not lead to event %d", name, position, place)
			}
			if e.side == gpu.Device && purposes[e.name] == "" {
				t.Errorf("%s: the operation %q has no plain name and purpose", name, e.name)
			}
		}
		if all := run.TotalOutputBytes() + run.TotalFixBytes().Both(); bytes != all {
			t.Errorf("%s: the events copy %d bytes, and the run %d", name, bytes, all)
		}
		if run.TotalFixBytes().Up > 0 && needed != selective.TotalFixBytes().Up {
			t.Errorf("%s: %d bytes up are called needed, and selective takes %d",
				name, needed, selective.TotalFixBytes().Up)
		}
	})
}

func TestAForgottenSyncIsShownWhereItMatters(t *testing.T) {
	run := watch(t.Context(), watchedProgram(settings{}), fault.Must(job.StrategyNamed("selective")), md.V)
	if e := run.events[run.at(2, 99)]; e.name != "output" || len(e.skipped) != 1 || e.skipped[0].What != "v" {
		t.Errorf("step 2 ends with %+v", e)
	}
	l := newLab(t)
	status, page := l.get("tracker?sync=selective&forget=v&step=2&event=99")
	want(t, status, 200, page, "forgotten!", "thermo prints 1.44, and the true temperature is 0.9782.")
	status, page = l.get("tracker?sync=reduce&forget=v")
	want(t, status, 200, page, "The two agree")
}
