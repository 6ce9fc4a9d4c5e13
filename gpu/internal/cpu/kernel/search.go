package kernel

import (
	"math"
	"unsafe"
)

// search finds the candidates within reach of the cluster's atoms, and counts them.
func search(s *Search) (found int) {
	s.Doubtful = false
	for _, run := range s.Runs {
		for k := run.Start; k < run.End; k++ {
			var pairs uint32
			for lane := range Cluster {
				x, y, z := s.X[k]-s.Cluster[0][lane], s.Y[k]-s.Cluster[1][lane], s.Z[k]-s.Cluster[2][lane]
				excess := x*x + y*y + z*z - s.Reach2
				pairs |= math.Float32bits(excess) >> 31 << lane
				if excess*excess < s.Doubt*s.Doubt {
					s.Doubtful = true
				}
			}
			pairs &^= 1 << uint32(s.Slots[k]-s.First) // no atom pairs with itself
			s.Found[found] = uint32(s.Slots[k])<<Cluster | pairs
			if pairs != 0 {
				found++
			}
		}
	}
	return found
}

func sift(s *Sift) {
	for k := range s.Heaps {
		s.Heaps[k] = s.Heaps[k][:0]
	}
	for _, entry := range s.Found {
		if halves := min(entry&0b0011, 1) | min(entry&0b1100, 2); halves != 0 {
			s.Heaps[halves-1] = append(s.Heaps[halves-1], entry)
		}
	}
}

// words returns the size of a position, in the unit of a list's entries.
func words[C coordinate]() uint32 { return uint32(unsafe.Sizeof([4]C{}) / 8) }

func pack[C coordinate](found, entries []uint32, masks []uint16) {
	for group := range len(found) / Group {
		var mask uint32
		for k, entry := range found[Group*group:][:Group] {
			entries[Group*group+k] = entry >> Cluster * words[C]()
			mask |= entry & (1<<Cluster - 1) << (Cluster * k)
		}
		masks[group] |= uint16(mask)
	}
}
