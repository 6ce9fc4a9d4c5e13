package kernel

import (
	"unsafe"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/md"
)

// Shift is the argument of the kernel that gives a rank's own ghosts their positions. It leaves their fourth lane
// undefined.
type Shift struct {
	Positions, Ghosts unsafe.Pointer
	Sources           []int32
	// The shift, for double and for mixed precision.
	Lengths Quad
	Quanta  [4]int32
}

func shiftFixed(s *Shift)  { shift(s, s.Quanta) }
func shiftDouble(s *Shift) { shift(s, s.Lengths) }

func shift[C coordinate](s *Shift, by [4]C) {
	ghosts, x, y, z := unsafe.Slice((*[4]C)(s.Ghosts), len(s.Sources)), by[0], by[1], by[2]
	for k, i := range s.Sources {
		from, ghost := (*[4]C)(unsafe.Add(s.Positions, uintptr(i)*unsafe.Sizeof(by))), &ghosts[k]
		ghost[0], ghost[1], ghost[2] = from[0]+x, from[1]+y, from[2]+z
	}
}

// Displacements is the argument of the displacement check. The assembly takes only whole clusters.
type Displacements struct {
	Now, Then []md.Vec
	Limit2    float64
}

// AnyMoved is true for a NaN too, so that the rebuild finds that atom.
func AnyMoved(d *Displacements) bool {
	for i := range d.Now {
		x, y, z := d.Now[i][0]-d.Then[i][0], d.Now[i][1]-d.Then[i][1], d.Now[i][2]-d.Then[i][2]
		if !(float64(x*x)+float64(y*y)+float64(z*z) <= d.Limit2) {
			return true
		}
	}
	return false
}

// Products is the argument of the kernel that sums v⊗v over whole clusters.
type Products struct {
	V    []md.Vec
	Sums [6]Quad // as an md.Tensor, each in four parts
}

func products(p *Products) {
	for k, sum := range atom.KineticTensor(p.V, nil, []float64{1: 1}) {
		p.Sums[k] = Quad{sum}
	}
}
