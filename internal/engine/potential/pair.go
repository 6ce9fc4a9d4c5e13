// Package potential holds the interactions in the form that devices evaluate.
package potential

import (
	"regexp"
	"slices"
)

// MaxTypes limits the number of atom types.
const MaxTypes = 255

// Pair is a run's interaction: the sum of its parts.
type Pair struct {
	Parts []Part
	// ForceStages come before each force pass, in order.
	ForceStages []ForceStage
	// Excluded says, by type, which pairs do not see each other. It may be nil.
	Excluded [][]bool

	longest float64
}

// NoStyle names the part of a run that has no pair style. It acts between no atoms.
const NoStyle = "none"

// Part is one pair style's share.
type Part struct {
	Style string
	Form
	Cutoffs [][]float64 // by types, from 1. Where one is 0, the part does not act
	// Tails holds ∫r²E dr past the cutoff and −⅓∫r³E′ dr, if the energy and the pressure count a uniform fluid there.
	Tails [][]Tail
}

// Form is what a kernel evaluates: *LJ, *EAM, *Table, or *ManyBody.
type Form interface{ work() Work }

// Work is what a force stage computes.
type Work int

const (
	Pairs          Work = iota // a part's forces, each atom's from its own list
	Densities                  // EAM's F′, which its Pairs then need
	ManyBodyForces             // a many-body part's forces, on each atom and on its neighbours
)

// Halo is what the ranks exchange after a force stage.
type Halo int

const (
	NoHalo  Halo = iota
	Forward      // F′ goes from the owners to their ghosts
	Reverse      // what bonds did to ghosts goes back to the owners
)

// ForceStage is one pass over the atoms.
type ForceStage struct {
	Part int
	Work
	Halo
	// First marks the first that adds to the forces.
	First bool
}

// NewPair plans the force stages of at least one part.
func NewPair(parts ...Part) Pair {
	p := Pair{Parts: parts}
	for k, part := range parts {
		for _, cutoffs := range part.Cutoffs {
			p.longest = max(p.longest, slices.Max(cutoffs))
		}
		if part.work() == ManyBodyForces {
			p.ForceStages = append(p.ForceStages, ForceStage{Part: k, Work: ManyBodyForces})
		}
	}
	if p.ForceStages != nil { // they all share one halo
		p.ForceStages[len(p.ForceStages)-1].Halo = Reverse
	}
	for k, part := range parts {
		if part.work() == Densities {
			p.ForceStages = append(p.ForceStages, ForceStage{Part: k, Work: Densities, Halo: Forward})
		}
		if part.work() != ManyBodyForces && len(parts) > 1 {
			p.ForceStages = append(p.ForceStages, ForceStage{Part: k, Work: Pairs})
		}
	}
	if first := slices.IndexFunc(p.ForceStages, func(s ForceStage) bool { return s.Work != Densities }); first >= 0 {
		p.ForceStages[first].First = true
	}
	return p
}

// ByTypes tabulates a value for each pair of types, counted from 1.
func ByTypes[T any](types int, value func(a, b int) T) [][]T {
	table := make([][]T, types+1)
	for a := range table {
		table[a] = make([]T, types+1)
		for b := 1; a > 0 && b <= types; b++ {
			table[a][b] = value(a, b)
		}
	}
	return table
}

// Everywhere says of any two types that a part acts between them.
func Everywhere(_, _ int) bool { return true }

// Fused reports whether the force pass itself evaluates the only part. If not, it adds up what the force stages found.
func (p *Pair) Fused() bool { return len(p.Parts) == 1 && !p.Has(ManyBodyForces) }

// Has reports whether any part's first force stage does such work.
func (p *Pair) Has(work Work) bool {
	return slices.ContainsFunc(p.Parts, func(part Part) bool { return part.work() == work })
}

// Excludes reports whether two types do not see each other.
func (p *Pair) Excludes(a, b int32) bool { return p.Excluded != nil && p.Excluded[a][b] }

// PartCutoff returns the range of one part between two types.
func (p *Pair) PartCutoff(part int, a, b int32) float64 {
	if p.Excludes(a, b) {
		return 0
	}
	return p.Parts[part].Cutoffs[a][b]
}

// Cutoff returns the range of the interaction between two types.
func (p *Pair) Cutoff(a, b int32) (cutoff float64) {
	for part := range p.Parts {
		cutoff = max(cutoff, p.PartCutoff(part, a, b))
	}
	return cutoff
}

// MaxCutoff returns the longest range of any pair of types.
func (p *Pair) MaxCutoff() float64 { return p.longest }

var acceleratorSuffix = regexp.MustCompile(`/(kk(/device|/host)?|gpu|opt|omp)$`)

// WithoutSuffix returns a LAMMPS style's name without the accelerator that it asks for.
func WithoutSuffix(style string) string { return acceleratorSuffix.ReplaceAllString(style, "") }
