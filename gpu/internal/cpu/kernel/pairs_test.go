package kernel

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/md"
)

const (
	shellAtoms = 500
	tableRows  = 512
	eamRows    = 100
)

// shell puts a block's atoms in a small cube, and their neighbours around it. Coordinates are
// small whole numbers, so that every kernel finds the same r², and some pairs are exactly at a cutoff.
func shell(t *testing.T, double bool, random *rand.Rand) unsafe.Pointer {
	exact, fixed := make([][4]float64, BlockAtoms+shellAtoms), make([][4]int32, BlockAtoms+shellAtoms)
	for i := range exact {
		x := &exact[i]
		fill(x[:], random)
		radius := 2.0
		if i >= BlockAtoms {
			radius = 20 + 12*random.Float64()
		}
		scale := radius / math.Sqrt(x[0]*x[0]+x[1]*x[1]+x[2]*x[2])
		for axis := range 3 {
			x[axis] = math.Round(x[axis] * scale)
			fixed[i][axis] = int32(x[axis]) + math.MaxInt32 // fixed point wraps around
		}
		fixed[i][3] = int32(math.Float32bits(float32(x[3])))
	}
	if double {
		return unsafe.Pointer(&guarded(t, random, exact, 0)[0])
	}
	return unsafe.Pointer(&guarded(t, random, fixed, 0)[0])
}

// randomList has the shortest and longest segments, with no pairs, all pairs, and padding that is at distance zero.
func randomList(double bool, terms int, random *rand.Rand) (list List) {
	size := words[int32]()
	if double {
		size = words[float64]()
	}
	for k := range 200 {
		total := [...]int{MinGroups, MaxGroups, MinGroups + random.IntN(MaxGroups-MinGroups)}[k%3]
		shared, first := random.IntN(total-MinGroups+1)*(k%2), Cluster*random.IntN(BlockAtoms/Cluster)
		list.Segments = append(list.Segments, Segment{
			int32(first), int32(total - shared), int32(shared), int32(random.IntN(terms)),
		})
		entries := extended(&list.Entries, Group*(total+shared))
		for e := range entries {
			entries[e] = uint32(BlockAtoms+random.IntN(shellAtoms)) * size
		}
		masks := extended(&list.Masks, total)
		for group := range masks {
			masks[group] = [...]uint16{
				0, 0xffff, uint16(random.Uint32()), uint16(random.Uint32()), uint16(random.Uint32() & random.Uint32()),
			}[k%5]
		}
		if k%7 == 0 {
			entries[0], masks[0] = uint32(first)*size, masks[0]&^0xf
		}
	}
	return list
}

func extended[T any](values *[]T, n int) []T {
	*values = append(*values, make([]T, n)...)
	return (*values)[len(*values)-n:]
}

// randomRows do not join up, so that a wrong row shows.
func randomRows(t *testing.T, double bool, random *rand.Rand) unsafe.Pointer {
	rows := make([]potential.Row, tableRows)
	for k := 1; k < len(rows); k++ {
		fill(rows[k][:], random)
	}
	return unsafe.Pointer(&guarded(t, random, atom.View[uint64](potential.RowBytes(rows, double)), 0)[0])
}

func randomPairs(t *testing.T, double bool, random *rand.Rand) *Pairs {
	p := &Pairs{Positions: shell(t, double, random), Terms: guarded(t, random, make([]Terms, 8), 0), PerQuantum: 1.5}
	p.Own, p.List = p.Positions, randomList(double, len(p.Terms), random)
	p.Segments, p.Entries = guarded(t, random, p.Segments, 0), guarded(t, random, p.Entries, 0)
	p.Masks = guarded(t, random, p.Masks, 0)
	p.Tables = Tables{
		Rows: randomRows(t, double, random), EnergyRows: randomRows(t, double, random),
		PerDr: 3.7, LastRow: eamRows - 1, Bits: 4,
	}
	table := potential.Table{Bits: int(p.Bits), Narrow: random.IntN(2) == 0}
	p.Half, p.KeptBits = table.Rounding(double)
	for k := range p.Terms {
		terms := &p.Terms[k]
		for _, quad := range []*Quad{&terms.ForceScale, &terms.EnergyScale, &terms.VirialScale} {
			fill(quad[:], random)
		}
		for lane := range Cluster {
			terms.Cutoff2[lane], terms.Sigma2[lane], terms.Offset[lane] =
				float64(600+random.IntN(800)), 300+50*random.Float64(), random.Float64()
			for _, first := range []*[Cluster]int32{&terms.Incoming, &terms.Outgoing, &terms.RPhi} {
				first[lane] = random.Int32N(tableRows - eamRows)
			}
			terms.ForceScales[lane] = md.Vec{terms.ForceScale[lane], terms.ForceScale[lane], terms.ForceScale[lane]}
			curve := potential.Curve{Lowest: 4, First: 1 + random.Int32N(tableRows/2)}
			terms.Scale[lane], terms.Lowest[lane], terms.Base[lane] = 0x1p-7, curve.Lowest, table.Base(curve, double)
		}
		terms.Symmetric = k%2 == 0
		if terms.Symmetric {
			terms.Outgoing = terms.Incoming
		}
	}
	return p
}

