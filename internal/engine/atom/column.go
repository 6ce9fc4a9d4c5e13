package atom

// Column is a named per-atom value that a style keeps, such as where each atom started.
// Columns lie side by side in the field PerAtomState, so they follow their atoms.
type Column struct {
	Name   string
	Width  int // in float64s
	Offset int // within an atom's row, during a run
}
