package cpu

import (
	"slices"
	"unsafe"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/engine/potential/manybody"
)

// A vector kernel takes an atom in each lane, and one bond of each in a round. All bonds of a round must be of one
// kind, which is the neighbour's element, plus the number of elements if the bond is reversed. A lane that lacks
// such a bond gets one that is too long to act. To need few of those, a block's atoms are sorted by their bonds.

// tripletScratch is one thread's. An atom is named by its place in the block.
type tripletScratch struct {
	centres       *kernel.Centres
	byKind        []kernel.Neighbors
	found         []int32 // bonds of each kind so far
	order, sorted []uint8
}

// A block's places must fit in a byte.
const _ = uint8(kernel.BlockAtoms - 1)

func (d *Device) tripletBlock(w *worker, block int, form *potential.ManyBody, run func(*kernel.Centres)) {
	if w.centres == nil {
		w.centres = &kernel.Centres{}
	}
	c := w.centres
	c.Terms, c.PerUnit = unsafe.Pointer(&form.Triplets.Bytes()[0]), d.perUnit
	c.Tallying = d.pass.Tally() != device.NoTally
	first, end := blockRange(block, d.owned)
	byKind, types := d.bondsByKind(w, first, end, form), d.atoms.Type()[first:end]
	for element := range form.Elements {
		c.Centre = manybody.Centre{Element: element, Elements: form.Elements, Sharing: d.pass.Sharing()}
		w.chooseElement(element, types, form.Element)
		for kind := range byKind {
			w.sortByBonds(byKind[kind].Starts)
		}
		for atoms := range slices.Chunk(w.order, kernel.CentreLanes) {
			c.Rounds = c.Rounds[:0]
			for kind := range int32(len(byKind)) {
				own := kernel.BondKind{Element: kind % form.Elements, Reversed: kind / form.Elements}
				d.addRounds(c, own, &byKind[kind], first, atoms)
			}
			run(c)
			d.bookRounds(c, first, atoms)
		}
	}
}

// chooseElement puts its atoms in the order. It counts in place of branching, since an alloy's types are random.
func (t *tripletScratch) chooseElement(element int32, types, elements []int32) {
	order, count := resized(t.order, len(types)), 0
	for place, own := range types {
		order[count] = uint8(place)
		chosen := 0
		if elements[own] == element {
			chosen = 1
		}
		count += chosen
	}
	t.order = order[:count]
}

func (d *Device) bondsByKind(w *worker, first, end int, form *potential.ManyBody) []kernel.Neighbors {
	p, types, ids := &d.parts[d.stage.Part], d.atoms.Type(), d.atoms.ID()
	if form.Elements == 1 && p.everyPairActs {
		return unsafe.Slice(&w.screen.Kept, 1)
	}
	kinds := form.Elements
	if form.UnevenPairs {
		kinds *= 2
	}
	kept, byKind := w.screen.Kept, resized(w.byKind, int(kinds))
	w.byKind, w.found = byKind, resized(w.found, int(kinds))
	found, elements, uneven := w.found, form.Element, form.UnevenPairs
	for k := range byKind {
		list := &byKind[k]
		list.Starts, list.Slots = resized(list.Starts, end-first+1), resized(list.Slots, int(kept.Starts[end-first]))
		list.Starts[0], found[k] = 0, 0
	}
	for i := first; i < end; i++ {
		element, cutoffs2 := elements[types[i]], p.cutoffs2[int(types[i])*len(d.model.Masses):]
		for _, j := range kept.Of(i - first) {
			if cutoffs2[types[j]] == 0 {
				continue
			}
			kind := elements[types[j]]
			if uneven && kind != element {
				kind += form.Elements * manybody.Reversed(ids[i], ids[j])
			}
			byKind[kind].Slots[found[kind]] = j
			found[kind]++
		}
		for k, count := range found {
			byKind[k].Starts[i-first+1] = count
		}
	}
	return byKind
}

// sortByBonds is one pass of a radix sort: by the number of one kind, with ties in their order.
func (t *tripletScratch) sortByBonds(starts []int32) {
	const most = 31
	var places [most + 2]int16
	for _, atom := range t.order {
		places[min(starts[int(atom)+1]-starts[atom], most)+1]++
	}
	for k := range most {
		places[k+1] += places[k]
	}
	t.sorted = resized(t.sorted, len(t.order))
	for _, atom := range t.order {
		next := &places[min(starts[int(atom)+1]-starts[atom], most)]
		t.sorted[*next] = atom
		*next++
	}
	t.order, t.sorted = t.sorted, t.order
}

// addRounds adds as many as the atoms need for one kind of bond.
func (d *Device) addRounds(c *kernel.Centres, kind kernel.BondKind, bonds *kernel.Neighbors, first int, atoms []uint8) {
	most := 0
	for _, atom := range atoms {
		most = max(most, len(bonds.Of(int(atom))))
	}
	if cap(c.Rounds) == 0 { // so large that it starts on a page, and its vectors lie within cache lines
		c.Rounds = make([]kernel.Round, 0, 16)
	}
	rounds, x, far := extend(&c.Rounds, most), d.atoms.X(), 2*d.model.Reach()
	for k := range rounds {
		for lane := range rounds[k].Kinds {
			rounds[k].Kinds[lane] = kind
		}
	}
	for lane := range kernel.CentreLanes {
		var slots []int32
		i := first
		if lane < len(atoms) {
			slots, i = bonds.Of(int(atoms[lane])), first+int(atoms[lane])
		}
		ownX, ownY, ownZ := x[i][0], x[i][1], x[i][2]
		for k, j := range slots {
			r, other := &rounds[k], &x[j]
			r.Slots[lane] = int64(j)
			r.Unit[0][lane], r.Unit[1][lane], r.Unit[2][lane] = other[0]-ownX, other[1]-ownY, other[2]-ownZ
		}
		for k := len(slots); k < len(rounds); k++ {
			r := &rounds[k]
			r.Slots[lane], r.Unit[0][lane], r.Unit[1][lane], r.Unit[2][lane] = int64(i), far, 0, 0
		}
	}
}

// bookRounds is book for the lanes' atoms.
func (d *Device) bookRounds(c *kernel.Centres, first int, atoms []uint8) {
	for k := range c.Rounds {
		r := &c.Rounds[k]
		d.addForces(r.Slots[:len(atoms)], &r.Force)
		for lane := 0; d.words > 3 && lane < len(atoms); lane++ {
			d.share(first+int(atoms[lane]), int(r.Slots[lane]), laneTally(&r.Share, lane))
		}
	}
	results := d.blocks[first/kernel.BlockAtoms].stageForces
	for lane, atom := range atoms {
		lane &= kernel.CentreLanes - 1 // spares the checks of bounds
		d.addForce(first+int(atom), -c.Pushed[0][lane], -c.Pushed[1][lane], -c.Pushed[2][lane])
		force := &results.Force[atom]
		force[0] += c.Pulled[0][lane]
		force[1] += c.Pulled[1][lane]
		force[2] += c.Pulled[2][lane]
		if c.Tallying {
			addTally(results, int(atom), laneTally(&c.Total, lane))
		}
		if !(c.Size[lane] < device.LargestReverseForce) {
			spoil(results, int(atom))
		}
	}
}

func laneTally(t *[7]kernel.ByCentre, lane int) manybody.Tally {
	return manybody.Tally{
		Energy: t[0][lane], XX: t[1][lane], YY: t[2][lane], ZZ: t[3][lane], XY: t[4][lane], XZ: t[5][lane],
		YZ: t[6][lane],
	}
}
