package device

import (
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/md"
)

// A reverse force is what other atoms' bonds do to an atom or a ghost. It is a row of 64-bit integers, so that
// threads and ranks may add to it in any order and still get the same bits.
// The force comes first, and then a manybody.Tally if any is shared.

// LargestReverseForce limits the sum of the sizes that one centre adds, so that a row has room for many.
// Past it, the centre's force and energy are no numbers.
const LargestReverseForce = 1 << 58

// BondScratch is the most bytes that a GPU keeps for the bonds that it is working on.
const BondScratch = 1 << 30

// ReverseForceUnit returns what a reverse force counts in.
func (m *Model) ReverseForceUnit() float64 {
	if m.Units.Name == "real" { // its energies are 23 times as large
		return 0x1p-36
	}
	return 0x1p-40
}

// Sharing reports whether each atom's own energy or virial is wanted. The totals never depend on how those are shared.
func (p Pass) Sharing() bool { return p.Needs.Fields&(md.Energy|atom.Virial) != 0 }

// ReverseForceWords returns the length of a row.
func (p Pass) ReverseForceWords() int {
	if p.Sharing() {
		return 3 + 7
	}
	return 3
}
