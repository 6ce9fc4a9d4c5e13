package tests

import (
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/cpu"
)

var full = os.Getenv("MDSYNC_FULL") != ""

// matrix runs a test for every combination, or for a subset that has every pair of values.
func matrix(t *testing.T, test func(f folder, values []string), dimensions ...[]string) {
	combinations := [][]string{nil}
	for _, dimension := range dimensions {
		var longer [][]string
		for _, start := range combinations {
			for _, value := range dimension {
				longer = append(longer, append(slices.Clone(start), value))
			}
		}
		combinations = longer
	}
	switch {
	case full:
	case tagged("mpi") || tagged("standin") || tagged("opencl"):
		combinations = eachValue(dimensions)
	default:
		combinations = pairwise(combinations)
	}
	for _, values := range combinations {
		t.Run(strings.Join(values, ","), func(t *testing.T) { test(newFolder(t), values) })
	}
}

// eachValue pairs a slow build with every value. The plain build pairs the values with each other.
func eachValue(dimensions [][]string) (chosen [][]string) {
	for k := range slices.MaxFunc(dimensions, func(a, b []string) int { return len(a) - len(b) }) {
		var values []string
		for _, dimension := range dimensions {
			values = append(values, dimension[k%len(dimension)])
		}
		chosen = append(chosen, values)
	}
	return chosen
}

func pairwise(combinations [][]string) (chosen [][]string) {
	type pair struct {
		a, b   int
		va, vb string
	}
	covered := map[pair]bool{}
	uncovered := func(values []string) (pairs []pair) {
		for a := range values {
			for b := range values[:a+1] {
				if p := (pair{a, b, values[a], values[b]}); !covered[p] {
					pairs = append(pairs, p)
				}
			}
		}
		return pairs
	}
	for {
		best := slices.MaxFunc(combinations, func(a, b []string) int { return len(uncovered(a)) - len(uncovered(b)) })
		if len(uncovered(best)) == 0 {
			return chosen
		}
		for _, p := range uncovered(best) {
			covered[p] = true
		}
		chosen = append(chosen, best)
	}
}

func of(words string) []string { return strings.Fields(words) }

func atoi(word string) int { return must(strconv.Atoi(word)) }

// kernels lists the values of --simd that this device and processor have.
func kernels() []string {
	switch {
	case onGPU:
		return of("auto")
	case cpu.X86.HasAVX512VL:
		return of("go avx2 avx512")
	case cpu.X86.HasAVX2:
		return of("go avx2")
	case runtime.GOARCH == "arm64":
		return of("go neon")
	}
	return of("go")
}
