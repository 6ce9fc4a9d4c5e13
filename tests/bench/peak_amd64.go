package main

import (
	"time"

	"golang.org/x/sys/cpu"
)

// multiplyAdd runs ten independent 16-lane fused multiply-adds a round.
func multiplyAdd(rounds int)

func init() {
	const rounds, flops = 50_000_000, 10 * 16 * 2
	if cpu.X86.HasAVX512F {
		peak = contender{"fused multiply-adds", func() (float64, string) {
			start := time.Now()
			multiplyAdd(rounds)
			return rounds * flops / time.Since(start).Seconds() / 1e9, "float32, AVX512"
		}}
	}
}
