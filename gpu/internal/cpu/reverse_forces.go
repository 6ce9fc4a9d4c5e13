package cpu

import (
	"math"
	"sync/atomic"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/potential/manybody"
	"github.com/mdsync/mdsync/md"
)

// reverseForces holds a row for each slot: see device/reverse_forces.go.
type reverseForces struct {
	rows         []int64
	words        int
	perUnit      float64
	returned     []int64 // the rows that go to their owners now, from the selected atom returnedFrom on
	returnedFrom int
}

func (d *Device) startReverseForces() {
	d.words, d.perUnit = d.pass.ReverseForceWords(), 1/d.model.ReverseForceUnit()
	d.rows = resized(d.rows, (d.owned+d.ghosts)*d.words)
	d.eachBlock(d.owned+d.ghosts, d.tasks.clear)
}

func (d *Device) clearReverseForces(_, block int) {
	first, end := blockRange(block, d.owned+d.ghosts)
	clear(d.rows[first*d.words : end*d.words])
}

func (d *Device) addTo(word int, amount int64) {
	if len(d.workers) == 1 {
		d.rows[word] += amount
	} else {
		atomic.AddInt64(&d.rows[word], amount)
	}
}

// addForce is addTo for a row's first three words.
func (d *Device) addForce(slot int, x, y, z int64) {
	row := (*[3]int64)(d.rows[slot*d.words:])
	if len(d.workers) == 1 {
		row[0], row[1], row[2] = row[0]+x, row[1]+y, row[2]+z
	} else {
		atomic.AddInt64(&row[0], x)
		atomic.AddInt64(&row[1], y)
		atomic.AddInt64(&row[2], z)
	}
}

// addForces is addForce for some lanes.
func (d *Device) addForces(slots []int64, forces *[3][kernel.CentreLanes]int64) {
	for lane, slot := range slots[:min(len(slots), kernel.CentreLanes)] {
		d.addForce(int(slot), forces[0][lane], forces[1][lane], forces[2][lane])
	}
}

// addToNeighbors moves each bond's force, and its share, from the centre to the neighbour.
// It reports whether all of them fit.
func (d *Device) addToNeighbors(centre int, own []manybody.Bond) bool {
	var x, y, z int64
	size := 0.0
	for k := range own {
		b := &own[k]
		dx, dy, dz := int64(b.Force.X*d.perUnit), int64(b.Force.Y*d.perUnit), int64(b.Force.Z*d.perUnit)
		d.addForce(int(b.Slot), dx, dy, dz)
		x += dx
		y += dy
		z += dz
		size = size + math.Abs(b.Force.X) + math.Abs(b.Force.Y) + math.Abs(b.Force.Z)
		if d.words > 3 {
			d.share(centre, int(b.Slot), b.Share)
		}
	}
	d.addForce(centre, -x, -y, -z)
	return size*d.perUnit < device.LargestReverseForce
}

func (d *Device) share(centre, neighbor int, s manybody.Tally) {
	for k, value := range [7]float64{s.Energy, s.XX, s.YY, s.ZZ, s.XY, s.XZ, s.YZ} {
		d.addTo(neighbor*d.words+3+k, int64(value*d.perUnit))
		d.addTo(centre*d.words+3+k, -int64(value*d.perUnit))
	}
}

func (d *Device) PackReverseForces() device.Buffer {
	ghosts := d.rows[d.owned*d.words:]
	d.returned, d.returnedFrom = ghosts[:d.local*d.words], 0
	d.pool.run(len(d.pieces), d.tasks.returns)
	return atom.InHostMemory(atom.Bytes(ghosts[d.local*d.words:]))
}

func (d *Device) UnpackReverseForces(rows device.Buffer) {
	d.returned, d.returnedFrom = atom.View[int64](atom.HostMemory(rows)), d.local
	d.pool.run(len(d.pieces), d.tasks.returns)
}

func (d *Device) returnPiece(_, index int) {
	p := &d.pieces[index]
	first := (p.first - d.returnedFrom) * d.words
	if first < 0 || first >= len(d.returned) {
		return
	}
	for k, owner := range p.sources {
		for word, amount := range d.returned[first+k*d.words:][:d.words] {
			d.addTo(int(owner)*d.words+word, amount)
		}
	}
}

func (d *Device) addReverseForces(first int, forces []md.Vec) {
	unit := 1 / d.perUnit
	for k := range forces {
		for axis, amount := range d.rows[(first+k)*d.words:][:3] {
			forces[k][axis] += float64(amount) * unit // exact, so it cannot matter whether it is fused
		}
	}
}

// addShares completes the atoms' own energies and virials.
func (d *Device) addShares(first, end int) {
	unit := 1 / d.perUnit
	for i := first; i < end; i++ {
		row := d.rows[i*d.words:][3:d.words]
		if d.pass.Needs.Fields&md.Energy != 0 {
			d.atoms.Energy()[i] += float64(row[0]) * unit
		}
		for k := 0; k < 6 && d.pass.Needs.Fields&atom.Virial != 0; k++ {
			d.atoms.Virial()[i][k] += float64(row[1+k]) * unit
		}
	}
}
