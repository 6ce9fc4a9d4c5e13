package kernel

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/mdsync/mdsync/internal/device"
)

// Products are wrapped in conversions throughout: otherwise Go may fuse them
// with an addition on some processors, and not on others.

type (
	coordinate interface{ int32 | float64 }
	number     interface{ float32 | float64 }
)

func plainSet[C coordinate, N number](place func(*Place)) Set {
	set := Set{Density: density[C, N], Search: search, Pack: pack[C], Leap: LeapPlain, Place: place}
	for tally := range device.TensorTally + 1 {
		set.LJ[tally] = func(p *Pairs) { lennardJones[C, N](p, tally) }
		set.EAM[tally] = func(p *Pairs) { embeddedAtom[C, N](p, tally) }
	}
	return set
}

// pair is a listed pair inside the cutoff.
type pair[C coordinate, N number] struct {
	lane        int
	neighbour   *[4]C
	x, y, z, r2 N // from the cluster's atom to the neighbour
}

// eachBatch finds the pairs that interact, and hands them over a batch at a time.
func eachBatch[C coordinate, N number](p *Pairs, work func(atom int, terms *Terms, batch []pair[C, N])) {
	var batch [128]pair[C, N]
	group := 0
	for _, segment := range p.Segments {
		terms := &p.Terms[segment.Terms]
		own := (*[Cluster][4]C)(unsafe.Add(p.Own, uintptr(segment.Atom)*unsafe.Sizeof([4]C{})))
		cutoff2 := narrow[N](&terms.Cutoff2)
		n := 0
		for end := group + int(segment.Groups); group < end; group++ {
			entries := (*[Group]uint32)(p.Entries[Group*group:])
			for mask := p.Masks[group]; mask != 0; mask &= mask - 1 {
				bit := bits.TrailingZeros16(mask) & 15
				lane, other := bit%Cluster, (*[4]C)(unsafe.Add(p.Positions, 8*uintptr(entries[bit/Cluster])))
				x, y, z := N(other[0]-own[lane][0]), N(other[1]-own[lane][1]), N(other[2]-own[lane][2])
				r2 := N(x*x) + N(y*y) + N(z*z)
				batch[n] = pair[C, N]{lane, other, x, y, z, r2}
				if r2 < cutoff2[lane] {
					n++
				}
			}
			if n > len(batch)-Group*Cluster || group+1 == end {
				work(int(segment.Atom), terms, batch[:n])
				n = 0
			}
		}
	}
}

func narrow[N number](q *Quad) [Cluster]N { return [Cluster]N{N(q[0]), N(q[1]), N(q[2]), N(q[3])} }

// laneSums is one atom's unscaled share of a batch.
type laneSums[N number] struct {
	x, y, z, energy N
	virial          [6]N
}

func (s *laneSums[N]) addForce(g, x, y, z N) {
	s.x, s.y, s.z = s.x+N(g*x), s.y+N(g*y), s.z+N(g*z)
}

func (s *laneSums[N]) addTally(tally device.Tally, energy, g, x, y, z, r2 N) {
	s.energy += energy
	if tally == device.ScalarTally {
		s.virial[0] += N(g * r2)
		return
	}
	for k, product := range [6]N{x * x, y * y, z * z, x * y, x * z, y * z} {
		s.virial[k] += N(g * product)
	}
}

func flush[N number](p *Pairs, atom int, terms *Terms, sums *[Cluster]laneSums[N], tally device.Tally) {
	for lane := range sums {
		s := &sums[lane]
		for axis, sum := range [3]N{s.x, s.y, s.z} {
			p.Force[atom+lane][axis] += float64(float64(sum) * terms.ForceScale[lane])
		}
		if tally != device.NoTally {
			p.Scalar[atom+lane] += float64(float64(s.energy) * terms.EnergyScale[lane])
			for k, sum := range s.virial {
				p.Virial[k][lane] += float64(float64(sum) * terms.VirialScale[lane])
			}
		}
	}
}

// lennardJones evaluates the equations in potential/lj.go.
func lennardJones[C coordinate, N number](p *Pairs, tally device.Tally) {
	eachBatch(p, func(atom int, terms *Terms, batch []pair[C, N]) {
		var sums [Cluster]laneSums[N]
		sigma2, offset := narrow[N](&terms.Sigma2), narrow[N](&terms.Offset)
		for k := range batch {
			b := &batch[k]
			lane := b.lane & (Cluster - 1)
			s := sigma2[lane] / b.r2
			s2 := s * s
			s3 := N(s2 * s)
			g := N(s2*s2) * (s3 - 0.5)
			sums[lane].addForce(g, b.x, b.y, b.z)
			if tally != device.NoTally {
				sums[lane].addTally(tally, N(s3*(s3-1))-offset[lane], g, b.x, b.y, b.z, b.r2)
			}
		}
		flush(p, atom, terms, &sums, tally)
	})
}

// interval returns the table row that holds a distance, and the fraction of it.
func interval[N number](p *Pairs, r N) (row int32, fraction N) {
	position := N(r * N(p.PerDr))
	row = int32(min(position, N(p.LastRow)))
	return row, min(position-N(row), 1)
}

// cubic returns a row's value, and its slope per interval.
func cubic[N number](p *Pairs, row int32, t N) (value, slope N) {
	c := (*[4]N)(unsafe.Add(p.Rows, uintptr(row)*unsafe.Sizeof([4]N{})))
	linear := N(c[0]*t) + c[1]
	quadratic := N(linear*t) + c[2]
	return N(quadratic*t) + c[3], N((N(c[0]*t)+linear)*t) + quadratic
}

// density sums EAM's ρ into Scalar.
func density[C coordinate, N number](p *Pairs) {
	eachBatch(p, func(atom int, terms *Terms, batch []pair[C, N]) {
		for k := range batch {
			b := &batch[k]
			row, fraction := interval(p, N(math.Sqrt(float64(b.r2))))
			rho, _ := cubic(p, terms.Incoming[b.lane]+row, fraction)
			p.Scalar[atom+b.lane] += float64(rho)
		}
	})
}

// embeddedAtom evaluates the force and the pair energy in potential/eam.go.
func embeddedAtom[C coordinate, N number](p *Pairs, tally device.Tally) {
	embedding := func(position *[4]C) N { return *(*N)(unsafe.Pointer(&position[3])) }
	eachBatch(p, func(atom int, terms *Terms, batch []pair[C, N]) {
		var sums [Cluster]laneSums[N]
		own := (*[Cluster][4]C)(unsafe.Add(p.Own, uintptr(atom)*unsafe.Sizeof([4]C{})))
		for k := range batch {
			b := &batch[k]
			r := N(math.Sqrt(float64(b.r2)))
			row, fraction := interval(p, r)
			_, incoming := cubic(p, terms.Incoming[b.lane]+row, fraction)
			_, outgoing := cubic(p, terms.Outgoing[b.lane]+row, fraction)
			rPhi, rPhiSlope := cubic(p, terms.RPhi[b.lane]+row, fraction)
			inverse := 1 / r
			perLength := inverse * N(p.PerQuantum)
			phi := N(rPhi * perLength)
			slope := N(embedding(&own[b.lane])*incoming) + N(embedding(b.neighbour)*outgoing) + N(rPhiSlope*perLength)
			g := (N(phi*inverse) - N(slope*N(p.PerDr))) * inverse
			sums[b.lane].addForce(g, b.x, b.y, b.z)
			if tally != device.NoTally {
				sums[b.lane].addTally(tally, phi, g, b.x, b.y, b.z, b.r2)
			}
		}
		flush(p, atom, terms, &sums, tally)
	})
}
