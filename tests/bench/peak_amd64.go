package main

import (
	"time"

	"golang.org/x/sys/cpu"
)

// These run ten independent fused multiply-adds a round.
func multiplyAddAVX512(rounds int)
func multiplyAddAVX2(rounds int)

func init() {
	switch {
	case cpu.X86.HasAVX512F:
		peak = multiplyAdds(multiplyAddAVX512, 16, "AVX512")
	case cpu.X86.HasAVX2 && cpu.X86.HasFMA:
		peak = multiplyAdds(multiplyAddAVX2, 8, "AVX2")
	}
}

func multiplyAdds(run func(rounds int), lanes float64, instructions string) contender {
	const rounds = 50_000_000
	return contender{"fused multiply-adds", func() (float64, string) {
		start := time.Now()
		run(rounds)
		return rounds * 10 * lanes * 2 / time.Since(start).Seconds() / 1e9, "float32, " + instructions
	}}
}
