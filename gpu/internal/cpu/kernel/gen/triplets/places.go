package main

import (
	"fmt"
	"go/types"
	"maps"
	"slices"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
)

// value is a *node, a struct's []value, a place for a pointer, or a slice.
type value any

// place is where a value is in memory.
type place struct {
	address
	of types.Type
	// lanes means that each 8-byte word is there once for each lane. Else all lanes share it.
	lanes bool
	// mask has the lanes in which the place was declared, or is nil for all. A store in fewer must keep the others.
	mask *node
}

type slice struct {
	first place
	count *node
}

var sizes = types.SizesFor("gc", "amd64")

// spread returns the bytes that some of Go's take in this place.
func (p place) spread(bytes int64) int {
	if p.lanes {
		return int(bytes/8*8*kernel.CentreLanes + bytes%8)
	}
	return int(bytes)
}

// members returns nothing unless the place is a struct's.
func (p place) members() (members []place) {
	structure, ok := p.of.Underlying().(*types.Struct)
	if !ok {
		return nil
	}
	fields := slices.Collect(structure.Fields())
	for k, offset := range sizes.Offsetsof(fields) {
		at := address{p.base, p.offset + p.spread(offset)}
		members = append(members, place{at, fields[k].Type(), p.lanes, p.mask})
	}
	return members
}

// access returns an instruction's operand, and the nodes that it reads after the given ones.
func (p place) access(before ...*node) (operand string, sources []*node) {
	offset := fmt.Sprint(p.offset)
	if p.lanes && isReal(p.of) {
		offset += "{+}"
	}
	if p.base == nil {
		return offset + "(" + stackRegister + ")", before
	}
	return fmt.Sprintf("%s({%d})", offset, len(before)), append(before, p.base)
}

func (c *compiler) element(of slice, index *node) place {
	p := of.first
	p.base = c.sum(p.base, c.scaled(index, p.spread(sizes.Sizeof(p.of))))
	return p
}

func isReal(t types.Type) bool { return types.Default(t).Underlying() == float }

func (c *compiler) declare(of types.Type) place {
	p := place{of: of, lanes: true, mask: c.mask}
	p.offset = c.reserve(p.spread(sizes.Sizeof(of)))
	return p
}

func (c *compiler) load(from place) value {
	if members := from.members(); members != nil {
		var values []value
		for _, member := range members {
			values = append(values, c.load(member))
		}
		return values
	}
	if c.known[from.address] == nil {
		c.known[from.address] = c.loadWord(from)
	}
	return c.known[from.address]
}

func (c *compiler) loadWord(from place) *node {
	operand, sources := from.access()
	switch {
	case !isReal(from.of):
		widening := map[int64]string{1: "MOVBQZX ", 4: "MOVLQSX ", 8: "MOVQ "}[sizes.Sizeof(from.of)]
		return c.general(widening+operand+", {d}", sources...)
	case from.lanes:
		return c.vector("VMOVUPD "+operand+", {d}", sources...)
	}
	return c.vector("VBROADCASTSD "+operand+", {d}", sources...)
}

func (c *compiler) store(to place, v value) {
	if members := to.members(); members != nil {
		for k, member := range members {
			c.store(member, v.([]value)[k])
		}
		return
	}
	n, isNode := v.(*node)
	if !isNode || !to.lanes || n.vector != isReal(to.of) || !n.vector && c.mask != to.mask {
		c.refuse("this %s would differ between the lanes, and only a bond's or a variable's float64 can", to.of)
	}
	if c.mask != to.mask {
		n = c.blend(c.mask, n, c.load(to).(*node))
	}
	mnemonic := "VMOVUPD"
	if !n.vector {
		mnemonic = map[int64]string{1: "MOVB", 4: "MOVL", 8: "MOVQ"}[sizes.Sizeof(to.of)]
	}
	operand, sources := to.access(n)
	c.do(mnemonic+" {0}, "+operand, sources...)
	// A base is the start of a struct, and two bases may be the same one's.
	maps.DeleteFunc(c.known, func(at address, _ *node) bool { return at.offset == to.offset })
	c.known[to.address] = n
}
