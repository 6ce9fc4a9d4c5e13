package tests

import (
	"context"
	"errors"
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/datafile"
	"github.com/mdsync/mdsync/internal/input/listing"
	"github.com/mdsync/mdsync/internal/job"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/text/words"
	"github.com/mdsync/mdsync/md"
)

func init() {
	checks := "100"
	if tagged("standin") && !full {
		checks = "30"
	}
	err := errors.Join(flag.Set("rapid.checks", checks),
		flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true"))
	if err != nil {
		panic(err)
	}
}

// observer is an md.Observer made of its parts.
type observer struct {
	needs   md.Needs
	every   int64
	observe func(md.Frame)
}

func (observer) Name() string { return "test" }

func (o observer) Needs(step int64) md.Needs {
	if step%o.every != 0 {
		return md.Needs{}
	}
	return o.needs
}

func (o observer) Observe(frame md.Frame) error {
	o.observe(frame)
	return nil
}

// analytic is a potential as formulas, for the brute-force sum. Lennard-Jones has no density.
type analytic struct {
	cutoff       func(a, b int32) float64
	phi, density func(a, b int32, r float64) float64 // density: what a gives to b
	embedding    func(a int32, rho float64) float64
	// leverage bounds the change in a pair's force for each unit of relative error in the kernel's reciprocal.
	leverage func(a, b int32, r, force float64) float64
}

// gpuReciprocalError is the most that rcp.approx.f32 is off. docs/validation.md derives it, and the leverages.
const gpuReciprocalError = 1.5 * 0x1p-23

func slope(f func(float64) float64, x float64) float64 {
	const h = 1e-4
	return (f(x-2*h) - f(x+2*h) + 8*(f(x+h)-f(x-h))) / (12 * h)
}

// eachPair visits every periodic image of every atom within the cutoff of each atom.
func (p analytic) eachPair(frame md.Frame, visit func(i, j int, d md.Vec, r float64)) {
	x, types, edges := frame.Positions(), frame.Types(), frame.Box().Edges()
	for i := range x {
		for j := range x {
			cutoff := p.cutoff(types[i], types[j])
			var offsets [3][]float64
			for axis, edge := range edges {
				d := x[i][axis] - x[j][axis]
				for d -= edge * math.Floor((d+cutoff)/edge); d < cutoff; d += edge {
					offsets[axis] = append(offsets[axis], d)
				}
			}
			for _, dx := range offsets[0] {
				for _, dy := range offsets[1] {
					for _, dz := range offsets[2] {
						if r := math.Sqrt(dx*dx + dy*dy + dz*dz); r < cutoff && r > 1e-6 {
							visit(i, j, md.Vec{dx, dy, dz}, r)
						}
					}
				}
			}
		}
	}
}

// worstError returns how far a frame is from the brute-force sum, relative to the terms
// that were added, and beyond what a reciprocal with the given relative error explains.
func (p analytic) worstError(frame md.Frame, reciprocalError float64) (worst float64) {
	types := frame.Types()
	n := len(types)
	rho := make([]float64, n)
	embedded := make([]float64, n)
	energy := make([]float64, n)
	force := make([]md.Vec, n)
	scale := make([]float64, n)
	if p.density != nil {
		p.eachPair(frame, func(i, j int, _ md.Vec, r float64) { rho[i] += p.density(types[j], types[i], r) })
		for i := range rho {
			energy[i] = p.embedding(types[i], rho[i])
			embedded[i] = slope(func(x float64) float64 { return p.embedding(types[i], x) }, rho[i])
		}
	}
	var virial md.Tensor
	explained := make([]float64, n)
	p.eachPair(frame, func(i, j int, d md.Vec, r float64) {
		a, b := types[i], types[j]
		g := -slope(func(r float64) float64 {
			if p.density == nil {
				return p.phi(a, b, r)
			}
			return p.phi(a, b, r) + embedded[i]*p.density(b, a, r) + embedded[j]*p.density(a, b, r)
		}, r) / r
		energy[i], scale[i] = energy[i]+p.phi(a, b, r)/2, scale[i]+math.Abs(g*r)
		explained[i] += reciprocalError * p.leverage(a, b, r, g*r) * max(1, r/2)
		for k, axes := range [6][2]int{{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}} {
			virial[k] += g * d[axes[0]] * d[axes[1]] / 2
			if k < 3 {
				force[i][k] += g * d[k]
			}
		}
	})

	compare := func(got, want, scale, explained float64) {
		worst = max(worst, (math.Abs(got-want)-explained)/(1+scale))
	}
	var total, allScales, allExplained, kinetic float64
	for i, v := range frame.Velocities() {
		for axis := range 3 {
			compare(frame.Forces()[i][axis], force[i][axis], scale[i], explained[i])
		}
		compare(frame.Energies()[i], energy[i], scale[i], explained[i])
		allExplained += explained[i]
		total, allScales, kinetic = total+energy[i], allScales+scale[i], kinetic+frame.Mass(types[i])*v[0]*v[1]
	}
	compare(frame.Potential(), total, allScales, allExplained)
	compare(frame.Kinetic()[3], kinetic, allScales, 0)
	for k := range virial {
		compare(frame.VirialTensor()[k], virial[k], allScales, allExplained)
	}
	return worst
}

func drawLJ(t *rapid.T, types int) (potential.Pair, analytic) {
	given, shift := map[[2]int]potential.LJTerm{}, rapid.Bool().Draw(t, "shift")
	for a := 1; a <= types; a++ {
		for b := a; b <= types; b++ {
			given[[2]int{a, b}] = potential.LJTerm{
				Epsilon: rapid.Float64Range(0, 2).Draw(t, "epsilon"),
				Sigma:   rapid.Float64Range(0.7, 1).Draw(t, "sigma"),
				Cutoff:  0.0137 + rapid.Float64Range(1, 3).Draw(t, "cutoff"), // never a box's edge
			}
		}
	}
	term := func(a, b int32) potential.LJTerm { return given[[2]int{int(min(a, b)), int(max(a, b))}] }
	return potential.NewPair(potential.LJPart(types, shift,
			func(a, b int) potential.LJTerm { return given[[2]int{a, b}] })), analytic{
			cutoff: func(a, b int32) float64 { return term(a, b).Cutoff },
			phi: func(a, b int32, r float64) float64 {
				at := func(r float64) float64 {
					s := term(a, b).Sigma / r
					s6 := s * s * s * s * s * s
					return 4 * term(a, b).Epsilon * s6 * (s6 - 1)
				}
				if shift {
					return at(r) - at(term(a, b).Cutoff)
				}
				return at(r)
			},
			leverage: func(a, b int32, r, force float64) float64 {
				return 7*math.Abs(force) + 72*term(a, b).Epsilon*math.Pow(term(a, b).Sigma/r, 6)/r
			},
		}
}

// drawEAM tabulates made-up functions whose densities depend on both types, as eam/fs's do.
func drawEAM(t *rapid.T, types int) (potential.Pair, analytic) {
	const points, rhoMax = 4000, 40.0
	cutoff := rapid.Float64Range(1.5, 2.5).Draw(t, "cutoff")
	fade := func(r float64) float64 { return math.Pow(1-r/cutoff, 4) }
	form := analytic{
		cutoff:  func(_, _ int32) float64 { return cutoff },
		phi:     func(a, b int32, r float64) float64 { return float64(a+b) * fade(r) / r },
		density: func(a, b int32, r float64) float64 { return float64(a+2*b) * fade(r) },
		// Straight at 0, where tables are coarse.
		embedding: func(a int32, rho float64) float64 { return float64(a) * (math.Pow(rho, 4)/2000 - rho) },
	}
	form.leverage = func(a, b int32, r, force float64) float64 {
		return math.Abs(force) + math.Abs(slope(func(r float64) float64 { return form.phi(a, b, r) }, r)) +
			form.phi(a, b, r)/r
	}
	tables := potential.Tables{Cutoff: cutoff, Dr: cutoff / (points - 1), Drho: rhoMax / (points - 1), RhoMax: rhoMax}
	tabulate := func(spacing float64, value func(float64) float64) (values []float64) {
		for k := range points {
			values = append(values, value(max(float64(k)*spacing, 1e-100)))
		}
		return values
	}
	var elements []int
	for a := int32(1); int(a) <= types; a++ {
		var densities, rPhi [][]float64
		for b := int32(1); int(b) <= types; b++ {
			densities = append(densities, tabulate(tables.Dr, func(r float64) float64 { return form.density(a, b, r) }))
			rPhi = append(rPhi, tabulate(tables.Dr, func(r float64) float64 { return r * form.phi(a, b, r) }))
		}
		tables.Embedding = append(tables.Embedding, tabulate(tables.Drho, func(rho float64) float64 {
			return form.embedding(a, rho)
		}))
		tables.Density = append(tables.Density, densities)
		tables.RPhi = append(tables.RPhi, rPhi)
		elements = append(elements, int(a-1))
	}
	return potential.NewPair(tables.EAM(elements).Part(potential.Everywhere)), form
}

// drawAtoms jitters a lattice with holes, in a box that may be thin, far off or mostly vacuum.
func drawAtoms(t *rapid.T, types int) *datafile.Data {
	const spacing = 1.1
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	data := &datafile.Data{Atoms: &listing.Atoms{}, Masses: []float64{0, 1, 2, 0.5}[:types+1]}
	filled := rapid.Float64Range(0.3, 1).Draw(t, "filled")
	var sites [3]int
	for axis := range 3 {
		sites[axis] = 1 + random.IntN(8)
		data.Box.Lo[axis] = rapid.SampledFrom([]float64{0, -3.3, 1e4}).Draw(t, "origin")
		data.Box.Hi[axis] = data.Box.Lo[axis] + spacing*float64(sites[axis]) +
			rapid.SampledFrom([]float64{0, 0, 7, 500}).Draw(t, "vacuum")
	}
	for k := range sites[0] * sites[1] * sites[2] {
		record := atom.Record{ID: int32(3*k + 1), Type: int32(1 + random.IntN(types)), Mask: atom.AllGroup}
		for axis, site := range [3]int{k % sites[0], k / sites[0] % sites[1], k / sites[0] / sites[1]} {
			record.X[axis], record.V[axis] = data.Box.Lo[axis]+
				spacing*float64(site)+0.2*random.Float64()-0.1, random.NormFloat64()
		}
		if k == 0 || random.Float64() < filled {
			data.Atoms.Add(record, nil)
		}
	}
	return data
}

func TestDeviceForcesMatchBruteForce(t *testing.T) {
	t.Parallel()
	// EAM's tables stand between it and its formulas.
	for name, c := range map[string]struct {
		draw          func(*rapid.T, int) (potential.Pair, analytic)
		mixed, double float64
	}{"lj": {drawLJ, 1e-5, 1e-9}, "eam": {drawEAM, 1e-5, 1e-7}} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			types := rapid.IntRange(1, 3).Draw(t, "types")
			pair, form := c.draw(t, types)
			data, stage := drawAtoms(t, types), config.Stage{Settings: config.DefaultSettings(), Pair: pair}
			stage.Run.Steps, stage.Neighbor.Skin = 12, new(rapid.SampledFrom([]float64{0, 0.1, 0.5}).Draw(t, "skin"))
			options := job.Options{
				SIMD:      rapid.SampledFrom(kernels()).Draw(t, "simd"),
				Precision: rapid.SampledFrom(of("mixed double")).Draw(t, "precision"),
				Threads:   rapid.IntRange(1, 3).Draw(t, "threads"), Audit: rapid.Bool().Draw(t, "audit"),
			}
			var reciprocalError float64
			if onGPU {
				options.ThreadsPerAtom = rapid.SampledFrom([]int{1, 2, 4, 8}).Draw(t, "threads per atom")
			}
			if tagged("cuda") {
				reciprocalError = map[string]float64{"mixed": gpuReciprocalError}[options.Precision]
			}
			var worst []float64
			everything := md.Needs{
				Fields: md.Type | md.X | md.V | md.F | md.Energy, Sums: md.Kinetic | md.Potential | md.VirialTensor,
			}
			options.Observers = []md.Observer{
				observer{
					everything,
					12,
					func(frame md.Frame) { worst = append(worst, form.worstError(frame, reciprocalError)) },
				},
			}
			_, err := job.Run(context.Background(),
				comm.Goroutines(rapid.IntRange(1, 5).Draw(t, "ranks")), programOf(data, stage), options)
			limit := map[string]float64{"mixed": c.mixed, "double": c.double}[options.Precision]
			if err != nil || len(worst) != 2 || !(slices.Max(worst) <= limit) {
				t.Fatalf("errors %v, limit %g: %v", worst, limit, err)
			}
		}))
	}
}

func programOf(data *datafile.Data, stage config.Stage) *config.Program {
	units := config.UnitStyles["lj"]
	stage.Complete(units)
	return &config.Program{Execute: func(m config.Machine) error {
		m.System().Units = units.Units
		stage.Processors.CreateBox(m.System(), data)
		m.Styles().Define(&style.Definition{
			List: &words.List{}, Kind: style.FixKind, Style: "nve", Group: atom.AllGroup,
		})
		m.Run(stage)
		return nil
	}}
}
