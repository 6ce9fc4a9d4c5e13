package advise

import (
	"cmp"
	"slices"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/datafile"
	"github.com/mdsync/mdsync/internal/style/kokkos"
	"github.com/mdsync/mdsync/internal/tools/recording"
	"github.com/mdsync/mdsync/internal/tools/ticket"
)

// Model says which lines of a recorded script act at which hook. The recording says what they cost.
type Model struct {
	// Passes has the runs in the order in which they are executed, for each way that the script's conditions may go.
	Passes  [][]*ModelledRun
	Scripts []Text
	Headers map[string]datafile.Header // of the data files, by the script's names for them
	Logs    []string                   // that the script opens
	Assumed []string
}

// ModelledRun is one execution of a run or minimize command.
type ModelledRun struct {
	Place
	Steps     int64 // −1 if it is unknown
	Minimizes bool
	InParts   bool // it may go through the loop several times, as with run … every
	Bytes     Traffic
	Lines     []Line
}

// Line is a line's part in a run. One line may have several.
type Line struct {
	Place
	Style string
	OnGPU bool
	Hooks []recording.Hook
	// Interval is the steps from one call at end_of_step, or one output, to the next.
	Interval int64
	// Bytes is the whole line's share of the modelled copies, for each slot and step.
	Bytes            float64
	Because, Instead string
}

var hooksOfRoles = map[role][]recording.Hook{
	pairing:   {recording.Forces, recording.Loop},
	forcing:   {recording.Forces, recording.Loop},
	writing:   {recording.Output, recording.Loop},
	keeping:   {recording.Exchange, recording.Sort},
	sorting:   {recording.Sort},
	listing:   {recording.Neighbor},
	relaying:  {recording.ForwardComm},
	returning: {recording.ReverseComm},
}

// ModelOf reads the script of options.Job.
func ModelOf(options Options) (model *Model, err error) {
	defer fault.Catch(&err)
	s := readSource(ticket.Ticket{Input: options.Job.Path}, options).survey(nil)
	counted, lines := s.countEach(), map[string][]Line{}
	for _, shape := range s.shapes {
		if lines[shape.key] == nil {
			lines[shape.key] = s.linesOf(shape, counted[shape.key].Causes)
		}
	}
	model = &Model{Scripts: s.scripts, Headers: s.headers, Logs: s.logs, Assumed: s.Assumed}
	for _, gap := range s.Gaps {
		model.Assumed = append(model.Assumed, "no line that copies is missed, though "+gap)
	}
	for _, pass := range s.passes {
		var runs []*ModelledRun
		for _, shape := range pass.runs {
			runs = append(runs, &ModelledRun{
				Place: shape.Place, Steps: shape.steps, Minimizes: shape.minimizes, InParts: shape.inParts,
				Bytes: counted[shape.key].Bytes, Lines: lines[shape.key],
			})
		}
		model.Passes = append(model.Passes, runs)
	}
	return model, nil
}

func (s *survey) linesOf(shape *shape, causes []Cause) (lines []Line) {
	for _, a := range shape.actors {
		if a.name == "" { // the minimizer itself
			continue
		}
		line := Line{
			Place: a.Place, Style: a.name, OnGPU: a.OnGPU, Hooks: hooksOfRoles[a.role], Interval: max(a.interval, 1),
		}
		for hook := kokkos.Hook(1); a.role == fixing && hook <= a.Hooks; hook <<= 1 {
			if a.Hooks&hook != 0 {
				line.Hooks = append(line.Hooks, recording.Hook(hook.String()))
			}
		}
		if at := slices.IndexFunc(causes, func(c Cause) bool { return c.Place == a.Place }); at >= 0 {
			line.Bytes = causes[at].Bytes
		}
		if a.blamed() {
			line.Because, line.Instead = cmp.Or(a.because, "It has no GPU (/kk) form"), s.instead(&a)
		}
		lines = append(lines, line)
	}
	return lines
}
