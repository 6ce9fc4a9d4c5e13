package cpu

import (
	"slices"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
	"github.com/mdsync/mdsync/md"
)

// termsKey is the types of a cluster's atoms, and of its neighbours in one segment.
type termsKey struct {
	own   [kernel.Cluster]int32
	other int32
}

// fillTerms gives a block each part's coefficients.
func (d *Device) fillTerms(b *block) {
	b.terms = slices.Grow(b.terms[:0], len(d.parts))[:len(d.parts)]
	for part := range d.parts {
		b.terms[part] = b.terms[part][:0]
		for k := 0; k < len(b.keys) && d.parts[part].lane != nil; k++ {
			b.terms[part] = append(b.terms[part], kernel.Terms{})
			d.setTerms(&b.terms[part][k], part, b.keys[k])
		}
	}
}

func (d *Device) setTerms(t *kernel.Terms, part int, key termsKey) {
	for lane, own := range key.own {
		t.Cutoff2[lane] = d.squared(d.model.PartCutoff(part, own, key.other))
		d.parts[part].lane(t, lane, own, key.other)
		t.ForceScales[lane] = md.Vec{t.ForceScale[lane], t.ForceScale[lane], t.ForceScale[lane]}
		t.VirialScale[lane] = -0.5 * t.ForceScale[lane] * d.model.Quantum()
	}
	t.Symmetric = t.Incoming == t.Outgoing
}

// squared returns a length's square in quanta.
func (d *Device) squared(length float64) float64 {
	quanta := length / d.model.Quantum()
	return quanta * quanta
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
		if l.search.Doubtful || slices.ContainsFunc(key.own[:],
			func(own int32) bool { return d.model.Cutoff(own, key.other) < d.model.MaxCutoff() }) {
			entries = d.exactly(entries, slot, members, key.other)
		}
		if _, ok := l.known[key]; !ok {
			l.known[key], l.keys = int32(len(l.keys)), append(l.keys, key)
		}
		d.addSegments(l, slot, entries, l.known[key])
	}
}
