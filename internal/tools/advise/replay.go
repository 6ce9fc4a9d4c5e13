package advise

import (
	"fmt"
	"slices"
	"sync"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/style/imitate"
)

// replays returns what each line of each run copies under full: the bytes that the advice gives it.
func (s *survey) replays() map[*shape]map[string]imitate.Copies {
	var known sync.Map
	replays, steps := map[*shape]map[string]imitate.Copies{}, s.countedSteps()
	for _, run := range s.shapes {
		slots := s.slots(run, run.atoms, s.ranks())
		replays[run] = map[string]imitate.Copies{}
		for _, a := range run.actors {
			if a.blamed() && a.role != writing {
				replays[run][a.label()] = imitate.Copies{Slots: slots, Bytes: func(cured []string) (down, up float64) {
					bytes := fault.Once(&known, fmt.Sprint(run.key, cured), func() map[string]Traffic {
						return s.beyondOutput(run, cured, steps)
					})[a.label()]
					return bytes.Down, bytes.Up
				}}
			}
		}
	}
	return replays
}

// beyondOutput divides among a run's lines what they copy beyond the output, which a prediction has for itself.
func (s *survey) beyondOutput(whole *shape, curedLabels []string, steps int64) map[string]Traffic {
	run, labels, writers := *whole, map[Place]string{}, map[Place]bool{}
	for _, a := range run.actors {
		labels[a.Place], writers[a.Place] = a.label(), a.role == writing
	}
	run.actors = slices.DeleteFunc(slices.Clone(run.actors), func(a actor) bool {
		return a.name == imitate.UnawareMPI && slices.Contains(curedLabels, a.name)
	})
	run.actors = appendCured(nil, run.actors, func(at Place) bool { return slices.Contains(curedLabels, labels[at]) })
	total, causes := s.causes(&run, steps)
	output := run.countCopies(appendCured(nil, run.actors, func(at Place) bool { return !writers[at] }), steps)
	causes = slices.DeleteFunc(causes, func(c Cause) bool { return writers[c.Place] })
	sum, shares := 0.0, map[string]Traffic{}
	for _, c := range causes {
		sum += c.Bytes
	}
	for _, c := range causes {
		shares[labels[c.Place]] = Traffic{max(total.Down-output.Down, 0) * c.Bytes / sum,
			max(total.Up-output.Up, 0) * c.Bytes / sum}
	}
	return shares
}

func (a *actor) label() string {
	if a.name == imitate.UnawareMPI {
		return a.name
	}
	return fmt.Sprintf("%s (%v)", a.name, a.Place)
}
