package output

import (
	"math"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
)

// Scene is what every frame of a run shares.
type Scene struct {
	md.Run
	Start     float64 // the time at the first step
	Units     md.Units
	Masses    []float64
	TotalMass float64 // at the first step
	Tail      potential.Tail
	Extensive map[string]bool // among the frames' values
}

// TimeAt rounds its product, so that every caller gets the same bits.
func (s *Scene) TimeAt(step int64) float64 {
	return s.Start + float64(float64(step-s.FirstStep)*s.Timestep)
}

// Frame is md.Frame. It shows an observer what it declared, and nothing else.
type Frame struct {
	Scene    *Scene
	At       int64
	Seconds  float64
	Declared md.Needs
	Arrays   *atom.Arrays
	Sums     *atom.Sums
	Bounds   md.Box
	Lost     atom.Loss
	// What fixes and computes gave at this step, by the names that the input uses: c_msd[4].
	Values   map[string]func() float64
	Computed map[string][]byte
}

func (f Frame) Step() int64                 { return f.At }
func (f Frame) Time() float64               { return f.Scene.TimeAt(f.At) }
func (f Frame) Elapsed() float64            { return f.Seconds }
func (f Frame) Box() md.Box                 { return f.Bounds }
func (f Frame) Units() md.Units             { return f.Scene.Units }
func (f Frame) Atoms() int64                { return f.Scene.Atoms - f.Lost.Atoms }
func (f Frame) Mass(atomType int32) float64 { return f.Scene.Masses[atomType] }

func (f Frame) Run() md.Run                { return f.Scene.Run }
func (f Frame) TotalMass() float64         { return f.Scene.TotalMass - f.Lost.Mass }
func (f Frame) TailEnergy() float64        { return f.Scene.Tail.Energy / f.Volume() }
func (f Frame) Extensive(name string) bool { return f.Scene.Extensive[name] }

func (f Frame) Volume() float64 { return (&atom.Space{Flat: f.Scene.Dimensions == 2}).Volume(f.Bounds) }

func (f Frame) Value(name string) float64 {
	if f.Values[name] == nil {
		fault.Raisef("read the value %s, which its Samples did not name", name)
	}
	return f.Values[name]()
}

func (f Frame) PerAtom(name string) []float64 {
	values, sampled := f.Computed[name]
	if !sampled {
		fault.Raisef("read the per-atom value %s, which its Samples did not name", name)
	}
	return atom.View[float64](values)[:len(f.IDs())]
}

func (f Frame) IDs() []int32         { return f.field(md.ID).ID() }
func (f Frame) Types() []int32       { return f.field(md.Type).Type() }
func (f Frame) Masks() []uint32      { return f.field(md.Mask).Mask() }
func (f Frame) Images() [][3]int32   { return f.field(md.Image).Image() }
func (f Frame) Positions() []md.Vec  { return f.field(md.X).X() }
func (f Frame) Velocities() []md.Vec { return f.field(md.V).V() }
func (f Frame) Forces() []md.Vec     { return f.field(md.F).F() }
func (f Frame) Energies() []float64  { return f.field(md.Energy).Energy() }

func (f Frame) ForceMax() float64  { return f.sum(md.ForceMax, "ForceMax").ForceMax }
func (f Frame) ForceNorm() float64 { return math.Sqrt(f.sum(md.ForceNorm, "ForceNorm").Force2) }

func (f Frame) Potential() float64 {
	return f.sum(md.Potential, "Potential").Potential + f.Scene.Tail.Energy/f.Bounds.Volume()
}

func (f Frame) Virial() float64 {
	return f.sum(md.Virial|md.VirialTensor, "Virial").Virial[0] + 3*f.Scene.Tail.Virial/f.Bounds.Volume()
}

func (f Frame) VirialTensor() md.Tensor { return f.withTail(f.sum(md.VirialTensor, "VirialTensor")) }

// VirialDiagonal returns xx, yy and zz.
func (f Frame) VirialDiagonal() md.Vec {
	tensor := f.withTail(f.sum(atom.VirialDiagonal, "VirialDiagonal"))
	return md.Vec(tensor[:])
}

func (f Frame) withTail(sums *atom.Sums) md.Tensor {
	tensor := sums.Virial.Tensor()
	for axis := range 3 {
		tensor[axis] += f.Scene.Tail.Virial / f.Bounds.Volume()
	}
	return tensor
}

func (f Frame) Kinetic() md.Tensor {
	tensor := f.sum(md.Kinetic, "Kinetic").Kinetic
	for k := range tensor {
		tensor[k] *= f.Scene.Units.ToEnergy
	}
	return tensor
}

func (f Frame) field(field md.Field) *atom.Arrays {
	if f.Declared.Fields&field == 0 {
		fault.Raisef("read field %v, which its Needs did not declare", field)
	}
	return f.Arrays
}

func (f Frame) sum(anyOf md.Sum, name string) *atom.Sums {
	if f.Declared.Sums&anyOf == 0 {
		fault.Raisef("read sum %s, which its Needs did not declare", name)
	}
	return f.Sums
}
