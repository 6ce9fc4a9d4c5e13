package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/tools/advise"
	"github.com/mdsync/mdsync/internal/tools/recording"
)

// Cause is a line that made LAMMPS copy.
type Cause struct {
	advise.Place
	Style   string  `json:"style"`
	Seconds float64 `json:"seconds"`
	Share   float64 `json:"share"` // of the run's time
	Bytes   float64 `json:"bytes_per_slot_step"`
	// Shared is set if other lines act at the same hook. The model has then divided the hook's time among them.
	Shared  bool   `json:"shared"`
	Why     string `json:"why"`
	Instead string `json:"instead"`
}

// causeAt returns the run's entry for a cause's line, which starts with no cost.
func (r *Run) causeAt(like Cause) *Cause {
	at := slices.IndexFunc(r.Causes, func(c Cause) bool { return c.Place == like.Place && c.Style == like.Style })
	if at < 0 {
		like.Seconds, like.Bytes = 0, 0
		r.Causes, at = append(r.Causes, like), len(r.Causes)
	}
	return &r.Causes[at]
}

func linesOf(runs []*advise.ModelledRun) (lines []advise.Line) {
	for _, run := range runs {
		lines = append(lines, run.Lines...)
	}
	return lines
}

type test = func(advise.Line) bool

func actsAt(hook recording.Hook) test {
	return func(line advise.Line) bool { return slices.Contains(line.Hooks, hook) }
}

func onHost(line advise.Line) bool { return !line.OnGPU }

func onGPU(line advise.Line) bool { return line.OnGPU }

func startsWith(prefixes ...string) test {
	return func(line advise.Line) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(line.Style, prefix) })
	}
}

// A stack has only the base class of the Nosé-Hoover fixes.
var integrators = startsWith("fix nve", "fix nvt", "fix npt", "fix nph")

// ofClass matches "fix temp/csvr" with FixTempCSVR, and any pair style with a class Pair….
func ofClass(class string) test {
	name := strings.ToLower(strings.TrimSuffix(class, "Kokkos"))
	for _, kind := range []string{"pair", "bond", "angle", "dihedral", "improper"} {
		if strings.HasPrefix(name, kind) {
			return startsWith(kind + "_style")
		}
	}
	switch {
	case name == "fixnh":
		return startsWith("fix nvt", "fix npt", "fix nph")
	case name != "" && !strings.HasPrefix(name, "fix"):
		return startsWith("kspace_style")
	}
	plain := strings.NewReplacer("/kk", "", "/", "", " ", "", "_", "")
	return func(line advise.Line) bool { return plain.Replace(line.Style) == name }
}

// where returns the lines that pass all tests, each once.
func where(lines []advise.Line, tests ...test) (found []advise.Line) {
	for _, line := range lines {
		fails := slices.ContainsFunc(tests, func(passes test) bool { return !passes(line) })
		if !fails && !slices.ContainsFunc(found, func(l advise.Line) bool { return l.Place == line.Place }) {
			found = append(found, line)
		}
	}
	return found
}

// source is copies that have the same lines to blame.
type source struct {
	recording.Site
	way               recording.Way
	perAtom, isBuffer bool
}

// suspects returns the lines that may have caused some copies. The stack is better evidence than the model.
func (s source) suspects(lines []advise.Line) []advise.Line {
	if !s.perAtom && s.ForMessages {
		if s.isBuffer || s.Hook != recording.Exchange {
			return where(lines, actsAt(recording.ForwardComm))
		}
		return nil
	}
	if !s.perAtom {
		return where(lines, ofClass(s.Class))
	}
	if s.Hook == recording.Loop && s.way == recording.Up { // output changes no array
		lines = slices.DeleteFunc(slices.Clone(lines), actsAt(recording.Output))
	}
	choices := [][]advise.Line{where(lines, ofClass(s.Class), onHost)}
	if strings.HasSuffix(s.Class, "Kokkos") {
		choices = append(choices, where(lines, startsWith("fix_modify"), actsAt(s.Hook)))
	}
	if s.Class == "" {
		choices = append(choices, where(lines, actsAt(s.Hook), onHost))
	}
	// A loop on the host copies around every style that it calls on the GPU.
	choices = append(choices, where(lines, startsWith("run_style")),
		where(lines, ofClass(s.Class)), where(lines, actsAt(s.Hook), onHost))
	if s.Hook == recording.ForwardComm || s.Hook == recording.ReverseComm ||
		s.Hook == recording.Loop && s.way == recording.Up {
		choices = append(choices, where(lines, actsAt(recording.Exchange), onHost))
	}
	if s.Hook == recording.Neighbor {
		choices = append(choices, where(lines, actsAt(recording.Forces), onHost))
	}
	// Another release or build may have a fix on the host that our table has on the GPU.
	notIntegrator := func(line advise.Line) bool { return !integrators(line) }
	if only := where(lines, actsAt(s.Hook), startsWith("fix "), notIntegrator); len(only) == 1 {
		choices = append(choices, only)
	}
	for _, choice := range choices {
		if choice != nil {
			return choice
		}
	}
	return nil
}

