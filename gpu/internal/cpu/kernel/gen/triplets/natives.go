package main

import "math"

// natives are the vector forms of the functions that are not translated.
var natives = map[string]func(*code, *node) value{
	"math.Sqrt":          func(c *code, x *node) value { return c.vector("VSQRTPD {0}, {d}", x) },
	"math.Abs":           func(c *code, x *node) value { return c.apply("VANDPD", x, c.bits(signBit-1)) },
	"manybody.fastExp":   exp,
	"manybody.fastLog":   logarithm,
	"manybody.halfTurns": halfTurns,
}

// Adding rounder leaves a number's nearest integer in the low bits.
const rounder = 3 << 51

// series returns Σ coefficient(k) xᵏ. It joins the terms in pairs, which makes the chain of latencies short.
func (c *code) series(x *node, terms int, coefficient func(k float64) float64) *node {
	var sums []*node
	for k := range terms {
		sums = append(sums, c.constant(coefficient(float64(k))))
	}
	for ; len(sums) > 1; sums = sums[:(len(sums)+1)/2] {
		for k := 0; k < len(sums); k += 2 {
			sums[k/2] = sums[k]
			if k+1 < len(sums) {
				sums[k/2] = c.mulAdd(sums[k+1], x, sums[k])
			}
		}
		if len(sums) > 2 {
			x = c.apply("VMULPD", x, x)
		}
	}
	return sums[0]
}

func factorial(n float64) float64 {
	if n == 0 {
		return 1
	}
	return n * factorial(n-1)
}

// exp is 2ⁿ exp(r), with |r| ≤ ½ ln 2. It limits its argument to ±700, and passes a NaN on.
func exp(c *code, x *node) value {
	const lnTwoHigh = 0x1.62e42ffp-1 // a whole number of these is exact
	x = c.apply("VMINPD", c.constant(700), c.apply("VMAXPD", c.constant(-700), x))
	shifted := c.mulAdd(x, c.constant(math.Log2E), c.constant(rounder+1023))
	n := c.apply("VSUBPD", shifted, c.constant(rounder+1023))
	r := c.mulAdd(n, c.constant(lnTwoHigh-math.Ln2), c.mulAdd(n, c.constant(-lnTwoHigh), x))
	power := c.vector("VPSLLQ $52, {0}, {d}", shifted)
	return c.apply("VMULPD", c.series(r, 13, func(k float64) float64 { return 1 / factorial(k) }), power)
}

// logarithm is n ln 2 + 2 artanh((m − 1)/(m + 1)), with √½ ≤ m < √2. Its argument must be a positive normal number.
func logarithm(c *code, x *node) value {
	lowest := math.Float64bits(math.Sqrt(0.5))
	moved := c.apply("VPADDQ", x, c.bits(math.Float64bits(1)-lowest))
	exponent := c.apply("VORPD", c.vector("VPSRLQ $52, {0}, {d}", moved), c.constant(1<<52))
	n := c.apply("VSUBPD", exponent, c.constant(1<<52+1023))
	m := c.apply("VPADDQ", c.apply("VANDPD", moved, c.bits(1<<52-1)), c.bits(lowest))
	s := c.apply("VDIVPD", c.apply("VSUBPD", m, c.constant(1)), c.apply("VADDPD", m, c.constant(1)))
	odd := c.series(c.apply("VMULPD", s, s), 10, func(k float64) float64 { return 2 / (2*k + 1) })
	return c.mulAdd(s, odd, c.apply("VMULPD", n, c.constant(math.Ln2)))
}

// halfTurns takes off the nearest whole number of them, each of which changes both signs.
func halfTurns(c *code, x *node) value {
	shifted := c.apply("VADDPD", x, c.constant(rounder))
	rest := c.apply("VSUBPD", x, c.apply("VSUBPD", shifted, c.constant(rounder)))
	angle := c.apply("VMULPD", rest, c.constant(math.Pi))
	minusSquare := c.fused("VFNMADD", angle, angle, c.constant(0))
	sine := c.apply("VMULPD", angle, c.series(minusSquare, 11, func(k float64) float64 { return 1 / factorial(2*k+1) }))
	cosine := c.series(minusSquare, 11, func(k float64) float64 { return 1 / factorial(2*k) })
	sign := c.vector("VPSLLQ $63, {0}, {d}", shifted)
	return []value{c.apply("VXORPD", sine, sign), c.apply("VXORPD", cosine, sign)}
}

// nearestInteger converts to int64. AVX2 has no instruction for that, so it takes the upper and lower 32 bits apart.
func (c *code) nearestInteger(x *node) *node {
	if c.wide {
		return c.vector("VCVTPD2QQ {0}, {d}", x)
	}
	upper := c.apply("VADDPD", x, c.constant(rounder<<32))
	rest := c.apply("VSUBPD", x, c.apply("VSUBPD", upper, c.constant(rounder<<32)))
	lower := c.apply("VPSUBQ", c.apply("VADDPD", rest, c.constant(rounder)), c.constant(rounder))
	return c.apply("VPADDQ", c.vector("VPSLLQ $32, {0}, {d}", upper), lower)
}
