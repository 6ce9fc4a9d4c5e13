package kernel

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/mdsync/mdsync/internal/engine/atom"
)

// Assembly has no bounds checks, and an aligned load faults on any other address. So each array that a test
// hands to a kernel starts at a random address, between guard bytes. Read as floats, those are NaNs.
const (
	guardByte  = 0xff
	guardBytes = 128 // two of the widest vectors
)

// guarded returns a copy of some values, with room for so many more. The test fails if anything is written past that.
func guarded[T any](t testing.TB, random *rand.Rand, values []T, overrun int) []T {
	var element T
	size, alignment := int(unsafe.Sizeof(element)), int(unsafe.Alignof(element))
	start := guardBytes + alignment*random.IntN(64/alignment)
	end := start + size*(len(values)+overrun)
	memory := atom.Bytes(make([]uint64, (end+guardBytes+7)/8))
	for k := range memory {
		memory[k] = guardByte
	}
	placed := atom.View[T](memory[start:end])
	clear(placed[copy(placed, values):])
	t.Cleanup(func() {
		outside := slices.Concat(memory[:start], memory[end:])
		if bytes.Count(outside, []byte{guardByte}) != len(outside) {
			t.Errorf("a kernel wrote outside an array of %d + %d of %T", len(values), overrun, element)
		}
	})
	return placed[:len(values)]
}

// guardedStruct is guarded for a kernel's argument, whose pointers the collector must see. It is off a vector's edge.
func guardedStruct[T any](t testing.TB, value T) *T {
	type guard [guardBytes/8 + 1]uint64
	var filled guard
	for k := range filled {
		filled[k] = ^uint64(0)
	}
	placed := &struct {
		before guard
		value  T
		after  guard
	}{filled, value, filled}
	t.Cleanup(func() {
		if placed.before != filled || placed.after != filled {
			t.Errorf("a kernel wrote outside its %T", value)
		}
	})
	return &placed.value
}

// verdict notes a failure, and runs the clean-ups when asked.
type verdict struct {
	testing.TB
	cleanUps []func()
	failed   bool
}

func (v *verdict) Cleanup(work func())   { v.cleanUps = append(v.cleanUps, work) }
func (v *verdict) Errorf(string, ...any) { v.failed = true }

func TestGuardsCatchAWriteOnEitherSide(t *testing.T) {
	for at, outside := range map[int]bool{-1: true, 0: false, 4: false, 5: true} {
		v := &verdict{TB: t}
		values := guarded(v, rand.New(rand.NewPCG(1, 2)), []uint16{1, 2, 3}, 2)
		*(*uint16)(unsafe.Add(unsafe.Pointer(&values[0]), 2*at)) = 7
		v.cleanUps[0]()
		if v.failed != outside {
			t.Errorf("a write at %d: the guards say %v", at, v.failed)
		}
	}
}
