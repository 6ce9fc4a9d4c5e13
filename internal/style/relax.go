package style

import "github.com/mdsync/mdsync/md"

// A Relaxer is a fix that lets a minimizer change the box. It has up to three coordinates of its own.
type Relaxer interface {
	// Freedom returns how many.
	Freedom() int
	// Force returns its energy, and the forces on its coordinates, as of the last force pass.
	Force() (energy float64, force md.Vec)
	// Farthest returns the most that a coordinate may change at a time.
	Farthest() float64
	// BeginLine comes before a line search, and MoveBox sets the coordinates by their change since then.
	BeginLine(*Step)
	MoveBox(s *Step, by md.Vec)
	// EndLine reports whether its energy has changed.
	EndLine(*Step) bool
}

// EachRelaxer calls a function for those of the present run, each as the actor.
func (s *Step) EachRelaxer(do func(number int, relaxer Relaxer)) {
	number := 0
	for _, e := range s.set.fixes {
		if relaxer, is := e.Value.(Relaxer); is {
			earlier := s.actAs(e)
			do(number, relaxer)
			earlier.restore()
			number++
		}
	}
}