// explainable is the share of a source's copies that its suspects can have made, if they act only now and then.
func (r *Run) explainable(s source, suspects []advise.Line, visits float64) float64 {
	const slack = 1.5
	hasInterval := s.Hook == recording.EndOfStep || s.Hook == recording.Loop
	if !hasInterval || !s.perAtom || s.Class != "" || r.Steps == 0 {
		return 1
	}
	expected := float64(r.loops) // there is always output at the last step
	for _, line := range suspects {
		expected += float64(r.Steps) / float64(line.Interval)
	}
	if visits <= slack*expected {
		return 1
	}
	return expected / visits
}

// explain lists the run's copies, and charges each to lines, to LAMMPS itself, or to nothing that is known.
func (r *Run) explain(rows []recording.Row, lines []advise.Line) {
	var sources []source
	totals, visits := map[source]recording.Total{}, map[source]float64{}
	for _, row := range rows {
		s := source{row.Site, row.Way, row.PerAtom, strings.Contains(row.Array, "buf")}
		if _, seen := totals[s]; !seen {
			sources = append(sources, s)
		}
		totals[s], visits[s] = totals[s].Plus(row.Total), max(visits[s], row.Count())
	}
	// A line gets the reason of its costliest source.
	slices.SortStableFunc(sources, func(a, b source) int {
		return cmp.Compare(totals[b].Seconds(), totals[a].Seconds())
	})
	r.UnexplainedSeconds = r.CopySeconds // which also has the rows that the library had no room for
	for _, s := range sources {
		total, suspects := totals[s], s.suspects(lines)
		explained := r.explainable(s, suspects, visits[s])
		switch once := visits[s] <= float64(r.loops); {
		case s.Hook == recording.Setup || suspects == nil && (!s.perAtom || once):
			r.OwnSeconds += total.Seconds()
			explained = 1
		case suspects == nil:
			explained = 0
		default:
			r.charge(s, suspects, total.Times(explained))
		}
		r.UnexplainedSeconds = max(r.UnexplainedSeconds-explained*total.Seconds(), 0)
		if explained < 1 {
			hook := shownHook(s.Hook, s.way, lines)
			r.unexplained[hook] += (1 - explained) * total.Seconds()
			for _, line := range where(lines, actsAt(s.Hook), startsWith("fix "), onGPU) {
				r.fixesAt[hook] = append(r.fixesAt[hook], fmt.Sprintf("%s (%v)", line.Style, line.Place))
			}
		}
	}
	for k := range rows {
		rows[k].Hook = shownHook(rows[k].Hook, rows[k].Way, lines)
	}
	r.addRows(rows)
}

// shownHook names the loop's own copies for output, unless a force style may have caused some.
func shownHook(hook recording.Hook, way recording.Way, lines []advise.Line) recording.Hook {
	hostForces := where(lines, actsAt(recording.Forces), onHost)
	if hook == recording.Loop && way == recording.Down && lines != nil && hostForces == nil {
		return recording.Output
	}
	return hook
}

// charge divides some copies among lines, by their shares in the model.
func (r *Run) charge(s source, suspects []advise.Line, total recording.Total) {
	const least = 1e-6 // for lines that the model expects to be free
	weights := 0.0
	for _, line := range suspects {
		weights += max(line.Bytes, least)
	}
	for _, line := range suspects {
		part := total.Times(max(line.Bytes, least) / weights)
		cause := r.causeAt(Cause{Place: line.Place, Style: line.Style})
		cause.Seconds += part.Seconds()
		cause.Shared = cause.Shared || len(suspects) > 1 && part.Seconds() >= cause.Seconds/10
		if s.perAtom {
			cause.Bytes += r.perSlotAndStep(part.Bytes())
		}
		if cause.Why == "" {
			cause.Why, cause.Instead = reasons(line, s.perAtom)
		}
	}
}

func reasons(line advise.Line, perAtom bool) (why, instead string) {
	switch {
	case line.Style == "MPI":
		return "These copies are made only because MPI is not GPU-aware, so LAMMPS packs its messages on the host.",
			"Use a GPU-aware MPI. If yours is one, tell LAMMPS so with -pk kokkos gpu/aware on."
	case line.Because != "":
		return line.Because + ".", line.Instead
	case perAtom:
		return "Our table of styles has it on the GPU, but in this build or with these arguments it copies atoms.",
			"See with lmp -h whether this build has its /kk form."
	}
	return "It runs on the GPU, and copies arrays of its own.", "No other way of writing it is known to avoid that."
}
