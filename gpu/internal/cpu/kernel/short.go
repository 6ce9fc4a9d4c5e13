package kernel

import "github.com/mdsync/mdsync/internal/engine/device"

// PageBits is how many of a slot's low bits a short entry keeps.
const PageBits = 12

// Short is a list's entries in half the space. Atoms are sorted, so a block's neighbours lie in
// a few pages of slots. An entry numbers its page among those, and its slot within the page.
type Short struct {
	Entries []uint16
	Gaps    [1 << (16 - PageBits)]uint32 // by that number: the slot less the entry
}

// Narrower is scratch space. A page in use has the short entry of its last slot there, and the others zero.
type Narrower [device.MaxSlots>>PageBits + 1]uint16

func narrow[C coordinate](numbers *Narrower, entries []uint32, short *Short) (fits bool) {
	const inPage = 1<<PageBits - 1
	narrowed, pages, k := short.Entries[:len(entries)], 0, 0
	for ; k < len(entries); k++ {
		slot := entries[k] / words[C]()
		number := &numbers[slot>>PageBits]
		if *number == 0 {
			if pages == len(short.Gaps) {
				break
			}
			*number, short.Gaps[pages] = uint16(pages<<PageBits|inPage), slot&^inPage-uint32(pages<<PageBits)
			pages++
		}
		narrowed[k] = *number & (uint16(slot) | (1<<16 - 1 - inPage))
	}
	for page, gap := range short.Gaps[:pages] {
		numbers[(gap+uint32(page<<PageBits))>>PageBits] = 0
	}
	return k == len(entries)
}

func widen[C coordinate](short *Short, entries []uint32) {
	for k, entry := range short.Entries {
		entries[k] = (uint32(entry) + short.Gaps[entry>>PageBits]) * words[C]()
	}
}
