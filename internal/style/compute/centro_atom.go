package compute

import (
	"math"

	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

// mostPartners limits the neighbours that count, which a GPU holds in its registers.
const mostPartners = 16

var _ = style.About{
	Name:      "centro/atom",
	Arguments: "`fcc`, `bcc`, or an even number of neighbours up to 16",
	Values:    "One for each atom",
}.RegisterCompute(func(d *style.Definition) style.Compute {
	c := centroAtom{partners: 12}
	if d.Take("bcc") {
		c.partners = 8
	} else if !d.Take("fcc") {
		c.partners = int(d.Int("fcc, bcc or a number of neighbours", 2, mostPartners))
	}
	if c.partners%2 != 0 {
		fault.Raisef("the number of neighbours must be even")
	}
	d.Options(map[string]func(){"axes": d.No})
	return c
})

// centroAtom is Kelchner, Plimpton and Hamilton's centro-symmetry, Phys. Rev. B 58, 11085
// (1998). Among the pairs of an atom's N nearest neighbours, it adds up the N/2 least |Rᵢ +
// Rⱼ|². It is 0 for an atom with fewer than N within the cutoff.
type centroAtom struct{ partners int }

func (centroAtom) Columns() (int, md.Needs) { return 1, md.Needs{} }

func (k centroAtom) Evaluate(s *style.Step, _ int) { k.run(s, s.Group, s.Cutoff) }

// Both lists are kept in order, by letting each new entry sink through them.
//
//mdsync:kernel
func (k centroAtom) Atom(near peratom.Neighbors, x peratom.Position, all peratom.Slots, out *peratom.Result) {
	var slots [mostPartners]int32
	var squares [mostPartners]float64
	found := 0
	for other := range near {
		slot, square := other.Slot, other.R2
		for n := range mostPartners {
			if n >= found || square < squares[n] || square == squares[n] && slot < slots[n] {
				fartherSlot, fartherSquare := slots[n], squares[n]
				slots[n] = slot
				squares[n] = square
				slot = fartherSlot
				square = fartherSquare
			}
		}
		found += 1
	}
	if found < k.partners {
		return
	}
	var least [mostPartners / 2]float64
	for n := range mostPartners / 2 {
		least[n] = math.MaxFloat64
	}
	// Each round pairs the first neighbour with the others, and then drops it.
	left := k.partners
	for range k.partners - 1 {
		for n := range mostPartners - 1 {
			if n+1 < left {
				value := 0.0
				for a := range 3 {
					sum := all[slots[0]][a] + all[slots[n+1]][a] - 2*x[a]
					value += sum * sum
				}
				for m := range mostPartners / 2 {
					if value < least[m] {
						larger := least[m]
						least[m] = value
						value = larger
					}
				}
			}
		}
		for n := range mostPartners - 1 {
			slots[n] = slots[n+1]
		}
		left -= 1
	}
	for n := range mostPartners / 2 {
		if 2*n < k.partners {
			*out += least[n]
		}
	}
}