func TestPairKernelsMatchTheirTwins(t *testing.T) {
	eachSet(t, func(t *testing.T, vector, plain Set, double bool, random *rand.Rand) {
		tolerance := 2e-6
		if double {
			tolerance = 1e-14
		}
		twins := map[string][2]func(*Pairs){"density": {vector.Density, plain.Density}}
		for tally := range device.TensorTally + 1 {
			twins[fmt.Sprint("LJ, tally ", tally)] = [2]func(*Pairs){vector.LJ[tally], plain.LJ[tally]}
			twins[fmt.Sprint("EAM, tally ", tally)] = [2]func(*Pairs){vector.EAM[tally], plain.EAM[tally]}
			twins[fmt.Sprint("table, tally ", tally)] = [2]func(*Pairs){vector.Table[tally], plain.Table[tally]}
		}
		for trial := range 4 {
			start := randomPairs(t, double, random)
			start.PerAtom = trial%2 == 0
			for name, twin := range twins {
				got, want := guardedStruct(t, *start), *start
				for range 2 { // kernels add to what is there
					twin[0](got)
					twin[1](&want)
				}
				if want.Results == start.Results {
					t.Fatalf("%s found nothing", name)
				}
				near(t, name+", force", atom.View[float64](atom.Bytes(got.Force[:])),
					atom.View[float64](atom.Bytes(want.Force[:])), tolerance)
				near(t, name+", scalar", got.Scalar[:], want.Scalar[:], tolerance)
				near(t, name+", totals", atom.View[float64](atom.Bytes(got.Totals[:])),
					atom.View[float64](atom.Bytes(want.Totals[:])), tolerance)
				for k := range want.Virial {
					near(t, fmt.Sprint(name, ", virial ", k), got.Virial[k][:], want.Virial[k][:], tolerance)
				}
			}
		}
	})
}

func TestTallyingOnlyTheDiagonalChangesNoBitOfIt(t *testing.T) {
	eachSet(t, func(t *testing.T, vector, _ Set, double bool, random *rand.Rand) {
		if vector.LJDiagonal == nil {
			t.Skip("this set always tallies the whole tensor")
		}
		start := randomPairs(t, double, random)
		start.PerAtom = true
		got, want := guardedStruct(t, *start), *start
		vector.LJDiagonal(got)
		vector.LJ[device.TensorTally](&want)
		copy(want.Totals[4:], start.Totals[4:])
		copy(want.Virial[3:], start.Virial[3:])
		if got.Results != want.Results || got.Totals[3] == start.Totals[3] {
			t.Errorf("the totals are %v, and not %v", got.Totals, want.Totals)
		}
	})
}

func TestKeepingEAMsLookupsChangesNoBit(t *testing.T) {
	eachSet(t, func(t *testing.T, vector, _ Set, double bool, random *rand.Rand) {
		if vector.DensityKeeping == nil {
			t.Skip("this set keeps nothing")
		}
		for k, forces := range vector.KeptForces {
			want := randomPairs(t, double, random)
			for term := 0; k == 0 && term < len(want.Terms); term++ {
				want.Terms[term].Outgoing, want.Terms[term].Symmetric = want.Terms[term].Incoming, true
			}
			room := Overrun
			for _, mask := range want.Masks {
				room += bits.OnesCount16(mask)
			}
			kept := Kept{Masks: unsafe.Pointer(&guarded(t, random, make([]uint16, Group*len(want.Masks)), 0)[0])}
			for column := range 2 + k {
				values := make([]uint32, room*map[bool]int{false: 1, true: 2}[double])
				kept.Columns[column] = unsafe.Pointer(&guarded(t, random, values, 0)[0])
			}
			got := guardedStruct(t, *want)
			for _, run := range []func(*Pairs){vector.DensityKeeping, forces} {
				got.Kept = kept
				run(got)
			}
			vector.Density(want)
			vector.EAM[device.NoTally](want)
			if got.Results != want.Results || want.Force == ([BlockAtoms]md.Vec{}) {
				t.Errorf("with %d columns, the first force is %v and not %v", 2+k, got.Force[0], want.Force[0])
			}
		}
	})
}
