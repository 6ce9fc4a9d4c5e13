package diagnose

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/mdsync/mdsync/internal/tools/advise"
	"github.com/mdsync/mdsync/internal/tools/recording"
)

// Run is one pass through LAMMPS's loop, on the rank that spent longest on copies.
type Run struct {
	advise.Place
	Steps int64          `json:"steps"`
	Bytes advise.Traffic `json:"bytes_per_slot_step"`
	Slots int64          `json:"slots"`

	Seconds           float64 `json:"seconds"`
	CopySeconds       float64 `json:"copy_seconds"`
	KernelWaitSeconds float64 `json:"kernel_wait_seconds"`
	SetupCopySeconds  float64 `json:"setup_copy_seconds"`
	// These two and the causes' seconds add up to CopySeconds.
	OwnSeconds         float64 `json:"own_seconds"`
	UnexplainedSeconds float64 `json:"unexplained_seconds"`

	Causes []Cause `json:"causes"`
	Copies []Copy  `json:"copies"`

	loops, number int64
	modelled      float64                     // bytes for each slot and step, or NaN
	unexplained   map[recording.Hook]float64  // seconds
	fixesAt       map[recording.Hook][]string // those hooks' fixes that should copy nothing
}

// Copy is all of a run's copies of one array, in one direction, at one hook.
type Copy struct {
	Array     string         `json:"array"`
	Direction string         `json:"direction"`
	Hook      recording.Hook `json:"hook"`
	Count     int64          `json:"count"`
	Bytes     int64          `json:"bytes"`
	Seconds   float64        `json:"seconds"`
}

func (r *Run) addCopy(more Copy) {
	at := slices.IndexFunc(r.Copies, func(c Copy) bool {
		return c.Array == more.Array && c.Direction == more.Direction && c.Hook == more.Hook
	})
	if at < 0 {
		r.Copies = append(r.Copies, more)
		return
	}
	c := &r.Copies[at]
	c.Count, c.Bytes, c.Seconds = c.Count+more.Count, c.Bytes+more.Bytes, c.Seconds+more.Seconds
}

func (r *Run) addRows(rows []recording.Row) {
	for _, row := range rows {
		r.addCopy(Copy{row.Array, row.Way.String(), row.Hook, int64(row.Count()), int64(row.Bytes()), row.Seconds()})
	}
}

// sort puts the costliest first.
func (r *Run) sort() {
	slices.SortStableFunc(r.Copies, func(a, b Copy) int { return cmp.Compare(b.Seconds, a.Seconds) })
	slices.SortStableFunc(r.Causes, func(a, b Cause) int { return cmp.Compare(b.Seconds, a.Seconds) })
	for k := range r.Causes {
		r.Causes[k].Share = r.share(r.Causes[k].Seconds)
	}
}

func (r *Run) share(seconds float64) float64 { return seconds / max(r.Seconds, 1e-9) }

func (r *Run) perSlotAndStep(bytes float64) float64 {
	if r.Steps == 0 || r.Slots == 0 {
		return 0
	}
	return bytes / float64(r.Slots) / float64(r.Steps)
}

func (r *Run) name() string {
	switch {
	case r.loops == 0:
		return "The job"
	case r.File == "":
		return fmt.Sprint("Run ", r.number)
	}
	return fmt.Sprint("The run at ", r.Place)
}

func newRun() Run {
	return Run{
		Causes: []Cause{}, Copies: []Copy{}, modelled: math.NaN(),
		unexplained: map[recording.Hook]float64{}, fixesAt: map[recording.Hook][]string{},
	}
}

// wholeJob stands in for the runs where none could be told from set-up.
func wholeJob(rank *recording.Rank, rows []recording.Row) Run {
	run := newRun()
	copies, seconds := rank.Timed()
	run.Seconds, run.CopySeconds, run.UnexplainedSeconds = seconds, copies.Both().Seconds(), copies.Both().Seconds()
	run.addRows(rows)
	run.sort()
	return run
}

