package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type (
	vec         = reg.VecVirtual
	instruction = func(...Op)
)

// isa hides vector width and precision. A vector is a row of quads, and a quad
// has a lane for each atom of a cluster. Only a last operand may be in memory.
type isa struct {
	wide   bool // AVX-512
	double bool
}

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func (s isa) instructions() string { return choose(s.wide, "AVX512", "AVX2") }
func (s isa) String() string       { return choose(s.double, "Double", "Mixed") + s.instructions() }

func (s isa) laneBytes() int { return s.quadBytes() / 4 }
func (s isa) bytes() int     { return choose(s.wide, 64, 32) }
func (s isa) quadBytes() int { return choose(s.double, 32, 16) }
func (s isa) quads() int     { return s.bytes() / s.quadBytes() }
func (s isa) vector() vec    { return choose(s.wide, ZMM, YMM)() }

func (s isa) pick(single, double instruction) instruction { return choose(s.double, double, single) }

// apply writes an instruction's result to a new vector. Sources are in Go's order.
func (s isa) apply(op instruction, sources ...Op) vec {
	result := s.vector()
	op(append(sources, result)...)
	return result
}

func (s isa) add(a vec, b Op) vec { return s.apply(s.pick(VADDPS, VADDPD), b, a) }
func (s isa) sub(a vec, b Op) vec { return s.apply(s.pick(VSUBPS, VSUBPD), b, a) }
func (s isa) mul(a vec, b Op) vec { return s.apply(s.pick(VMULPS, VMULPD), b, a) }
func (s isa) div(a vec, b Op) vec { return s.apply(s.pick(VDIVPS, VDIVPD), b, a) }
func (s isa) copy(a Op) vec       { return s.apply(VMOVUPS, a) }

// min returns b when a is NaN.
func (s isa) min(a vec, b Op) vec { return s.apply(s.pick(VMINPS, VMINPD), b, a) }

// addProduct does sum += a·b.
func (s isa) addProduct(sum, a vec, b Op) { s.pick(VFMADD231PS, VFMADD231PD)(b, a, sum) }

// mulAdd does a = a·b + c.
func (s isa) mulAdd(a, b vec, c Op) { s.pick(VFMADD213PS, VFMADD213PD)(c, b, a) }

func (s isa) zero() vec {
	v := s.vector()
	VXORPS(v, v, v)
	return v
}

// undefined returns a vector for an instruction that names only its low lanes, and so clears
// the others. The allocator would take those for inputs, so a move that tidy drops defines them.
func (s isa) undefined() vec {
	v := s.vector()
	Instruction(&ir.Instruction{Opcode: "VMOVUPS", Operands: []Op{v, v}, Outputs: []Op{v}})
	return v
}

func (s isa) constant(value float64) vec {
	bits, lane := GP64(), XMM()
	MOVQ(U64(choose(s.double, math.Float64bits(value), uint64(math.Float32bits(float32(value))))), bits)
	VMOVQ(bits, lane)
	return s.apply(s.pick(VBROADCASTSS, VBROADCASTSD), lane)
}

// broadcast fills every lane with a float64.
func (s isa) broadcast(from Mem) vec {
	if s.double {
		return s.apply(VBROADCASTSD, from)
	}
	lanes, narrowed := XMM(), XMM()
	VMOVDDUP(from, lanes)
	VCVTPD2PSX(lanes, narrowed)
	return s.apply(VBROADCASTSS, narrowed)
}

// quad repeats four float64 in every quad.
func (s isa) quad(from Mem) vec {
	if s.double {
		return s.repeated(from)
	}
	v := s.undefined()
	VCVTPD2PSY(from, v.AsX())
	if s.wide {
		return s.apply(VSHUFF32X4, U8(0), v, v)
	}
	VINSERTF128(U8(1), v.AsX(), v, v)
	return v
}

// repeated loads one quad, in the kernel's precision, into every quad.
func (s isa) repeated(from Mem) vec {
	v := s.vector()
	switch {
	case s.wide:
		s.pick(VBROADCASTF32X4, VBROADCASTF64X4)(from, v)
	case s.double:
		VMOVUPD(from, v)
	default:
		VBROADCASTF128(from, v)
	}
	return v
}

// gather loads each quad from its own address. It fills halves first, where an insert costs half as much.
func (s isa) gather(address func(quad int) Mem) vec {
	half := func(first int) vec {
		v := s.undefined()
		if s.double {
			VMOVUPD(address(first), v.AsY())
			return v
		}
		VMOVUPS(address(first), v.AsX())
		s.insertUpper(address(first+1), v.AsY())
		return v
	}
	v := half(0)
	switch {
	case s.wide && s.double:
		VINSERTF64X4(U8(1), address(1), v, v)
	case s.wide:
		VINSERTF64X4(U8(1), half(2).AsY(), v, v)
	}
	return v
}

// insertUpper loads the upper half of a 256-bit register.
func (s isa) insertUpper(from Mem, v Op) {
	if s.wide {
		VINSERTF32X4(U8(1), from, v, v)
	} else {
		VINSERTF128(U8(1), from, v, v)
	}
}

// transpose treats the same quad of four vectors as a 4×4 matrix.
func (s isa) transpose(m [4]vec) (t [4]vec) {
	low, high := s.pick(VUNPCKLPS, VUNPCKLPD), s.pick(VUNPCKHPS, VUNPCKHPD)
	a, b := s.apply(low, m[1], m[0]), s.apply(high, m[1], m[0])
	c, d := s.apply(low, m[3], m[2]), s.apply(high, m[3], m[2])
	if !s.double {
		return [4]vec{
			s.apply(VUNPCKLPD, c, a), s.apply(VUNPCKHPD, c, a), s.apply(VUNPCKLPD, d, b), s.apply(VUNPCKHPD, d, b),
		}
	}
	for k, halves := range [4][2]vec{{a, c}, {b, d}, {a, c}, {b, d}} {
		t[k] = s.vector()
		if s.wide {
			mixed := s.apply(VSHUFF64X2, U8(choose(k < 2, 0x88, 0xdd)), halves[1], halves[0])
			VSHUFF64X2(U8(0xd8), mixed, mixed, t[k])
		} else {
			VPERM2F128(U8(choose(k < 2, 0x20, 0x31)), halves[1], halves[0], t[k])
		}
	}
	return t
}

// fold adds up the quads, into four float64.
func (s isa) fold(v vec) vec {
	sum := YMM()
	if s.wide {
		VEXTRACTF64X4(U8(1), v, sum)
		s.pick(VADDPS, VADDPD)(v.AsY(), sum, sum)
	} else {
		VMOVUPS(v, sum)
	}
	if !s.double {
		half := XMM()
		if s.wide {
			VEXTRACTF32X4(U8(1), sum, half)
		} else {
			VEXTRACTF128(U8(1), sum, half)
		}
		VADDPS(sum.AsX(), half, half)
		VCVTPS2PD(half, sum)
	}
	return sum
}

// keep zeroes the lanes outside mask.
func (s isa) keep(mask reg.Register, v Op) vec {
	if !s.wide {
		return s.apply(VANDPS, v, mask)
	}
	kept := s.vector()
	choose(s.double, VMOVUPD_Z, VMOVUPS_Z)(v, mask, kept)
	return kept
}

// compress moves AVX-512's chosen lanes to the front.
// It merges into a copy, since zeroing waits for the old contents on some processors.
func (s isa) compress(v vec, mask reg.Register) vec {
	result := s.copy(v)
	s.pick(VCOMPRESSPS, VCOMPRESSPD)(v, mask, result)
	return result
}
