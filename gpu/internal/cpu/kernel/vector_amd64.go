//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

func vectorFamilies() (families []Family) {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA || !cpu.X86.HasBMI2 {
		return nil
	}
	avx2 := Family{
		Name: "avx2", SNAP: SNAP{spreadAVX2, contractAVX2, respondAVX2}, Moved: movedAVX2, Products: productsAVX2,
		Screen: screenAVX2, Triplets: tripletsAVX2,
	}
	avx2.Mixed = Set{
		LJ:             [3]func(*Pairs){ljMixedAVX2, ljScalarMixedAVX2, ljTensorMixedAVX2},
		EAM:            [3]func(*Pairs){eamMixedAVX2, eamScalarMixedAVX2, eamTensorMixedAVX2},
		Table:          [3]func(*Pairs){tableMixedAVX2, tableScalarMixedAVX2, tableTensorMixedAVX2},
		DensityKeeping: densityKeepingMixedAVX2,
		KeptForces:     [2]func(*Pairs){keptForcesMixedAVX2, keptAlloyForcesMixedAVX2},
		Density:        densityMixedAVX2, Search: searchAVX2, Sift: siftAVX2, Pack: packMixedAVX2,
		Narrow: narrow[int32], Widen: widenMixedAVX2, KickDrift: kickDriftAVX2, PackPositions: packPositionsMixedAVX2,
		Shift: shiftMixedAVX2, LJDiagonal: ljDiagonalMixedAVX2,
	}
	avx2.Double = Set{
		LJ:             [3]func(*Pairs){ljDoubleAVX2, ljScalarDoubleAVX2, ljTensorDoubleAVX2},
		EAM:            [3]func(*Pairs){eamDoubleAVX2, eamScalarDoubleAVX2, eamTensorDoubleAVX2},
		Table:          [3]func(*Pairs){tableDoubleAVX2, tableScalarDoubleAVX2, tableTensorDoubleAVX2},
		DensityKeeping: densityKeepingDoubleAVX2,
		KeptForces:     [2]func(*Pairs){keptForcesDoubleAVX2, keptAlloyForcesDoubleAVX2},
		Density:        densityDoubleAVX2, Search: searchAVX2, Sift: siftAVX2, Pack: packDoubleAVX2,
		Narrow: narrow[float64], Widen: widenDoubleAVX2, KickDrift: kickDriftAVX2,
		PackPositions: packPositionsDoubleAVX2, Shift: shiftDoubleAVX2, LJDiagonal: ljDiagonalDoubleAVX2,
	}
	if !cpu.X86.HasAVX512F || !cpu.X86.HasAVX512DQ || !cpu.X86.HasAVX512VL || !cpu.X86.HasAVX512BW {
		return []Family{avx2}
	}
	// The other kernels are bound by loads and stores, which wider vectors do not help.
	avx512 := avx2
	avx512.Name, avx512.Triplets = "avx512", tripletsAVX512
	avx512.SNAP = SNAP{spreadAVX512, contractAVX512, respondAVX512}
	avx512.Mixed.LJ = [3]func(*Pairs){ljMixedAVX512, ljScalarMixedAVX512, ljTensorMixedAVX512}
	avx512.Mixed.EAM = [3]func(*Pairs){eamMixedAVX512, eamScalarMixedAVX512, eamTensorMixedAVX512}
	avx512.Double.LJ = [3]func(*Pairs){ljDoubleAVX512, ljScalarDoubleAVX512, ljTensorDoubleAVX512}
	avx512.Double.EAM = [3]func(*Pairs){eamDoubleAVX512, eamScalarDoubleAVX512, eamTensorDoubleAVX512}
	avx512.Mixed.Table = [3]func(*Pairs){tableMixedAVX512, tableScalarMixedAVX512, tableTensorMixedAVX512}
	avx512.Double.Table = [3]func(*Pairs){tableDoubleAVX512, tableScalarDoubleAVX512, tableTensorDoubleAVX512}
	avx512.Mixed.LJDiagonal, avx512.Double.LJDiagonal = ljDiagonalMixedAVX512, ljDiagonalDoubleAVX512
	avx512.Mixed.Density, avx512.Double.Density = densityMixedAVX512, densityDoubleAVX512
	avx512.Mixed.KeptForces = [2]func(*Pairs){keptForcesMixedAVX512, keptAlloyForcesMixedAVX512}
	avx512.Double.KeptForces = [2]func(*Pairs){keptForcesDoubleAVX512, keptAlloyForcesDoubleAVX512}
	avx512.Mixed.DensityKeeping, avx512.Double.DensityKeeping = densityKeepingMixedAVX512, densityKeepingDoubleAVX512
	avx512.Mixed.Sift, avx512.Double.Sift = siftAVX512, siftAVX512
	avx512.Mixed.Widen, avx512.Double.Widen = widenMixedAVX512, widenDoubleAVX512
	avx512.Mixed.Search, avx512.Double.Search = searchAVX512, searchAVX512
	return []Family{avx512, avx2}
}

// AVX2 has no mask registers and no compress, so the assembly looks these up by a mask's bits.
var (
	laneMasks32 [256][8]int32
	laneMasks64 [16][4]int64
	compactions [256][8]int32 // moves the chosen lanes to the front
	expansions  [256][8]int32 // and back
)

// forceOrder interleaves a cluster's x, y and z.
//
//nolint:unused // only the assembly reads it
var forceOrder = [16]int32{0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11}

var laneNumbers = [16]int32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}

func init() {
	for mask := range laneMasks32 {
		chosen := compactions[mask][:0]
		for lane := range 8 {
			if mask>>lane&1 != 0 {
				expansions[mask][lane] = int32(len(chosen))
				laneMasks32[mask][lane], chosen = -1, append(chosen, laneNumbers[lane])
			}
		}
	}
	for mask := range laneMasks64 {
		for lane := range 4 {
			laneMasks64[mask][lane] = int64(laneMasks32[mask][lane])
		}
	}
}
