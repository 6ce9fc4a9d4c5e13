package main

import (
	"unsafe"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
)

// These short passes over the atoms are bound by loads and stores, and so have only an AVX2 form.

func shift(set isa) {
	var a kernel.Shift
	args := function("shift"+set.String(), "Shift", "")
	positions, sources := load(field(args, unsafe.Offsetof(a.Positions))), field(args, unsafe.Offsetof(a.Sources))
	source, ghost := Mem{Base: load(sources)}, Mem{Base: load(field(args, unsafe.Offsetof(a.Ghosts)))}
	by, shifted := choose(set.double, YMM, XMM)(), choose(set.double, YMM, XMM)()
	VMOVUPS(field(args, choose(set.double, unsafe.Offsetof(a.Lengths), unsafe.Offsetof(a.Quanta))), by)
	repeat("ghost", load(length(sources)), func() {
		at := GP64()
		MOVL(source, at.As32())
		SHLQ(U8(choose(set.double, 5, 4)), at)
		set.pick(VPADDD, VADDPD)(Mem{Base: positions, Index: at, Scale: 1}, by, shifted)
		VMOVUPS(shifted, ghost)
		ADDQ(U8(4), source.Base)
		ADDQ(U8(set.quadBytes()), ghost.Base)
	})
	finish()
}

// byAxis turns the three vectors of four atoms' x, y and z into one for each axis. The atoms come as 0, 3, 2, 1.
func byAxis(flat [3]vec) (axes [3]vec) {
	s := doubles
	for axis := range axes {
		axes[axis] = s.vector()
		VBLENDPD(U8(0b0010), flat[(axis+2)%3], flat[axis], axes[axis])
		VBLENDPD(U8(0b0100), flat[(axis+1)%3], axes[axis], axes[axis])
	}
	return [3]vec{axes[0], s.apply(VPERMPD, U8(0x39), axes[1]), s.apply(VPERMPD, U8(0x4e), axes[2])}
}

func moved() {
	const notAtMost = U8(0x16) // true for a NaN
	var a kernel.Displacements
	s, args := doubles, function("movedAVX2", "Displacements", " bool")
	now := Mem{Base: load(field(args, unsafe.Offsetof(a.Now)))}
	then := Mem{Base: load(field(args, unsafe.Offsetof(a.Then)))}
	limit2, beyond := s.broadcast(field(args, unsafe.Offsetof(a.Limit2))), s.zero()
	clusters := load(length(field(args, unsafe.Offsetof(a.Now))))
	SHRQ(U8(2), clusters)
	repeat("cluster", clusters, func() {
		var squares [3]vec
		for k := range squares {
			d := s.sub(s.copy(now.Offset(32*k)), then.Offset(32*k))
			squares[k] = s.mul(d, d)
		}
		axes := byAxis(squares)
		VORPD(s.apply(VCMPPD, notAtMost, limit2, s.add(s.add(axes[0], axes[1]), axes[2])), beyond, beyond)
		ADDQ(U8(96), now.Base)
		ADDQ(U8(96), then.Base)
	})
	result := GP8()
	VTESTPD(beyond, beyond)
	SETNE(result)
	Store(result, ReturnIndex(0))
	finish()
}

func products() {
	var a kernel.Products
	s, args := doubles, function("productsAVX2", "Products", "")
	v, clusters := Mem{Base: load(field(args, unsafe.Offsetof(a.V)))}, load(length(field(args, unsafe.Offsetof(a.V))))
	sums := [6]vec{s.zero(), s.zero(), s.zero(), s.zero(), s.zero(), s.zero()}
	SHRQ(U8(2), clusters)
	repeat("cluster", clusters, func() {
		axes := byAxis([3]vec{s.copy(v), s.copy(v.Offset(32)), s.copy(v.Offset(64))})
		for k, factors := range [6][2]int{{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}} {
			s.addProduct(sums[k], axes[factors[0]], axes[factors[1]])
		}
		ADDQ(U8(96), v.Base)
	})
	for k, sum := range sums {
		VMOVUPD(sum, field(args, unsafe.Offsetof(a.Sums)).Offset(32*k))
	}
	finish()
}
