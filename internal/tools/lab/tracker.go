package lab

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/job"
	"github.com/mdsync/mdsync/internal/text/words"
	"github.com/mdsync/mdsync/internal/tools/page"
	"github.com/mdsync/mdsync/internal/tools/report"
	"github.com/mdsync/mdsync/md"
)

const watchedSteps = 12

var trackerView = view{
	Name: "tracker", Title: "Watch the tracker",
	Introduction: []string{
		"This is a real run of 500 atoms, one operation at a time. The atoms live on the GPU, and the host has a " +
			"copy of each field. The tracker knows which copies are valid, and moves a stale one only when something " +
			"is about to read it. (Your processor stands in for the GPU, with memory of its own.)",
	},
	Terms: [][2]string{
		{"Field", "an array with a value for each atom, such as the positions x, the velocities v or the forces f."},
		{"Valid, stale", "a side's copy is valid until the other side writes that field. Then it is stale."},
		{"Down, up", "down is from the GPU to the host, and up is back."},
		{"Thermo", "the line with the temperature and the energy. Here it is printed every 2 steps."},
		{"Dump", "a file of the atoms' positions."},
		{"Fix", "a command that changes the atoms during the run. LAMMPS can run some only on the host."},
		{"Ghost", "a copy of an atom from beyond the edge of the box, which the forces need."},
		{"Sync", "the copy that makes a stale field valid again."},
	},
	controls: []control{
		oneOf("sync", "Strategy",
			choice{"full", "full: copy everything"}, choice{"selective", "selective: what is asked for"},
			choice{"reduce", "reduce: add up on the GPU"}, choice{"async", "async: and do not wait"}),
		oneOf("dump", "Dump", choice{"", "none"}, choice{"4", "every 4 steps"}),
		oneOf("fix", "Host-only fix", choice{"", "none"}, choice{"csvr", "thermostat (temp/csvr)"},
			choice{"aveforce", "push (aveforce)"}),
		oneOf("forget", "Forget the syncs of", choice{"", "nothing"}, choice{"v", "v, the velocities"},
			choice{"x", "x, the positions"}, choice{"f", "f, the forces"}),
		{Kind: slider, Name: "step", Label: "Step", Most: watchedSteps, usual: "1", check: whole(0, watchedSteps)},
		{Kind: hidden, Name: "event", Label: "Event", usual: "0", check: whole(0, 1000)},
	},
	show: showTracker,
}

// watchedProgram is the standard fluid, made small.
func watchedProgram(s settings) *config.Program {
	set := []string{
		"lattice.cells=[5,5,5]", fmt.Sprint("run.steps=", watchedSteps), "thermo.every=2", "neighbor.every=10",
		`thermo.columns=["step","temp","pe"]`,
	}
	if s["dump"] != "" {
		set = append(set, `dump=[{file="atoms.dump",every=`+s["dump"]+`}]`)
	}
	switch s["fix"] {
	case "csvr":
		set = append(set, `fix=[{id="bath",style="temp/csvr",args="3 3 0.05 4711"}]`)
	case "aveforce":
		set = append(set, `fix=[{id="push",style="aveforce",args="5 NULL NULL"}]`)
	}
	return fault.Must(job.Load("lj", set, nil))
}

func showTracker(ctx context.Context, s settings) result {
	forget := fault.Must(job.FieldsToForget(strings.Fields(s["forget"])))
	run := watch(ctx, watchedProgram(s), fault.Must(job.StrategyNamed(s["sync"])), forget)
	// Every strategy gives the same trajectory, so this one is also the truth.
	selective := watch(ctx, watchedProgram(s), fault.Must(job.StrategyNamed("selective")), 0)
	run.markUnneeded(selective)
	place := run.at(s.count("step"), int(s.count("event")))
	now := run.events[place]

	var above, below page.Body
	above.Verdict(now.heading(), "")
	below.Figures(sides(now))
	below.Paragraphs(now.description())
	below.Table("", copyTable(now), copyTerms)
	for _, read := range now.skipped {
		below.Warning(report.StaleRead(read))
	}
	below.Note(totals(run.events[:place+1]))
	below.Figures(temperatures(run, selective, now.step))
	return result{above.HTML(), below.HTML(), run.buttons(place)}
}

