package kernel

import (
	"math"
	"unsafe"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
)

// Products are wrapped in conversions throughout: otherwise Go may fuse them
// with an addition on some processors, and not on others.

type (
	coordinate interface{ int32 | float64 }
	number     interface{ float32 | float64 }
)

func plainSet[C coordinate, N number](packPositions func(*PackPositions), shift func(*Shift)) Set {
	set := Set{
		Density: density[C, N], Search: search, Sift: sift, Pack: pack[C], Narrow: narrow[C], Widen: widen[C],
		KickDrift: kickDriftPlain, PackPositions: packPositions, Shift: shift,
	}
	for tally := range device.TensorTally + 1 {
		set.LJ[tally] = func(p *Pairs) { lennardJones[C, N](p, tally) }
		set.EAM[tally] = func(p *Pairs) { embeddedAtom[C, N](p, tally) }
		set.Table[tally] = func(p *Pairs) { tabulated[C, N](p, tally) }
	}
	return set
}

// pair is a listed pair inside the cutoff.
type pair[N number] struct {
	x, y, z, r2 N // from the cluster's atom to the neighbour
	embedding   N // the neighbour's F′
	g, energy   N // unscaled: the force is g times the distance vector
}

// fourth returns a position's last lane.
func fourth[C coordinate, N number](position *[4]C) N { return *(*N)(unsafe.Pointer(&position[3])) }

// eachBatch finds the pairs that interact, and hands over one atom's in one segment at a time.
// It counts in place of branching, since whether a pair is kept cannot be predicted.
func eachBatch[C coordinate, N number](p *Pairs, work func(atom int, terms *Terms, batch []pair[N])) {
	var listed [Group * MaxGroups]uint32
	batch := atom.View[pair[N]](atom.Bytes(p.batch[:]))
	entries, masks := p.Entries, p.Masks
	for _, segment := range p.Segments {
		terms, groups := &p.Terms[segment.Terms], int(segment.Groups+segment.Shared)
		for lane := range Cluster {
			count, own := 0, int(segment.Atom)+lane
			for group, mask := range masks[:groups] {
				place := group
				if lane >= Cluster/2 && group >= int(segment.Groups) {
					place += int(segment.Shared)
				}
				for k, entry := range (*[Group]uint32)(entries[Group*place:]) {
					listed[uint8(count)] = entry
					count += int(mask >> (Cluster*k + lane) & 1)
				}
			}
			work(own, terms, measure[C](p, own, listed[:count], N(terms.Cutoff2[lane]), batch))
		}
		entries, masks = entries[Group*(groups+int(segment.Shared)):], masks[groups:]
	}
}

func measure[C coordinate, N number](p *Pairs, atom int, listed []uint32, cutoff2 N, batch []pair[N]) []pair[N] {
	own, positions, count := &unsafe.Slice((*[4]C)(p.Own), atom+1)[atom], p.Positions, 0
	ownX, ownY, ownZ := own[0], own[1], own[2]
	for _, entry := range listed {
		other, b := (*[4]C)(unsafe.Add(positions, 8*uintptr(entry))), &batch[count]
		x, y, z := N(other[0]-ownX), N(other[1]-ownY), N(other[2]-ownZ)
		r2, inside := N(x*x)+N(y*y)+N(z*z), 0
		b.x, b.y, b.z, b.r2, b.embedding = x, y, z, r2, fourth[C, N](other)
		if r2 < cutoff2 {
			inside = 1
		}
		count += inside
	}
	return batch[:count]
}

// add scales a batch's sums and adds them to the block's.
func add[N number](p *Pairs, atom int, terms *Terms, batch []pair[N], tally device.Tally) {
	var x, y, z, energy N
	var virial [6]N
	for k := range batch {
		b := &batch[k]
		x, y, z = x+N(b.g*b.x), y+N(b.g*b.y), z+N(b.g*b.z)
	}
	lane := atom % Cluster
	for axis, sum := range [3]N{x, y, z} {
		p.Force[atom][axis] += float64(float64(sum) * terms.ForceScale[lane])
	}
	if tally == device.NoTally {
		return
	}
	for k := range batch {
		b := &batch[k]
		energy, virial[0] = energy+b.energy, virial[0]+N(b.g*b.r2)
		if tally == device.ScalarTally {
			continue
		}
		for c, product := range [5]N{b.y * b.y, b.z * b.z, b.x * b.y, b.x * b.z, b.y * b.z} {
			virial[1+c] += N(b.g * product)
		}
	}
	p.AddEnergy(atom, float64(float64(energy)*terms.EnergyScale[lane]))
	for c, sum := range virial[:VirialRows(tally)] {
		p.AddVirial(atom, c, float64(float64(sum)*terms.VirialScale[lane]))
	}
}

