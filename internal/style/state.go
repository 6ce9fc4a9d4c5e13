package style

import "slices"

// State is what a restart file holds of one fix.
type State struct {
	ID     string    `json:"id"`
	Style  string    `json:"style"`
	Values []float64 `json:"values"`
}

// Saves names the values that a restart file holds.
// If one has been read that has them for this id and style, they are set now.
func (d *Definition) Saves(values ...*float64) {
	d.entry.state = values
	at := slices.IndexFunc(d.set.saved, func(state State) bool {
		return state.ID == d.ID && state.Style == d.Style && len(state.Values) == len(values)
	})
	if at < 0 {
		return
	}
	for k, value := range d.set.saved[at].Values {
		*values[k] = value
	}
	d.entry.restored, d.set.saved = true, slices.Delete(d.set.saved, at, at+1)
}

// States returns what the fixes save, and what no fix has taken yet.
func (s *Set) States() []State {
	states := slices.Clone(s.saved)
	for _, e := range s.entries {
		state := State{ID: e.id, Style: e.style}
		for _, value := range e.state {
			state.Values = append(state.Values, *value)
		}
		if state.Values != nil {
			states = append(states, state)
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
func (s *Step) Continues() bool { return s.actor.restored && s.Ramp[0] < s.Scene.First }
