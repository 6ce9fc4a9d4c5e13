package md

// Sum is a quantity reduced over all atoms, or several of them joined with |.
type Sum uint8

// The sums that an observer can ask for. Each is named after its method in Frame.
const (
	Kinetic Sum = 1 << iota
	Potential
	Virial
	VirialTensor
	ForceNorm
	ForceMax
)

// Needs is what an observer will read at one step. The zero value skips the step.
type Needs struct {
	Fields Field
	Sums   Sum
}

// With returns the union of two needs.
func (n Needs) With(other Needs) Needs { return Needs{n.Fields | other.Fields, n.Sums | other.Sums} }

// An Observer reads results as a run produces them.
type Observer interface {
	// Name identifies the observer in errors and in the transfer record.
	Name() string
	// Needs is called before each step, on every rank and from several
	// goroutines. Its answer must depend on the step alone.
	Needs(step int64) Needs
	// Observe is called on rank 0, in step order, for each step with needs. An
	// asynchronous strategy calls it while later steps run. An error ends the run.
	Observe(Frame) error
}

// A Sampler is an observer that also reads what fixes, computes and variables give.
type Sampler interface {
	Observer
	// Samples is called before each run. It names values as an input does: global ones, such as c_msd[4],
	// for Frame.Value, and per-atom ones, such as c_stress[1], for Frame.PerAtom.
	Samples() (global, perAtom []string)
}

// Run is what stays the same through one run.
type Run struct {
	FirstStep  int64
	Timestep   float64
	Atoms      int64 // at the first step
	Dimensions int
	Boundary   [3]string // the two faces of each axis, in LAMMPS's letters: pp, fs

	LastStep  int64   // unless something ends the run before
	TimeLimit float64 // the wall-clock seconds that the input allows from the first step on, or 0 for no limit
	Triclinic bool    // the input has given the box tilts of 0, and LAMMPS's files would list those
}

// A Frame is the system at one step, as far as the observer asked for it.
// Reading a field or a sum that Needs did not declare ends the run with an error
// that names it. Slices share one arbitrary atom order, must not be changed, and
// are valid until Observe returns.
//
// Only mdsync implements Frame, and it may gain methods.
type Frame interface {
	Step() int64
	Time() float64
	// Elapsed returns the wall-clock seconds from the run's first step to this one.
	Elapsed() float64
	Run() Run
	Box() Box
	// Volume returns the box's, or its area in two dimensions.
	Volume() float64
	Units() Units
	// Atoms returns the number of atoms in the whole system.
	Atoms() int64
	Mass(atomType int32) float64
	TotalMass() float64

	IDs() []int32
	Types() []int32
	Masks() []uint32
	Images() [][3]int32
	Positions() []Vec
	Velocities() []Vec
	Forces() []Vec
	Energies() []float64

	// Kinetic returns Σ m v⊗v as an energy: its trace is twice the kinetic energy.
	Kinetic() Tensor
	Potential() float64
	// TailEnergy returns the part of Potential that stands for the pairs beyond the cutoff.
	TailEnergy() float64
	// Virial returns Σ r·f over pairs. Declaring VirialTensor includes it.
	Virial() float64
	VirialTensor() Tensor
	// ForceNorm returns the length of the 3N-component force vector.
	ForceNorm() float64
	// ForceMax returns the largest force component's magnitude.
	ForceMax() float64

	// Value returns one of a Sampler's global values, and Extensive whether that grows with the number of atoms.
	Value(name string) float64
	Extensive(name string) bool
	// PerAtom returns one of its per-atom values, in the order of IDs, which Needs must declare.
	PerAtom(name string) []float64
}
