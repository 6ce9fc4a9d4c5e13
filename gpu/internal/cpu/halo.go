package cpu

import (
	"math"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/md"
)

// stretch is how many sorted atoms share a bounding box when ghosts are selected.
const stretch = 16

type halo struct {
	bounds       []md.Box
	selected     [][]int32 // by region
	pieces       []piece
	local, total int
	listed       bool // whether the lists are those of this selection

	field    md.Field // the one being packed or unpacked
	packed   []byte
	received []byte
}

// piece is part of one region's selection.
type piece struct {
	sources []int32
	region  int
	first   int // among all selected atoms
}

func (d *Device) SelectGhosts(atoms *device.Atoms) (counts []int, lost int32) {
	d.begin(atoms)
	x := d.atoms.X()[:d.owned]
	d.bounds = resized(d.bounds, (d.owned+stretch-1)/stretch)
	d.eachBlock(d.owned, func(_, block int) {
		for first, end := blockRange(block, d.owned); first < end; first += stretch {
			d.bounds[first/stretch] = boundingBox(x[first:min(first+stretch, end)])
		}
	})
	d.selected = resized(d.selected, len(d.model.Regions))
	d.pool.run(len(d.selected), func(_, k int) {
		region, selected := &d.model.Regions[k].Box, d.selected[k][:0]
		for s := range d.bounds {
			if !overlap(region, &d.bounds[s]) {
				continue
			}
			for i := s * stretch; i < min((s+1)*stretch, len(x)); i++ {
				if atom.Inside(region, &x[i]) {
					selected = append(selected, int32(i))
				}
			}
		}
		d.selected[k] = selected
	})

	counts = make([]int, len(d.selected))
	d.pieces, d.local, d.total = d.pieces[:0], 0, 0
	for region, selected := range d.selected {
		for first := 0; first < len(selected); first += 4 * kernel.BlockAtoms {
			d.pieces = append(d.pieces, piece{
				selected[first:min(first+4*kernel.BlockAtoms, len(selected))], region, d.total + first,
			})
		}
		counts[region] = len(selected)
		d.total += len(selected)
		if region < d.model.LocalRegions {
			d.local = d.total
		}
	}
	return counts, d.lost
}

func boundingBox(x []md.Vec) md.Box {
	var box md.Box
	for axis := range 3 {
		lo, hi := int64(math.MaxInt64), int64(math.MinInt64)
		for i := range x {
			rank := inOrder(int64(math.Float64bits(x[i][axis])))
			lo, hi = min(lo, rank), max(hi, rank)
		}
		box.Lo[axis], box.Hi[axis] =
			math.Float64frombits(uint64(inOrder(lo))), math.Float64frombits(uint64(inOrder(hi)))
	}
	return box
}

// inOrder maps the bits of floats to integers in the same order, and back. Their min and max are several times faster.
func inOrder(bits int64) int64 { return bits ^ int64(uint64(bits>>63)>>1) }

func overlap(a, b *md.Box) bool {
	return a.Lo[0] <= b.Hi[0] && b.Lo[0] <= a.Hi[0] && a.Lo[1] <= b.Hi[1] &&
		b.Lo[1] <= a.Hi[1] && a.Lo[2] <= b.Hi[2] && b.Lo[2] <= a.Hi[2]
}

func (d *Device) PackHalo(atoms *device.Atoms, field md.Field) device.Buffer {
	d.begin(atoms)
	// The counts change only before a list build, which packs every position afresh.
	d.resizePositions()
	d.field, d.packed = field, resized(d.packed, (d.total-d.local)*atom.Width(field))
	d.pool.run(len(d.pieces), d.tasks.pack)
	return atom.InHostMemory(d.packed)
}

func (d *Device) packPiece(worker, index int) {
	p, width := &d.pieces[index], atom.Width(d.field)
	if d.field == md.X && p.first < d.local && d.listed {
		d.shiftPositions(&d.workers[worker].shift, p)
		return
	}
	to := d.atoms.Get(d.field)[(d.owned+min(p.first, d.local))*width:]
	if p.first >= d.local {
		to = d.packed[(p.first-d.local)*width:]
	}
	switch d.field {
	case md.X:
		d.shiftX(p, atom.View[md.Vec](to))
	case md.ID, md.Type, md.Mask:
		pick(atom.View[int32](to), atom.View[int32](d.atoms.Get(d.field)), p.sources)
	default:
		pick(atom.View[float64](to), d.atoms.Embedding(), p.sources)
	}
	if p.first < d.local {
		d.packGhostPositions(worker, d.owned+p.first, d.owned+p.first+len(p.sources))
	}
}

func (d *Device) shiftX(p *piece, to []md.Vec) {
	x, shifted, shift := d.atoms.X(), to[:len(p.sources)], d.model.Shift(p.region)
	for k, i := range p.sources {
		from, ghost := &x[i], &shifted[k]
		ghost[0], ghost[1], ghost[2] = from[0]+shift[0], from[1]+shift[1], from[2]+shift[2]
	}
}

func (d *Device) UpdateGhostX(atoms *device.Atoms) {
	d.begin(atoms)
	d.pool.run(len(d.pieces), d.tasks.ghostX)
}

func (d *Device) ghostXPiece(_, index int) {
	if p := &d.pieces[index]; p.first < d.local {
		d.shiftX(p, d.atoms.X()[d.owned+p.first:])
	}
}

// shiftPositions updates a rank's own images as pair kernels see them. Their x is seldom read.
func (d *Device) shiftPositions(s *kernel.Shift, p *piece) {
	s.Positions, s.Ghosts, s.Sources = d.position(d.positions, 0), d.position(d.positions, d.owned+p.first), p.sources
	for axis, length := range d.model.Shift(p.region) {
		s.Lengths[axis], s.Quanta[axis] = length, int32(int64(math.Round(length/d.model.Quantum())))
	}
	d.kernels.Shift(s)
}

func pick[T any](to, from []T, indexes []int32) {
	for k, i := range indexes {
		to[k] = from[i]
	}
}

func (d *Device) packGhostPositions(worker, first, end int) {
	switch d.field {
	case md.X:
		d.packPositions(d.workers[worker], d.positions, first, end)
	case atom.Embedding:
		d.packEmbedding(first, end)
	}
}

func (d *Device) UnpackHalo(atoms *device.Atoms, field md.Field, received device.Buffer) {
	d.begin(atoms)
	d.field, d.received = field, atom.HostMemory(received)
	d.eachBlock(d.ghosts-d.local, d.tasks.unpack)
}

func (d *Device) unpackBlock(worker, block int) {
	first, end := blockRange(block, d.ghosts-d.local)
	slot, width := d.owned+d.local, atom.Width(d.field)
	copy(d.atoms.Get(d.field)[(slot+first)*width:], d.received[first*width:end*width])
	d.packGhostPositions(worker, slot+first, slot+end)
}
