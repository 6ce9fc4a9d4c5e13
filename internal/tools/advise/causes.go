package advise

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mdsync/mdsync/internal/style/kokkos"
)

// guessedSteps is the length of a run that does not say.
const guessedSteps = 1000

// countedSteps returns how many steps of each run can be followed in a moment.
func (s *survey) countedSteps() int64 {
	const mostSteps, budget = 5000, 4_000_000 // steps of one pass; of all, times their actors
	seen, work := map[string]bool{}, int64(1)
	for _, shape := range s.shapes {
		if !seen[shape.key] {
			seen[shape.key], work = true, work+int64((3*len(shape.actors)+2)*(len(shape.actors)+4))
		}
	}
	return min(max(budget/work, 1), mostSteps)
}

// countEach counts the copies of each run, and finds its causes. The result is by the shapes' keys.
func (s *survey) countEach() map[string]*Run {
	distinct, steps := map[string]*Run{}, s.countedSteps()
	for _, shape := range s.shapes {
		if distinct[shape.key] == nil {
			run := &Run{}
			run.Bytes, run.Causes = s.causes(shape, steps)
			distinct[shape.key] = run
		}
	}
	return distinct
}

// weight returns a run's steps, or a guess at them. One of no steps counts only for its set-up.
func (s *shape) weight() float64 {
	switch {
	case s.steps < 0:
		return guessedSteps
	case slices.ContainsFunc(s.actors, func(a actor) bool { return a.role == starting }):
		return float64(max(s.steps, 1))
	}
	return float64(s.steps)
}

func (s *survey) explain() {
	distinct := s.countEach()
	for _, shape := range s.shapes {
		own := *distinct[shape.key]
		own.Place, own.Steps, own.weight = shape.Place, max(shape.steps, 0), shape.weight()
		own.Time = s.time(shape, own.Bytes)
		s.Runs = append(s.Runs, own)
	}
}

// appendCured appends the actors as they would be if some lines copied nothing.
// A force style or an integrator is still needed, on the GPU.
func appendCured(rest, actors []actor, lines func(Place) bool) []actor {
	for _, a := range actors {
		switch {
		case !a.blamed() || !lines(a.Place):
		case a.role == pairing || a.role == forcing:
			a.Style = onGPU(a.role, 0)
		case a.role == fixing && a.Hooks&kokkos.InitialIntegrate != 0:
			a.Style, _ = kokkos.Lookup("fix", "nve")
		default:
			continue
		}
		rest = append(rest, a)
	}
	return rest
}

func (a *actor) blamed() bool { return !a.OnGPU }

// causes gives each line what its removal would save.
// What lines hide of each other, they share by how much of their own is hidden.
func (s *survey) causes(shape *shape, steps int64) (Traffic, []Cause) {
	s.stopIfTold()
	total, causes := shape.countCopies(shape.actors, steps), []Cause{}
	var hidden []float64
	unexplained := total.Both()
	scratch := make([]actor, 0, len(shape.actors))
	without := func(lines func(Place) bool) Traffic {
		return shape.countCopies(appendCured(scratch, shape.actors, lines), steps)
	}
	for _, a := range shape.actors {
		if !a.blamed() || slices.ContainsFunc(causes, func(c Cause) bool { return c.Place == a.Place }) {
			continue
		}
		alone := without(func(p Place) bool { return p != a.Place })
		saved := max(total.Both()-without(func(p Place) bool { return p == a.Place }).Both(), 0)
		causes = append(causes, Cause{
			Place: a.Place, Style: a.name, Bytes: saved, Alone: saved, Why: why(&a, shape, alone),
			Instead: s.instead(&a),
		})
		hidden = append(hidden, max(alone.Both()-saved, 0))
		unexplained -= saved
	}
	for k := range causes {
		if all := floats.Sum(hidden); all > 0 && unexplained > 0 {
			causes[k].Bytes += unexplained * hidden[k] / all
		}
	}
	causes = slices.DeleteFunc(causes, func(c Cause) bool { return c.Bytes < 1e-9 })
	slices.SortStableFunc(causes, func(a, b Cause) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(b.Alone, a.Alone))
	})
	return total, causes
}

func often(interval int64) string {
	if interval == 1 {
		return "at every step"
	}
	return fmt.Sprintf("every %d steps", interval)
}

// why says what crosses for a line, and how often.
func why(a *actor, shape *shape, alone Traffic) string {
	const atRebuilds = kokkos.PreExchange | kokkos.PreNeighbor | kokkos.PostNeighbor
	when := often(1)
	switch {
	case a.forcesBuilds:
		when = fmt.Sprintf("at every list build, which it also forces %s", often(a.interval))
	case a.role == sorting && a.interval > shape.rebuilds:
		when = often(a.interval)
	case a.role == keeping || a.role == sorting || a.role == listing || a.role == fixing && a.Hooks&^atRebuilds == 0:
		when = "at every list build, " + often(shape.rebuilds)
	case a.role == writing || a.role == starting || a.role == fixing && a.Hooks == kokkos.EndOfStep:
		when = often(a.interval)
	}
	what := "every stale array is copied to the host and back"
	switch {
	case a.role == writing:
		what = "every stale array is copied to the host, whatever is written,"
	case a.role == starting:
		what = "the arrays are copied to the host and back several times"
	case a.role == relaying:
		what = "the positions are copied to the host and back"
	case a.role == returning:
		what = "the forces are copied to the host and back"
	case a.role == listing || a.role == fixing && a.Writes == 0 && a.trips == nil:
		what = "every stale array is copied to the host"
	case a.role == fixing && a.Reads == 0:
		what = "the positions and velocities are copied to the host and back many times"
	case a.Reads != 0 && a.Reads != all:
		what = fmt.Sprintf("what is stale of %v is copied to the host, and %v is copied back", a.Reads, a.Writes)
	}
	return fmt.Sprintf("%s, so %s %s. Alone, it would copy %.3g bytes down and %.3g up.",
		cmp.Or(a.because, "It has no GPU (/kk) form"), what, when, alone.Down, alone.Up)
}
