package main

import (
	"fmt"
	"math"
	"strings"
)

// encodings has the vector instructions, since Go's assembler lacks most. They are for 32-bit lanes.
var encodings = map[string]uint32{
	"FADD": 0x4e20d400, "FSUB": 0x4ea0d400, "FMUL": 0x6e20dc00, "FDIV": 0x6e20fc00, "FMLA": 0x4e20cc00,
	"FMLS": 0x4ea0cc00, "FMAX": 0x4e20f400, "FMIN": 0x4ea0f400, "FCMGT": 0x6ea0e400,
	"FSQRT": 0x6ea1f800, "FNEG": 0x6ea0f800, "FRINTZ": 0x4ea19800, "FCVTZS": 0x4ea1b800, "SCVTF": 0x4e21d800,
	"ADD": 0x4ea08400, "SUB": 0x6ea08400, "USHL": 0x6ea04400, "ZIP1": 0x4e803800, "ZIP2": 0x4e807800,
	"SMIN": 0x4ea06c00, "UMIN": 0x6ea06c00, "CMTST": 0x4ea08c00, "CMGT": 0x4ea03400, "ADDV": 0x4eb1b800,

	// These have one form for all lanes.
	"AND": 0x4e201c00, "BIC": 0x4e601c00, "ORR": 0x4ea01c00, "BIT": 0x6ea01c00, "TBL": 0x4e000000,
	"FCVTL": 0x0e617800, "FCVTL2": 0x4e617800, "FCVTN": 0x0e616800, "FCVTN2": 0x4e616800,
	"FMLA[0]": 0x4fc01000, "FMLA[1]": 0x4fc01800, // by one float64 of the second source
}

const (
	oneForm   = " AND BIC ORR BIT TBL FCVTL FCVTL2 FCVTN FCVTN2 FMLA[0] FMLA[1] "
	doubleBit = 1 << 22 // selects 64-bit lanes
)

// isa writes instructions for one width of lane.
type isa struct {
	*code
	double bool
}

func (s isa) laneBytes() int      { return choose(s.double, 8, 4) }
func (s isa) arrangement() string { return choose(s.double, "D2", "S4") }

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// into writes an instruction whose result is a register that exists. Sources are in a formula's order.
func (s isa) into(result *register, name string, sources ...*register) {
	encoding, comment := encodings[name], name
	if !strings.Contains(oneForm, " "+name+" ") {
		encoding, comment = encoding|choose[uint32](s.double, doubleBit, 0), name+"."+s.arrangement()
	}
	text := fmt.Sprintf("WORD $(%#08x | {0} | {1}<<5) // %s V{0}, V{1}", encoding, comment)
	if len(sources) == 2 {
		text = strings.Replace(text, ")", " | {2}<<16)", 1) + ", V{2}"
	}
	s.add(text, append([]*register{result}, sources...)...)
}

func (s isa) op(name string, sources ...*register) *register {
	result := s.newRegister()
	s.into(result, name, sources...)
	return result
}

// native is for what Go's assembler has. Its result is {0}.
func (s isa) native(text string, sources ...*register) *register {
	result := s.newRegister()
	s.add(strings.ReplaceAll(text, ".T", "."+s.arrangement()), append([]*register{result}, sources...)...)
	return result
}

func (s isa) load(from memory) *register     { return s.native(fmt.Sprintf("FMOVQ %v, F{0}", from)) }
func (s isa) store(r *register, to memory)   { s.add(fmt.Sprintf("FMOVQ F{0}, %v", to), r) }
func (s isa) zero() *register                { return s.native("VMOVI $0, V{0}.B16") }
func (s isa) repeated(from string) *register { return s.native("VDUP " + from + ", V{0}.T") }

func (s isa) loadTwo(from memory) (first, second *register) {
	first, second = s.newRegister(), s.newRegister()
	s.add(fmt.Sprintf("FLDPQ %v, (F{0}, F{1})", from), first, second)
	return first, second
}

func (s isa) storeTwo(v [2]*register, to memory) {
	s.add(fmt.Sprintf("FSTPQ (F{0}, F{1}), %v", to), v[0], v[1])
}

// loadIndexed loads element index of an array of vectors.
func (s isa) loadIndexed(base, index string) *register {
	return s.native(fmt.Sprintf("WORD $(0x3ce07800 | {0} | %s<<5 | %s<<16) // LDR Q{0}, [%s, %s, LSL 4]",
		base[1:], index[1:], base, index))
}

func (s isa) lane(r *register, k int) *register {
	return s.native(fmt.Sprintf("VDUP V{1}.%s[%d], V{0}.T", s.arrangement()[:1], k), r)
}

func (s isa) integer(value uint64) *register {
	s.scalar("MOVD $%d, %s", int64(value), temp)
	return s.repeated(temp)
}

func (s isa) constant(value float64) *register {
	return s.integer(choose(s.double, math.Float64bits(value), uint64(math.Float32bits(float32(value)))))
}

// broadcast fills every lane with a float64.
func (s isa) broadcast(from memory) *register {
	s.scalar("MOVD %v, %s", from, temp)
	exact := isa{s.code, true}.repeated(temp)
	if s.double {
		return exact
	}
	return s.narrowed(exact, exact)
}

func (s isa) narrowed(first, second *register) *register {
	both := s.op("FCVTN", first)
	s.into(both, "FCVTN2", second)
	return both
}

// transposed treats four vectors of 32-bit lanes as a matrix.
func (s isa) transposed(m [4]*register) [4]*register {
	a, b := s.op("ZIP1", m[0], m[2]), s.op("ZIP1", m[1], m[3])
	c, d := s.op("ZIP2", m[0], m[2]), s.op("ZIP2", m[1], m[3])
	return [4]*register{s.op("ZIP1", a, b), s.op("ZIP2", a, b), s.op("ZIP1", c, d), s.op("ZIP2", c, d)}
}
