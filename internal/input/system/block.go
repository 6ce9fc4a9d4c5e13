package system

import (
	"sort"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/md"
)

// site is one coordinate of an aligned lattice's position.
func (l *Lattice) site(axis, cell, basis int) float64 {
	return float64((float64(cell)+l.Basis[basis][axis])*l.Cell[axis][axis]*l.scale) +
		float64(l.Offset[axis]*l.Spacing[axis])
}

// cellRange is the cells from first up to end.
type cellRange struct{ first, end int }

func (r cellRange) count() int          { return max(r.end-r.first, 0) }
func (r cellRange) before(cell int) int { return min(max(cell-r.first, 0), r.count()) }
func (r cellRange) has(cell int) bool   { return r.first <= cell && cell < r.end }

// within returns the cells whose site lies at lo or above, and below hi.
func (l *Lattice) within(axis, basis int, lo, hi float64) cellRange {
	const farthest = 1 << 50
	firstFrom := func(x float64) int {
		return sort.Search(2*farthest, func(k int) bool { return l.site(axis, k-farthest, basis) >= x }) - farthest
	}
	return cellRange{firstFrom(lo), firstFrom(hi)}
}

func (l *Lattice) hasSite(axis int, lo, hi float64) bool {
	for basis := range l.Basis {
		if l.within(axis, basis, lo, hi).count() > 0 {
			return true
		}
	}
	return false
}

// fillBlock needs an aligned lattice. It counts the sites, and finds each rank's own, without going through them all.
func (s *System) fillBlock(lattice *Lattice, window md.Box, types []int32) {
	box, subdomain := s.Grid.Box, s.Grid.Subdomain(s.World.Rank())
	whole, own := make([][3]cellRange, len(lattice.Basis)), make([][3]cellRange, len(lattice.Basis))
	sites, ownSites := 0.0, 0
	for basis := range lattice.Basis {
		product, ownProduct := 1.0, 1
		for axis := range 3 {
			lo, hi := window.Lo[axis], window.Hi[axis]
			whole[basis][axis] = lattice.within(axis, basis, lo, hi)
			if subdomain.Lo[axis] > box.Lo[axis] {
				lo = max(lo, subdomain.Lo[axis])
			}
			own[basis][axis] = lattice.within(axis, basis, lo, min(hi, subdomain.Hi[axis]))
			product, ownProduct = product*float64(whole[basis][axis].count()), ownProduct*own[basis][axis].count()
		}
		sites, ownSites = sites+product, ownSites+ownProduct
	}
	count, highest := s.Count, s.highest
	s.admit(sites, float64(s.highest)+sites)
	if s.CountOnly {
		return
	}

	slot := s.extend(ownSites)
	for basis, cells := range own {
		for z := cells[2].first; z < cells[2].end && cells[0].count()*cells[1].count() > 0; z++ {
			for y := cells[1].first; y < cells[1].end; y++ {
				for x := cells[0].first; x < cells[0].end; x++ {
					s.atoms.SetRecord(slot, atom.Record{
						X:  md.Vec{lattice.site(0, x, basis), lattice.site(1, y, basis), lattice.site(2, z, basis)},
						ID: int32(int(highest) + 1 + sitesBefore(whole, x, y, z, basis)), Type: types[basis],
						Mask: atom.AllGroup,
					})
					slot++
				}
			}
		}
	}
	s.welcome(count, highest)
}

func sitesBefore(whole [][3]cellRange, x, y, z, basis int) (count int) {
	for other := range whole {
		alongX, alongY, alongZ := whole[other][0], whole[other][1], whole[other][2]
		count += alongZ.before(z) * alongY.count() * alongX.count()
		if !alongZ.has(z) {
			continue
		}
		count += alongY.before(y) * alongX.count()
		if alongY.has(y) {
			count += alongX.before(x)
			if alongX.has(x) && other < basis {
				count++
			}
		}
	}
	return count
}
