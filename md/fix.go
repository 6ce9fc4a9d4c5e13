package md

// Hook is a point in a time step at which a fix acts, or several of them joined with |.
type Hook uint16

// The hooks, in the order of a step.
const (
	BeforeDrift Hook = 1 << iota // before the first half-kick
	AfterDrift                   // before the lists and the forces
	AfterForces                  // before the second half-kick, and also at a run's first step
	EndOfStep                    // before output
)

// Access is what a fix will do at one step. The zero value skips the step.
type Access struct {
	At Hook
	// Reads are copied to the host if they are stale there. Before the forces, F, Energy
	// and the potential's sums are those of the step before.
	Reads Needs
	// Writes are read too, and go back when the device next needs them. Only X, V and F can be written.
	Writes Field
}

// A Fix changes the atoms during a run, on the host. Its methods are called on
// every rank, and at the same time where ranks are goroutines.
type Fix interface {
	// Name identifies the fix in errors and in the transfer record.
	Name() string
	// Access is asked ahead of each step. Its answer must depend on the step alone.
	Access(step int64) Access
	// Apply is called at each hook that Access named. An error ends the run.
	Apply(Hook, State) error
}

// A State is a frame that holds one rank's atoms and the whole system's sums.
// The slices of the fields in Access.Writes may be changed.
//
// Only mdsync implements State, and it may gain methods.
type State interface {
	Frame
	Timestep() float64
	// AddUp replaces each value by its sum over the ranks. All ranks must call it alike.
	AddUp(values []float64)
}