func (d *Diagnosis) explainRuns(rank *recording.Rank, rows []recording.Row, model *advise.Model) {
	matched, unmatched := match(rank.Runs, model.Passes), 0
	for k, measured := range rank.Runs {
		run := newRun()
		run.Steps, run.Slots, run.loops, run.number = measured.Steps, measured.Slots, measured.Loops, int64(k+1)
		run.Seconds, run.KernelWaitSeconds = measured.Seconds(), measured.KernelWaitNS/1e9
		run.CopySeconds, run.SetupCopySeconds = measured.Copies.Both().Seconds(), measured.Setup.Both().Seconds()
		own := slices.DeleteFunc(slices.Clone(rows), func(row recording.Row) bool { return row.Run != k })
		for _, row := range own {
			if row.PerAtom && row.Way == recording.Down {
				run.Bytes.Down += run.perSlotAndStep(row.Bytes())
			} else if row.PerAtom {
				run.Bytes.Up += run.perSlotAndStep(row.Bytes())
			}
		}
		if len(matched[k]) == 1 {
			run.Place, run.modelled = matched[k][0].Place, matched[k][0].Bytes.Both()
		} else if len(matched[k]) == 0 {
			unmatched++
		}
		run.explain(own, linesOf(matched[k]))
		run.sort()
		d.Runs = append(d.Runs, run)
	}
	if unmatched > 0 && model.Passes != nil {
		d.find("other-runs", "Of the recorded runs, %d match no run of the script, so no line is named for them. "+
			"The script's course may depend on results, or on a file that is missing.", unmatched)
	}
}

// match gives each recorded run the script's runs that it holds, along the pass that fits best.
func match(measured []recording.Run, passes [][]*advise.ModelledRun) [][]*advise.ModelledRun {
	best, least := make([][]*advise.ModelledRun, len(measured)), math.MaxInt
	for _, pass := range passes {
		if matched, misfit := matchPass(measured, pass); misfit < least {
			best, least = matched, misfit
		}
	}
	return best
}

// matchPass goes by the steps. A run may stop early, as when it is killed or halted, but it cannot go on longer.
func matchPass(measured []recording.Run, pass []*advise.ModelledRun) (matched [][]*advise.ModelledRun, misfit int) {
	const early, none = 1, 3 // misfits
	matched = make([][]*advise.ModelledRun, len(measured))
	done := int64(0) // steps of pass[0]
	for k, run := range measured {
		if run.Loops > 1 {
			matched[k] = distinct(pass)
			return matched, misfit
		}
		fits := slices.IndexFunc(pass, func(m *advise.ModelledRun) bool {
			return (m.Minimizes == run.Minimizes() || m.InParts && !m.Minimizes) &&
				(m.Steps < 0 || run.Steps <= max(m.Steps, 1) || m.InParts && run.Minimizes())
		})
		if fits < 0 {
			misfit += none
			continue
		}
		if fits > 0 {
			pass, done, misfit = pass[fits:], 0, misfit+early*fits
		}
		m := pass[0]
		matched[k], done = pass[:1], done+run.Steps
		if m.InParts && !m.Minimizes && (m.Steps < 0 || done < m.Steps) {
			continue
		}
		if done < m.Steps {
			misfit += early
		}
		pass, done = pass[1:], 0
	}
	return matched, misfit + early*len(pass)
}

// distinct keeps the first execution of each command.
func distinct(runs []*advise.ModelledRun) (first []*advise.ModelledRun) {
	seen := map[advise.Place]bool{}
	for _, run := range runs {
		if !seen[run.Place] {
			seen[run.Place], first = true, append(first, run)
		}
	}
	return first
}

// add joins another run to this one.
func (r *Run) add(more Run) {
	steps := float64(max(r.Steps+more.Steps, 1))
	weight, moreWeight := float64(r.Steps)/steps, float64(more.Steps)/steps
	r.Bytes.Down = weight*r.Bytes.Down + moreWeight*more.Bytes.Down
	r.Bytes.Up = weight*r.Bytes.Up + moreWeight*more.Bytes.Up
	r.modelled = weight*r.modelled + moreWeight*more.modelled
	r.Steps += more.Steps
	r.loops += more.loops
	r.Seconds += more.Seconds
	r.CopySeconds += more.CopySeconds
	r.KernelWaitSeconds += more.KernelWaitSeconds
	r.SetupCopySeconds += more.SetupCopySeconds
	r.OwnSeconds += more.OwnSeconds
	r.UnexplainedSeconds += more.UnexplainedSeconds
	for _, c := range more.Copies {
		r.addCopy(c)
	}
	for _, c := range more.Causes {
		r.causeAt(c).Seconds += c.Seconds
	}
	for hook, seconds := range more.unexplained {
		r.unexplained[hook] += seconds
		r.fixesAt[hook] = append(r.fixesAt[hook], more.fixesAt[hook]...)
	}
	r.sort()
}

func sum(runs ...Run) Run {
	total := newRun()
	total.modelled = 0
	for _, run := range runs {
		total.add(run)
	}
	return total
}

// byLine adds up the runs of each command.
func (d *Diagnosis) byLine() (runs []Run) {
	for _, run := range d.Runs {
		at := slices.IndexFunc(runs, func(r Run) bool { return r.Place == run.Place && r.File != "" })
		if at < 0 {
			runs, at = append(runs, sum()), len(runs)
			runs[at].Place, runs[at].number = run.Place, run.number
		}
		runs[at].add(run)
	}
	return runs
}