func (w watched) buttons(place int) []button {
	copying := func(direction int) settings {
		next := place + direction
		for next >= 0 && next < len(w.events) && w.events[next].copies == nil && w.events[next].skipped == nil {
			next += direction
		}
		return w.position(next)
	}
	return []button{
		{"back", "← Back", "ArrowLeft", w.position(place - 1)},
		{"forward", "Forward →", "ArrowRight", w.position(place + 1)},
		{"last-copy", "Previous copy (P)", "p", copying(-1)}, {"next-copy", "Next copy (N)", "n", copying(1)},
	}
}

// withoutPlace drops the line of the input from the name of a fix, since this input is not shown.
func withoutPlace(asker string) string {
	name, _, _ := strings.Cut(asker, " (")
	return name
}

func (e event) heading() string {
	side := map[gpu.Side]string{gpu.Host: "the host", gpu.Device: "the GPU"}[e.side]
	return fmt.Sprintf("Step %d: %s, on %s.", e.step, withoutPlace(e.name), side)
}

var purposes = map[string]string{
	"half-kick":   "The forces change the velocities, for half a time step.",
	"drift":       "The velocities move the atoms.",
	ghostUpdate:   "The ghosts follow their atoms.",
	listBuild:     "The atoms are sorted by place, and their neighbours are listed. Sorting rewrites every field.",
	"forces":      "The forces between the atoms are computed.",
	"temperature": "The GPU adds up the kinetic energy, which the thermostat needs.",
	"thermostat":  "The thermostat scales the velocities. Under this strategy it runs on the GPU.",
	"total force": "The GPU adds up the forces, whose mean the fix needs.",
	"push":        "The fix gives every atom that mean, and a push. Under this strategy it runs on the GPU.",
}

func (e event) description() string {
	sentences := []string{purposes[e.name]}
	if e.side == gpu.Host && e.requests == nil {
		sentences[0] = "LAMMPS has this fix only for the host, and under this strategy so has mdsync."
	}
	for _, request := range e.requests {
		var needs []string
		if request.Fields != 0 {
			needs = append(needs, listed(request.Fields))
		}
		if request.Sums != 0 {
			needs = append(needs, "sums over the atoms")
		}
		sentences = append(sentences,
			fmt.Sprintf("The %s needs %s.", withoutPlace(request.Asker), strings.Join(needs, ", and ")))
	}
	if e.reads != 0 {
		sentences = append(sentences, fmt.Sprintf("It asks to read %s.", listed(e.reads)))
	}
	if e.writes != 0 {
		sentences = append(sentences, fmt.Sprintf("It asks to write %s, which makes the other side stale.",
			listed(e.writes)))
	}
	if e.copies == nil {
		sentences = append(sentences, "Nothing is copied.")
	}
	return strings.TrimSpace(strings.Join(sentences, " "))
}

func listed(fields md.Field) string {
	return english.WordSeries(strings.Fields(fields.String()), "and")
}

var copyTerms = page.Terms{
	"copy":     "the field and its direction",
	"bytes":    "its size",
	"asked by": "who wanted it, or for a copy up, who may have written it on the host",
	"needed": "the part that anything read, and that the other side lacked. " +
		"The strategy full also copies ghosts and spare room",
}

func copyTable(e event) [][]string {
	rows := [][]string{{"copy", "bytes", "asked by", "needed"}}
	for _, move := range e.copies {
		needed := fmt.Sprint("only ", move.Bytes-move.Unread)
		switch move.Unread {
		case 0:
			needed = "all"
		case move.Bytes:
			needed = "none"
		}
		rows = append(rows,
			[]string{move.What + " " + move.Way(), fmt.Sprint(move.Bytes), withoutPlace(move.Asker), needed})
	}
	return rows
}

func totals(events []event) string {
	var bytes, unread int64
	for _, e := range events {
		for _, move := range e.copies {
			bytes, unread = bytes+move.Bytes, unread+move.Unread
		}
	}
	needed := "all"
	if unread > 0 {
		needed = words.Percent(1 - float64(unread)/float64(bytes))
	}
	return fmt.Sprintf("So far %s has been copied for output and fixes, and %s of it was needed.",
		report.Bytes(bytes), needed)
}
