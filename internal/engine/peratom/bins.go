package peratom

import (
	"math"
	"sync/atomic"
)

// Histogram is a kernel's only total, if it has one. run takes the number of bins.
type Histogram []uint64

// Count adds one to a bin. Threads may do so in any order.
func (h Histogram) Count(bin int) { atomic.AddUint64(&h[bin], 1) }

// BinSums is as Histogram, for sums of real numbers. So that no order of the additions changes a bit, each sum is a
// long integer in units of 2^BinSumUnit. Each of its words holds a digit of 32 bits, and has room for the carries.
// The last word counts the values that are too large for that, or no numbers.
type BinSums []uint64

const (
	BinSumWords = 12
	BinSumUnit  = -192
)

// Add has a twin in the GPU kernels' tiles.h.
func (b BinSums) Add(bin int, value float64) {
	const fractionBits, bias, digit = 52, 1075, 1<<32 - 1
	words, bits := b[bin*BinSumWords:][:BinSumWords], math.Float64bits(value)
	place, whole := int(bits>>fractionBits&0x7ff)-bias-BinSumUnit, bits&(1<<fractionBits-1)|1<<fractionBits
	if place < 0 {
		place, whole = 0, whole>>-place
	}
	first, shift := place/32, place%32
	if first+3 >= BinSumWords {
		atomic.AddUint64(&words[BinSumWords-1], 1)
		return
	}
	for k, part := range [3]uint64{whole << shift & digit, whole >> (32 - shift) & digit, whole >> (64 - shift)} {
		if value < 0 {
			part = -part
		}
		if part != 0 {
			atomic.AddUint64(&words[first+k], part)
		}
	}
}

// BinWords returns the words that each of a kernel's bins takes.
func (k *Kernel) BinWords() int {
	if k.Weighted {
		return BinSumWords
	}
	return 1
}

// foldBins appends each bin's count or sum.
func (k *Kernel) foldBins(to []float64, words []uint64) []float64 {
	for ; len(words) > 0; words = words[k.BinWords():] {
		if !k.Weighted {
			to = append(to, float64(words[0]))
			continue
		}
		sum, unit := 0.0, math.Ldexp(1, BinSumUnit)
		for _, word := range words[:BinSumWords-1] {
			sum, unit = sum+float64(int64(word))*unit, unit*(1<<32)
		}
		if words[BinSumWords-1] != 0 {
			sum = math.NaN()
		}
		to = append(to, sum)
	}
	return to
}
