package potential

import (
	"fmt"
	"math"
	"slices"
)

// Tables is an EAM potential as files tabulate it, by element.
type Tables struct {
	Path             string
	Elements         []string
	Masses           []float64 // 0 where the file leaves it to the input
	Cutoff, Dr, Drho float64
	RhoMax           float64
	Embedding        [][]float64
	Density          [][][]float64 // [source][target], or [source][0] when all targets are alike
	RPhi             [][][]float64 // [a][b], for b ≤ a
	charge           []float64     // a single-element file's Z(r), in place of RPhi
}

// ScaleEnergies converts the tables to other units.
func (t *Tables) ScaleEnergies(factor float64) {
	scale := func(values []float64, by float64) {
		for k := range values {
			values[k] *= by
		}
	}
	for _, function := range append(slices.Concat(t.RPhi...), t.Embedding...) {
		scale(function, factor)
	}
	scale(t.charge, math.Sqrt(factor))
}

// FromFiles makes a potential, and returns each type's mass. It takes either a
// single-element file for each type, or one file and each type's element in it.
func FromFiles(files []*Tables, names []string) (eam *EAM, masses []float64, err error) {
	tables, known := files[0], files[0].Elements
	if tables.charge != nil {
		var distinct []*Tables
		names = nil
		for _, file := range files {
			names = append(names, file.Path)
			if !slices.Contains(known, file.Path) {
				known, distinct = append(known, file.Path), append(distinct, file)
			}
		}
		tables, err = merge(distinct)
		if err != nil {
			return nil, nil, err
		}
	}
	elements := make([]int, len(names))
	for k, name := range names {
		elements[k] = slices.Index(known, name)
		if elements[k] < 0 {
			return nil, nil, fmt.Errorf("no element %q in %s, which has %v", name, tables.Path, known)
		}
		masses = append(masses, tables.Masses[elements[k]])
	}
	return tables.EAM(elements), masses, nil
}

// EAM interpolates the tables for atom types that are the given elements.
func (t *Tables) EAM(elements []int) *EAM {
	e := &EAM{
		Cutoff: t.Cutoff, Dr: t.Dr, Drho: t.Drho, RhoMax: t.RhoMax,
		RRows: len(t.Density[0][0]) - 1, RhoRows: len(t.Embedding[0]) - 1,
		Embedding: []int32{0}, Density: [][]int32{nil}, RPhi: [][]int32{nil},
	}
	added := map[*float64]int32{}
	add := func(values []float64) int32 {
		if _, ok := added[&values[0]]; !ok {
			added[&values[0]] = e.addFunction(values)
		}
		return added[&values[0]]
	}
	for _, a := range elements {
		density, rPhi := []int32{0}, []int32{0}
		for _, b := range elements {
			density = append(density, add(t.Density[a][min(b, len(t.Density[a])-1)]))
			rPhi = append(rPhi, add(t.RPhi[max(a, b)][min(a, b)]))
		}
		e.Embedding = append(e.Embedding, add(t.Embedding[a]))
		e.Density = append(e.Density, density)
		e.RPhi = append(e.RPhi, rPhi)
	}
	return e
}

// merge puts single-element files on one grid, as elements in the same order.
// LAMMPS does this even for one file, which drops the last point of each table.
func merge(files []*Tables) (*Tables, error) {
	const hartreeBohr = 27.2 * 0.529
	merged := &Tables{}
	var rMax float64
	for _, file := range files {
		merged.Cutoff, merged.RhoMax = max(merged.Cutoff, file.Cutoff), max(merged.RhoMax, file.RhoMax)
		merged.Dr, merged.Drho = max(merged.Dr, file.Dr), max(merged.Drho, file.Drho)
		rMax = max(rMax, float64(len(file.charge)-1)*file.Dr)
	}
	rPoints, rhoPoints := int(rMax/merged.Dr+0.5), int(merged.RhoMax/merged.Drho+0.5)
	if len(files)*len(files)*max(rPoints, rhoPoints) > MaxTableValues {
		return nil, fmt.Errorf("the potentials together exceed the limit of %d tabulated values", MaxTableValues)
	}
	var charges [][]float64
	for _, file := range files {
		merged.Masses = append(merged.Masses, file.Masses[0])
		merged.Embedding = append(merged.Embedding, resample(file.Embedding[0], file.Drho, merged.Drho, rhoPoints))
		merged.Density = append(merged.Density, [][]float64{resample(file.Density[0][0], file.Dr, merged.Dr, rPoints)})
		own := resample(file.charge, file.Dr, merged.Dr, rPoints)
		charges = append(charges, own)
		var row [][]float64
		for _, other := range charges {
			row = append(row, tabulate(rPoints, func(k int) float64 { return hartreeBohr * own[k] * other[k] }))
		}
		merged.RPhi = append(merged.RPhi, row)
	}
	return merged, nil
}

// resample moves values to another spacing by four-point Lagrange interpolation.
func resample(values []float64, from, to float64, points int) []float64 {
	return tabulate(points, func(k int) float64 {
		position := float64(k) * to / from
		at := max(int(min(position, float64(len(values)-3))), 1)
		p := min(position-float64(at), 2)
		return -p*(p-1)*(p-2)/6*values[at-1] + (p*p-1)*(p-2)/2*values[at] -
			p*(p+1)*(p-2)/2*values[at+1] + p*(p*p-1)/6*values[at+2]
	})
}

func tabulate(points int, value func(k int) float64) []float64 {
	values := make([]float64, points)
	for k := range values {
		values[k] = value(k)
	}
	return values
}

// SuttonChen tabulates the form of Sutton and Chen (Phil. Mag. Lett. 61, 139, 1990):
//
//	φ = ε(a/r)ⁿ, ρ = (a/r)ᵐ, F = −εc√ρ
//
// φ and ρ are tapered to zero over the last tenth of the cutoff, and held constant below 0.3a.
func SuttonChen(epsilon, a, c, n, m, cutoff float64) *Tables {
	const points = 2000
	rhoMax := 24 * math.Pow(math.Sqrt2/0.9, m) // twice what twelve fcc neighbours give when squeezed by a tenth
	t := &Tables{Cutoff: cutoff, Dr: cutoff / (points - 1), Drho: rhoMax / (points - 1), RhoMax: rhoMax}
	power := func(k int, exponent float64) float64 {
		r := float64(k) * t.Dr
		fade := min(max((cutoff-r)/(0.1*cutoff), 0), 1)
		return math.Pow(a/max(r, 0.3*a), exponent) * fade * fade * (3 - 2*fade)
	}
	t.Embedding = [][]float64{
		tabulate(points, func(k int) float64 { return -epsilon * c * math.Sqrt(float64(k)*t.Drho) }),
	}
	t.Density = [][][]float64{{tabulate(points, func(k int) float64 { return power(k, m) })}}
	t.RPhi = [][][]float64{{tabulate(points, func(k int) float64 { return float64(k) * t.Dr * epsilon * power(k, n) })}}
	return t
}
