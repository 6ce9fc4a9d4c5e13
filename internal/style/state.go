package style

import (
	"slices"

	"github.com/mdsync/mdsync/internal/engine/atom"
)

// State is what a restart file holds of one fix.
type State struct {
	ID     string    `json:"id"`
	Style  string    `json:"style"`
	Values []float64 `json:"values"`
	// CountsSteps makes the values useless once the steps are renumbered.
	CountsSteps bool `json:"counts_steps,omitempty"`
}

// Saves names the values that a restart file holds.
// If one has been read that has them for this id and style, they are set now.
func (d *Definition) Saves(values ...*float64) {
	d.SavesList(func() (list []float64) {
		for _, value := range values {
			list = append(list, *value)
		}
		return list
	}, func(list []float64) bool {
		if len(list) != len(values) {
			return false
		}
		for k, value := range list {
			*values[k] = value
		}
		return true
	})
}

// SavesList is Saves for a state whose length varies. restore reports whether a stored one fits the fix.
func (d *Definition) SavesList(save func() []float64, restore func([]float64) bool) {
	d.entry.state = save
	at := slices.IndexFunc(d.set.saved, func(state State) bool { return state.ID == d.ID && state.Style == d.Style })
	if at >= 0 && restore(d.set.saved[at].Values) {
		d.entry.restored, d.set.saved = true, slices.Delete(d.set.saved, at, at+1)
	}
}

// States returns what the fixes save, and what no fix has taken yet.
func (s *Set) States() []State {
	states := slices.Clone(s.saved)
	for _, e := range s.entries {
		if e.state == nil {
			continue
		}
		if values := e.state(); atom.Finite(values...) { // JSON has no other numbers
			states = append(states, State{e.ID, e.Style, values, e.countsSteps})
		}
	}
	return states
}

// Offer keeps some states for the fixes that are defined next. It returns those of the last offer that none took.
func (s *Set) Offer(states []State) (left []State) {
	left, s.saved = s.saved, slices.Clone(states)
	return left
}

// Continues reports whether the actor goes on with a run that a restart cut in the middle of its ramps.
func (s *Step) Continues() bool { return s.actor.restored && s.Ramp[0] < s.FirstStep }
