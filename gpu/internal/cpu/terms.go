package cpu

import (
	"slices"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
)

// termsKey is the types of a cluster's atoms, and of its neighbours in one segment.
type termsKey struct {
	own   [kernel.Cluster]int32
	other int32
}

// terms returns the kernels' coefficients. The signs suit distances taken
// towards the neighbour, and the halves suit lists that hold each pair twice.
func (d *Device) terms(key termsKey) (t kernel.Terms) {
	quantum := d.model.Quantum()
	squared := func(length float64) float64 { return length / quantum * (length / quantum) }
	for lane, own := range key.own {
		t.Cutoff2[lane] = squared(d.model.Cutoff(own, key.other))
		if eam := d.model.EAM; eam != nil {
			t.Incoming[lane], t.Outgoing[lane], t.RPhi[lane] = eam.Density[key.other][own], eam.Density[own][key.other], eam.RPhi[own][key.other]
			t.ForceScale[lane], t.EnergyScale[lane] = -1/quantum, 0.5
		} else {
			lj := d.model.LJ.Terms[own][key.other]
			t.Sigma2[lane], t.Offset[lane] = squared(lj.Sigma), lj.Offset
			t.ForceScale[lane], t.EnergyScale[lane] = -lj.ForceScale()*quantum, 2*lj.Epsilon
		}
		t.VirialScale[lane] = -0.5 * t.ForceScale[lane] * quantum
	}
	t.Symmetric = t.Incoming == t.Outgoing
	return t
}

// addSegmentsByType gives each type of neighbour its own segment, so that no kernel looks up a type.
func (d *Device) addSegmentsByType(l *lister, slot, members int, found []uint32) {
	types := d.atoms.Type()
	if l.known == nil {
		l.known, l.byType = map[termsKey]int32{}, make([][]uint32, len(d.model.Masses))
	}
	for _, entry := range found {
		other := types[entry>>kernel.Cluster]
		l.byType[other] = append(l.byType[other], entry)
	}
	var key termsKey
	for lane := range key.own {
		key.own[lane] = types[slot+min(lane, members-1)]
	}
	for other, entries := range l.byType {
		if len(entries) == 0 {
			continue
		}
		key.other, l.byType[other] = int32(other), entries[:0]
		if l.search.Doubtful || slices.ContainsFunc(key.own[:], func(own int32) bool { return d.model.Cutoff(own, key.other) < d.model.MaxCutoff() }) {
			entries = d.exactly(entries, slot, members, key.other)
		}
		if _, ok := l.known[key]; !ok {
			l.known[key], l.draft.Terms = int32(len(l.draft.Terms)), append(l.draft.Terms, d.terms(key))
		}
		d.addSegment(l, slot, entries, l.known[key])
	}
}
