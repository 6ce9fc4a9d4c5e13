package potential

import "math"

// With s = σ²/r², and d the vector from the other atom, inside the cutoff:
//
//	E = 4ε [s³(s³ − 1) − offset]
//	F = (48ε/σ²) s⁴(s³ − ½) d

// LJTerm is the Lennard-Jones interaction of one pair of types.
type LJTerm struct {
	Epsilon, Sigma, Cutoff float64
	Offset                 float64 // s³(s³ − 1) at the cutoff when the energy is shifted
}

// ForceScale returns 48ε/σ².
func (t LJTerm) ForceScale() float64 {
	if t.Sigma == 0 {
		return 0
	}
	return 48 * t.Epsilon / (t.Sigma * t.Sigma)
}

// LJ holds a term for each pair of types, counted from 1.
type LJ struct{ Terms [][]LJTerm }

func (*LJ) work() Work { return Pairs }

// LJPart makes a part of the terms, which it shifts if asked.
func LJPart(types int, shift bool, termOf func(a, b int) LJTerm) Part {
	terms := ByTypes(types, func(a, b int) LJTerm {
		term := termOf(min(a, b), max(a, b))
		if shift && term.Cutoff > 0 {
			s3 := math.Pow(term.Sigma/term.Cutoff, 6)
			term.Offset = s3 * (s3 - 1)
		}
		return term
	})
	return Part{
		Style: "lj/cut", Form: &LJ{terms},
		Cutoffs: ByTypes(types, func(a, b int) float64 { return terms[a][b].Cutoff }),
	}
}

// Fluid returns the potential with ε = σ = 1 for all types.
func Fluid(types int, cutoff float64) Pair {
	return NewPair(LJPart(types, false, func(_, _ int) LJTerm { return LJTerm{Epsilon: 1, Sigma: 1, Cutoff: cutoff} }))
}
