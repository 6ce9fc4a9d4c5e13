//go:build !purego

package kernel

// Every arm64 processor has NEON. What it has no kernel for stays in Go.
func vectorFamilies() []Family {
	neon := plainFamily()
	neon.Name = "neon"
	neon.Mixed.LJ = [3]func(*Pairs){ljMixedNEON, ljScalarMixedNEON, ljTensorMixedNEON}
	neon.Mixed.EAM = [3]func(*Pairs){eamMixedNEON, eamScalarMixedNEON, eamTensorMixedNEON}
	neon.Mixed.Table = [3]func(*Pairs){tableMixedNEON, tableScalarMixedNEON, tableTensorMixedNEON}
	neon.Double.LJ = [3]func(*Pairs){ljDoubleNEON, ljScalarDoubleNEON, ljTensorDoubleNEON}
	neon.Double.EAM = [3]func(*Pairs){eamDoubleNEON, eamScalarDoubleNEON, eamTensorDoubleNEON}
	neon.Double.Table = [3]func(*Pairs){tableDoubleNEON, tableScalarDoubleNEON, tableTensorDoubleNEON}
	neon.Mixed.Density, neon.Double.Density = densityMixedNEON, densityDoubleNEON
	neon.Mixed.Search, neon.Double.Search = searchNEON, searchNEON
	return []Family{neon}
}

// The assembly looks these up by a mask's bits.
var (
	// What r² starts from: 0 for a listed pair, and else more than any cutoff's square.
	unlisted32 [16][4]float32
	unlisted64 [4][2]float64
	// The bytes of the chosen lanes, moved to the front.
	compactions [16][16]byte
)

// laneWeights has so many lanes. The sum over some of them is their mask, with their count above it.
var laneWeights = [5][4]uint32{{}, {0x11}, {0x11, 0x12}, {0x11, 0x12, 0x14}, {0x11, 0x12, 0x14, 0x18}}

func init() {
	for mask := range unlisted32 {
		chosen := compactions[mask][:0]
		for lane := range byte(4) {
			if mask>>lane&1 == 0 {
				unlisted32[mask][lane] = 1e30
			} else {
				chosen = append(chosen, 4*lane, 4*lane+1, 4*lane+2, 4*lane+3)
			}
		}
	}
	for mask := range unlisted64 {
		for lane := range 2 {
			unlisted64[mask][lane] = 1e100 * float64(1-mask>>lane&1)
		}
	}
}
