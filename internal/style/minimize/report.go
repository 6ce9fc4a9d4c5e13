package minimize

import "fmt"

// State is how far a system is from a minimum.
type State struct{ Energy, ForceNorm, ForceMax float64 }

// Report is what a minimization did.
type Report struct {
	Reason                string
	Initial, Final        State
	Previous              float64 // the energy before the last iteration
	Alpha                 float64 // the last step, in multiples of its direction
	Iterations, Evaluated int64
}

// String has the lines that parsers of LAMMPS's logs look for.
func (r Report) String() string {
	const layout = `Minimization stats:
  Stopping criterion = %s
  Energy initial, next-to-last, final = 
    %18.15g %18.15g %18.15g
  Force two-norm initial, final = %.8g %.8g
  Force max component initial, final = %.8g %.8g
  Final line search alpha, max atom move = %.8g %.8g
  Iterations, force evaluations = %d %d

`
	return fmt.Sprintf(layout, r.Reason, r.Initial.Energy, r.Previous,
		r.Final.Energy, r.Initial.ForceNorm, r.Final.ForceNorm,
		r.Initial.ForceMax, r.Final.ForceMax, r.Alpha, r.Alpha*r.Final.ForceMax, r.Iterations, r.Evaluated)
}
