package output

import "strings"

// The names, among a frame's values, of the energy that fixes have taken from
// the system, and of what they add to its potential.
const Coupling, FixEnergy = "coupling energy", "fix energy"

// IsComputed reports whether a column is a per-atom compute's or a variable's.
func IsComputed(name string) bool {
	return strings.HasPrefix(name, "c_") || strings.HasPrefix(name, "v_")
}