// lennardJones evaluates the equations in potential/lj.go.
func lennardJones[C coordinate, N number](p *Pairs, tally device.Tally) {
	eachBatch[C](p, func(atom int, terms *Terms, batch []pair[N]) {
		sigma2, offset := N(terms.Sigma2[atom%Cluster]), N(terms.Offset[atom%Cluster])
		for k := range batch {
			b := &batch[k]
			s := sigma2 / b.r2
			s2 := s * s
			s3 := N(s2 * s)
			b.g, b.energy = N(s2*s2)*(s3-0.5), N(s3*(s3-1))-offset
		}
		add(p, atom, terms, batch, tally)
	})
}

// interval returns the table row that holds a distance, and the fraction of it.
func interval[N number](p *Pairs, r N) (row int32, fraction N) {
	position := N(r * N(p.PerDr))
	if position >= N(p.LastRow)+1 {
		return int32(p.LastRow), 1
	}
	return int32(position), position - N(int32(position))
}

// cubic returns a row's value, and its slope per interval.
func cubic[N number](rows unsafe.Pointer, row int32, t N) (value, slope N) {
	c := (*[4]N)(unsafe.Add(rows, uintptr(row)*unsafe.Sizeof([4]N{})))
	linear := N(c[0]*t) + c[1]
	quadratic := N(linear*t) + c[2]
	return N(quadratic*t) + c[3], N((N(c[0]*t)+linear)*t) + quadratic
}

// density sums EAM's ρ into Scalar.
func density[C coordinate, N number](p *Pairs) {
	eachBatch[C](p, func(atom int, terms *Terms, batch []pair[N]) {
		var sum N
		for k := range batch {
			row, fraction := interval(p, N(math.Sqrt(float64(batch[k].r2))))
			rho, _ := cubic(p.Rows, terms.Incoming[atom%Cluster]+row, fraction)
			sum += rho
		}
		p.Scalar[atom] += float64(sum)
	})
}

// embeddedAtom evaluates the force and the pair energy in potential/eam.go.
func embeddedAtom[C coordinate, N number](p *Pairs, tally device.Tally) {
	eachBatch[C](p, func(atom int, terms *Terms, batch []pair[N]) {
		lane, own := atom%Cluster, fourth[C, N](&unsafe.Slice((*[4]C)(p.Own), atom+1)[atom])
		for k := range batch {
			b := &batch[k]
			r := N(math.Sqrt(float64(b.r2)))
			row, fraction := interval(p, r)
			_, incoming := cubic(p.Rows, terms.Incoming[lane]+row, fraction)
			_, outgoing := cubic(p.Rows, terms.Outgoing[lane]+row, fraction)
			rPhi, rPhiSlope := cubic(p.Rows, terms.RPhi[lane]+row, fraction)
			inverse := 1 / r
			perLength := inverse * N(p.PerQuantum)
			b.energy = N(rPhi * perLength)
			slope := N(own*incoming) + N(b.embedding*outgoing) + N(rPhiSlope*perLength)
			b.g = (N(b.energy*inverse) - N(slope*N(p.PerDr))) * inverse
		}
		add(p, atom, terms, batch, tally)
	})
}

// tabulated looks the pairs up as potential/table.go describes.
func tabulated[C coordinate, N number](p *Pairs, tally device.Tally) {
	eachBatch[C](p, func(atom int, terms *Terms, batch []pair[N]) {
		lane := atom % Cluster
		scale, offset, lowest := N(terms.Scale[lane]), N(terms.Offset[lane]), N(terms.Lowest[lane])
		for k := range batch {
			b := &batch[k]
			leading, fraction := split(max(N(b.r2*scale)+offset, lowest), &p.Tables)
			b.g, _ = cubic(p.Rows, terms.Base[lane]+leading, fraction)
			if tally != device.NoTally {
				b.energy, _ = cubic(p.EnergyRows, terms.Base[lane]+leading, fraction)
			}
		}
		add(p, atom, terms, batch, tally)
	})
}

// split returns a number's exponent with its first binary digits, and the rest as a fraction.
func split[N number](u N, t *Tables) (leading int32, fraction N) {
	digits := t.Bits
	if unsafe.Sizeof(u) == 4 {
		bits := math.Float32bits(float32(u))
		return int32(bits >> (23 - digits)), N(bits<<(9+digits)>>9) * 0x1p-23
	}
	bits := (math.Float64bits(float64(u)) + t.Half) & t.KeptBits
	return int32(bits >> (52 - digits)), N(int64(bits<<(12+digits)>>12)) * 0x1p-52
}
