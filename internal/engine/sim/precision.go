package sim

import "github.com/mdsync/mdsync/internal/input/config"

// Under --precision auto, only the steps of dynamics are in mixed precision. All that an input
// can read outside them is in double, since it may take differences of nearly equal values.

// isDouble reports whether all of a run is in double precision.
func (m *machine) isDouble(stage *config.Stage) bool {
	moves := m.styles.Integrates() || len(m.options.Fixes) > 0
	// A line search compares energies that differ in their last digits.
	return m.options.Precision == "double" || stage.Minimize != nil ||
		m.options.Precision == "auto" && (stage.Run.Steps == 0 || !moves)
}

// endsInDouble reports whether the last step of dynamics is, because the input goes on to read its results.
func (m *machine) endsInDouble() bool { return m.options.Precision == "auto" && m.readsResults }

// precision names that of the steps, for the log and the summary.
func (m *machine) precision() string {
	switch {
	case m.options.Precision != "auto":
		return m.options.Precision
	case m.hasMixedSteps:
		return "mixed"
	}
	return "double"
}

// mayReadAnything is for a dry play that has had to guess, so that the real one may read what it did not.
func (m *machine) mayReadAnything() {
	m.lateNeeds, m.readsResults, m.hasMixedSteps = everyTally, true, true
}
