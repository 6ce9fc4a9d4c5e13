package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// node is a value that one instruction defines: a vector, or else an integer or address.
type node struct {
	vector bool
	uses   []int // the instructions that read it, and are not yet written
	// Where it is, while the text is written.
	register, spilled string
}

// instruction has {0}, {1} and {2} in its text for its sources, and {d} for its result.
// {+} follows an offset that is further on for the second of two registers.
type instruction struct {
	text    string
	result  *node
	sources []*node
	inPlace bool // the result overwrites the last source
	jumps   bool
	label   bool
}

// code is one function's instructions, before they have registers.
type code struct {
	wide         bool // AVX-512
	pool         *constants
	instructions []instruction
	stackBytes   int
	labels       int
	// known has what was loaded or stored since the last label, so that it need not be loaded again.
	known map[address]*node
}

type address struct {
	base   *node // nil for the stack
	offset int
}

func newCode(wide bool, pool *constants) *code {
	return &code{wide: wide, pool: pool, known: map[address]*node{}}
}

// bytes is the size of a vector node. One of AVX-512 is two registers, so that two chains of latencies overlap.
func (c *code) bytes() int {
	if c.wide {
		return 128
	}
	return 32
}

func (c *code) add(in instruction) *node {
	for _, source := range in.sources {
		source.uses = append(source.uses, len(c.instructions))
	}
	c.instructions = append(c.instructions, in)
	return in.result
}

func (c *code) do(text string, sources ...*node) { c.add(instruction{text: text, sources: sources}) }

func (c *code) general(text string, sources ...*node) *node {
	return c.add(instruction{text: text, result: &node{}, sources: sources})
}

func (c *code) vector(text string, sources ...*node) *node {
	return c.add(instruction{text: text, result: &node{vector: true}, sources: sources})
}

func (c *code) overwriting(text string, sources ...*node) *node {
	result := &node{vector: sources[len(sources)-1].vector}
	return c.add(instruction{text: text, result: result, sources: sources, inPlace: true})
}

// reserve returns an offset on the stack.
func (c *code) reserve(bytes int) int {
	c.stackBytes += (bytes + 63) &^ 63
	return c.stackBytes - (bytes+63)&^63
}

func (c *code) newLabel() string {
	c.labels++
	return fmt.Sprint("at", c.labels)
}

func (c *code) label(name string) {
	c.add(instruction{text: name + ":", label: true})
	clear(c.known)
}

func (c *code) jump(text string, sources ...*node) {
	c.add(instruction{text: text, sources: sources, jumps: true})
}

// skipUnless jumps to a label if a condition holds in no lane.
func (c *code) skipUnless(condition *node, label string) {
	switch {
	case !condition.vector:
		c.jump("TESTQ {0}, {0}; JZ "+label, condition)
	case c.wide:
		c.jump("VPTESTMQ {0}, {0}, K1; VPTESTMQ {second}, {second}, K2; KORTESTB K1, K2; JZ "+label, condition)
	default:
		c.jump("VTESTPD {0}, {0}; JZ "+label, condition)
	}
}

// loop counts from 0.
func (c *code) loop(times *node, body func(counter *node)) {
	counter, again, done := fmt.Sprintf("%d(%s)", c.reserve(8), stackRegister), c.newLabel(), c.newLabel()
	c.do("MOVQ $0, " + counter)
	c.label(again)
	count := c.general("MOVQ " + counter + ", {d}")
	c.jump("CMPQ {0}, {1}; JGE "+done, count, times)
	body(count)
	c.jump("INCQ " + counter + "; JMP " + again)
	c.label(done)
}

func (c *code) integer(value int) *node { return c.general(fmt.Sprintf("MOVQ $%d, {d}", value)) }
func (c *code) sum(a, b *node) *node    { return c.general("LEAQ ({0})({1}*1), {d}", a, b) }

func (c *code) scaled(a *node, factor int) *node {
	return c.general(fmt.Sprintf("IMUL3Q $%d, {0}, {d}", factor), a)
}

func (c *code) bits(pattern uint64) *node {
	return c.vector("VBROADCASTSD " + c.pool.address(pattern) + ", {d}")
}

func (c *code) constant(value float64) *node { return c.bits(math.Float64bits(value)) }

// apply takes its sources in the order of a formula, which is the reverse of the assembler's.
func (c *code) apply(mnemonic string, a, b *node) *node {
	return c.vector(mnemonic+" {0}, {1}, {d}", b, a)
}

// fused returns ±a·b ± addend, by a mnemonic's first letters.
func (c *code) fused(kind string, a, b, addend *node) *node {
	return c.overwriting(kind+"231PD {0}, {1}, {2}", b, a, addend)
}

func (c *code) mulAdd(a, b, addend *node) *node { return c.fused("VFMADD", a, b, addend) }

// compare returns a mask: a vector with all bits set in the lanes where a predicate of VCMPPD holds.
func (c *code) compare(predicate int, a, b *node) *node {
	if c.wide {
		return c.vector(fmt.Sprintf("VCMPPD $%d, {0}, {1}, K1; VPMOVM2Q K1, {d}", predicate), b, a)
	}
	return c.apply(fmt.Sprintf("VCMPPD $%d,", predicate), a, b)
}

func (c *code) blend(mask, yes, no *node) *node {
	if c.wide {
		return c.overwriting("VPTERNLOGQ $0xb8, {0}, {1}, {2}", yes, mask, no)
	}
	return c.vector("VBLENDVPD {2}, {0}, {1}, {d}", yes, no, mask)
}

// constants is the table that all kernels share.
type constants []uint64

func (pool *constants) address(pattern uint64) string {
	if !slices.Contains(*pool, pattern) {
		*pool = append(*pool, pattern)
	}
	return fmt.Sprintf("constants<>+%d(SB)", 8*slices.Index(*pool, pattern))
}

func (pool *constants) text() string {
	var text strings.Builder
	for _, pattern := range *pool {
		fmt.Fprintf(&text, "\nDATA %s/8, $%#016x", pool.address(pattern), pattern)
	}
	return fmt.Sprintf("%s\nGLOBL constants<>(SB), RODATA|NOPTR, $%d\n", &text, 8*len(*pool))
}
