package potential

import "slices"

// The embedded-atom method:
//
//	ρᵢ = Σⱼ ρⱼᵢ(r)
//	E  = Σᵢ Fᵢ(ρᵢ) + Σ_pairs φ(r)
//	F  = −[F′ᵢ ρ′ⱼᵢ + F′ⱼ ρ′ᵢⱼ + φ′] d/r
//
// r·φ is what gets tabulated.

// EAM holds every function of a potential as rows of one table.
type EAM struct {
	Cutoff  float64
	Dr      float64
	Drho    float64
	RhoMax  float64 // F goes on linearly above it
	RRows   int     // in each function of r
	RhoRows int     // in each function of ρ
	Rows    []Row

	// Where each function starts in Rows, by types counted from 1.
	Embedding []int32
	Density   [][]int32 // [source][target]
	RPhi      [][]int32
}

func (*EAM) work() Work { return Densities }

// Part makes one that acts between some types. A type that has no partner is not embedded.
func (e EAM) Part(acts func(a, b int) bool) Part {
	types := len(e.Embedding) - 1
	cutoffs := ByTypes(types, func(a, b int) float64 { return map[bool]float64{true: e.Cutoff}[acts(a, b)] })
	e.Embedding = slices.Clone(e.Embedding)
	for t := 1; t <= types; t++ {
		if slices.Max(cutoffs[t]) == 0 {
			e.Embedding[t] = NotEmbedded
		}
	}
	return Part{Style: "eam", Form: &e, Cutoffs: cutoffs}
}

// NotEmbedded stands in Embedding for a type that has no F.
const NotEmbedded = -1

// Embed returns F and F′ for one atom.
func (e *EAM) Embed(atomType int32, rho float64) (energy, slope float64) {
	if e.Embedding[atomType] == NotEmbedded {
		return 0, 0
	}
	perDrho := 1 / e.Drho
	position := float64(rho * perDrho)
	index, p := 0, position
	if position >= float64(e.RhoRows) {
		index, p = e.RhoRows-1, 1
	} else if position > 0 {
		index = int(position)
		p -= float64(index)
	}
	row := &e.Rows[int(e.Embedding[atomType])+index]
	energy = float64((float64((float64(row[0]*p)+row[1])*p)+row[2])*p) + row[3]
	slope = (float64((float64(3*row[0]*p)+float64(2*row[1]))*p) + row[2]) * perDrho
	if rho > e.RhoMax {
		energy += float64(slope * (rho - e.RhoMax))
	}
	return energy, slope
}

// addFunction appends the cubic Hermite interpolation of evenly spaced values, and returns its first row.
func (e *EAM) addFunction(values []float64) int32 {
	last := len(values) - 1
	slope := func(k int) float64 {
		switch k {
		case 0:
			return values[1] - values[0]
		case last:
			return values[last] - values[last-1]
		case 1, last - 1:
			return (values[k+1] - values[k-1]) / 2
		}
		return (values[k-2] - values[k+2] + 8*(values[k+1]-values[k-1])) / 12
	}
	first := len(e.Rows)
	for k := range last {
		rise, left, right := values[k+1]-values[k], slope(k), slope(k+1)
		e.Rows = append(e.Rows, Row{left + right - 2*rise, 3*rise - 2*left - right, left, values[k]})
	}
	return int32(first)
}
