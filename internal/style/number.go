package style

import "strings"

// Number is an argument that is a constant or a variable.
type Number struct {
	Constant float64
	Variable string // as v_name, or empty
	// Evaluate is set during a run if the variable differs from atom to atom. It writes the peratom.Result.
	Evaluate func(*Step)
	perAtom  bool // it may
	value    Value
}

// Number reads one. Unless it is a variable, constant reads it.
func (d *Definition) Number(what string, constant func(what string) float64) *Number {
	if !d.More() || !strings.HasPrefix(d.Left[0], "v_") {
		return &Number{Constant: constant(what)}
	}
	n := &Number{Variable: d.Name(what)}
	d.entry.numbers = append(d.entry.numbers, n)
	return n
}

// Now returns the number at this step.
func (n *Number) Now(s *Step) float64 {
	if n.Variable == "" {
		return n.Constant
	}
	return s.Now(n.value)
}

// PerAtom lets the variable be of atom style.
func (n *Number) PerAtom() *Number {
	n.perAtom = true
	return n
}

func (n *Number) start(r *Resolver) {
	n.Evaluate = nil
	if n.perAtom && r.Algebra.PerAtom(r, r.Scope.Compile(n.Variable)) {
		_, n.Evaluate = r.Column(n.Variable)
	} else {
		n.value = r.Value(n.Variable)
	}
}
