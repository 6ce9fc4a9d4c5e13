package system

import (
	"hash/crc32"
	"math"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/input/listing"
	"github.com/mdsync/mdsync/md"
)

// crowding is what is known of how closely the atoms lie, before any has been made.
type crowding struct {
	density float64        // of the whole box, or of the densest lattice. In two dimensions it is for each area
	listed  *listing.Atoms // a file's
}

// Density returns the atoms per volume that the mean atom has within about reach. A box may be nearly all vacuum.
func (s *System) Density(reach float64) float64 {
	// Scales are powers of two, so that a script with many cutoffs still bins only a few times.
	_, scale := math.Frexp(reach * math.Sqrt2)
	if _, known := s.Densities[scale]; !known && s.listed != nil {
		s.Densities[scale] = comm.Share(s.Readers, func() float64 { return s.listedDensity(math.Ldexp(0.5, scale)) })
	}
	thickness := 4.0 / 3 * reach // of a layer whose disc holds what a sphere does
	even, built := float64(s.Count), s.density
	for axis, edge := range s.Grid.Box.Edges() {
		if axis == s.Space.Dimensions() {
			edge, built = thickness, built/thickness
		} else if !s.Space.HasImages(axis) {
			edge = max(edge, thickness)
		}
		even /= edge
	}
	return max(even, built, s.Densities[scale])
}

// listedDensity counts the pairs that share a cell.
// Of a large file it takes only some cells, so that its memory is bounded.
func (s *System) listedDensity(edge float64) float64 {
	counts := map[md.Vec]int{}
	atoms := 0
	pairs := 0
	oneIn := uint32(s.listed.Count>>17 + 1)
	for record := range s.listed.Records() {
		s.Space.Wrap(&s.Grid.Box, &record.X, &record.Image)
		cell := md.Vec{math.Floor(record.X[0] / edge), math.Floor(record.X[1] / edge), math.Floor(record.X[2] / edge)}
		if counts[cell] > 0 || len(counts) == 0 || crc32.ChecksumIEEE(atom.Bytes(cell[:]))%oneIn == 0 {
			atoms, pairs = atoms+1, pairs+2*counts[cell]
			counts[cell]++
		}
	}
	return float64(pairs) / float64(max(atoms, 1)) / (edge * edge * edge)
}
