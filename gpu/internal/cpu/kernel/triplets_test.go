package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/potential/manybody"
	"github.com/mdsync/mdsync/md"
)

func TestARoundIsABondInEachLane(t *testing.T) {
	var round Round
	var bond manybody.Bond
	for name, offsets := range map[string][2]uintptr{
		"Element": {unsafe.Offsetof(round.Kinds), unsafe.Offsetof(bond.Element)},
		"Slot":    {unsafe.Offsetof(round.Slots), unsafe.Offsetof(bond.Slot)},
		"Unit":    {unsafe.Offsetof(round.Unit), unsafe.Offsetof(bond.Unit)},
		"Force":   {unsafe.Offsetof(round.Force), unsafe.Offsetof(bond.Force)},
		"Share":   {unsafe.Offsetof(round.Share), unsafe.Offsetof(bond.Share)},
		"the end": {unsafe.Sizeof(round), unsafe.Sizeof(bond)},
	} {
		if offsets[0] != CentreLanes*offsets[1] {
			t.Errorf("%s is at %d in a round and at %d in a bond", name, offsets[0], offsets[1])
		}
	}
}

const testElements = 2

// randomTerms has values near 1, so that bonds of about that length fall on both sides of every cutoff.
// Some are the special values for which a formula has an arm of its own.
func randomTerms(style manybody.Style, random *rand.Rand) manybody.Terms {
	special := map[string][]float64{
		"m": {1, 3}, "lambda3": {0, 1.3, 6}, "p": {4, 3.5}, "q": {0, 0.7}, "tol": {0}, "D": {0.2}, "beta": {0, 1, 90},
		"n": {0.7, 22}, "B": {0, 1.2, 0.8},
	}
	entries := make([]manybody.Entry, testElements*testElements*testElements)
	for k := range entries {
		entries[k] = manybody.Entry{}
		for column := range strings.FieldsSeq(style.Columns) {
			entries[k][column] = 0.8 + 0.5*random.Float64()
			if values := special[column]; values != nil {
				entries[k][column] = values[random.IntN(len(values))]
			}
		}
	}
	return style.Terms(entries, testElements)
}

func TestEveryStyleHasVectorKernelsThatMatchIt(t *testing.T) {
	eachFamily(t, func(t *testing.T, vector, _ Family, random *rand.Rand) {
		if vector.Triplets == nil {
			t.Skip("this family runs the styles as they are written")
		}
		for _, style := range manybody.Styles {
			for trial := range 60 {
				terms := randomTerms(style, random)
				run := vector.Triplets[terms.Kernel()]
				if run == nil {
					t.Fatalf("%s has no vector kernel: run go generate ./internal/style", style.Name)
				}
				compareCentres(t, fmt.Sprint(style.Name, ", trial ", trial), run, terms, trial, random)
			}
		}
	})
}

func compareCentres(t *testing.T, name string, run func(*Centres), terms manybody.Terms, trial int, random *rand.Rand) {
	centre := manybody.Centre{Element: random.Int32N(testElements), Elements: testElements, Sharing: trial%2 == 0}
	c := guardedStruct(t, Centres{
		Centre: centre, Terms: unsafe.Pointer(&terms.Bytes()[0]), PerUnit: 0x1p44, Tallying: true,
		Rounds: guarded(t, random, make([]Round, trial%7), 0),
	})
	var bonds [CentreLanes][]manybody.Bond
	for k := range c.Rounds {
		r, kind := &c.Rounds[k], BondKind{random.Int32N(testElements), random.Int32N(2)}
		for lane := range bonds {
			var d md.Vec
			fill(d[:], random)
			scale := (0.6 + random.Float64()) / math.Sqrt(d[0]*d[0]+d[1]*d[1]+d[2]*d[2])
			to := manybody.Vector{X: d[0] * scale, Y: d[1] * scale, Z: d[2] * scale}
			r.Kinds[lane], r.Unit[0][lane], r.Unit[1][lane], r.Unit[2][lane] = kind, to.X, to.Y, to.Z
			bonds[lane] = append(bonds[lane], manybody.Bond{Element: kind.Element, Reversed: kind.Reversed, Unit: to})
		}
	}
	run(c)

	column := func(rows []ByCentre, lane int) (values []float64) {
		for _, row := range rows {
			values = append(values, row[lane])
		}
		return values
	}
	for lane, own := range bonds {
		manybody.Place(centre, own)
		total := manybody.Total(terms.Energy(centre, own), own)
		// The 1 keeps the tolerance above the rounding to whole units.
		got := slices.Concat([]float64{1}, column(c.Pulled[:], lane), column(c.Total[:], lane))
		want := slices.Concat([]float64{1}, words64(manybody.Pulled(own)), words64(total))
		var pushed [3]int64
		size := 0.0
		for k, b := range own {
			for axis, force := range words64(b.Force) {
				whole := c.Rounds[k].Force[axis][lane]
				got, want = append(got, float64(whole)/c.PerUnit), append(want, force)
				pushed[axis], size = pushed[axis]+whole, size+math.Abs(force)
			}
			if centre.Sharing {
				got, want = append(got, column(c.Rounds[k].Share[:], lane)...), append(want, words64(b.Share)...)
			}
		}
		near(t, name, append(got, c.Size[lane]/c.PerUnit), append(want, size), 2e-13)
		if sum := [3]int64{c.Pushed[0][lane], c.Pushed[1][lane], c.Pushed[2][lane]}; sum != pushed {
			t.Fatalf("%s: the bonds' forces add up to %v, and not %v", name, pushed, sum)
		}
	}
}

func words64[T any](value T) []float64 { return atom.View[float64](atom.Bytes([]T{value})) }

func TestScreenMatchesItsTwin(t *testing.T) {
	eachFamily(t, func(t *testing.T, vector, plain Family, random *rand.Rand) {
		x := make([]md.Vec, 400)
		for i := range x {
			x[i] = md.Vec{float64(random.IntN(5)), float64(random.IntN(5)), float64(random.IntN(5))}
		}
		listed := Neighbors{Starts: []int32{0}}
		for _, length := range []int{0, 1, 2, 3, 4, 5, 0, 8, 255, 256, 257, 300, 7} {
			for range length {
				listed.Slots = append(listed.Slots, random.Int32N(int32(len(x))))
			}
			listed.Starts = append(listed.Starts, int32(len(listed.Slots)))
		}
		listed = Neighbors{guarded(t, random, listed.Starts, 0), guarded(t, random, listed.Slots, ScreenOverrun)}
		var kept [2]Neighbors
		for k, family := range []Family{vector, plain} {
			kept[k] = Neighbors{guarded(t, random, listed.Starts, 0), guarded(t, random, listed.Slots, ScreenOverrun)}
			family.Screen(guardedStruct(t, Screen{guarded(t, random, x, 1), 17, 9, listed, kept[k]}))
		}
		count := kept[1].Starts[len(listed.Starts)-1]
		if count == 0 || !slices.Equal(kept[0].Starts, kept[1].Starts) ||
			!slices.Equal(kept[0].Slots[:count], kept[1].Slots[:count]) {
			t.Errorf("the assembly keeps %v, and Go %v", kept[0].Starts, kept[1].Starts)
		}
	})
}
