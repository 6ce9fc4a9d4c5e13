package main

import (
	"fmt"
	"unsafe"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"github.com/mdsync/mdsync/gpu/internal/cpu/kernel"
	"github.com/mdsync/mdsync/internal/engine/device"
)

var doubles = isa{double: true}

// kickDrift treats the arrays as flat: a cluster is three vectors.
func kickDrift() {
	var l kernel.KickDrift
	s, args := doubles, function("kickDriftAVX2", "KickDrift", "")
	x, f := Mem{Base: load(field(args, unsafe.Offsetof(l.X)))}, Mem{Base: load(field(args, unsafe.Offsetof(l.F)))}
	v, clusters := Mem{Base: load(field(args, unsafe.Offsetof(l.V)))}, load(length(field(args, unsafe.Offsetof(l.V))))
	halfKick := s.broadcast(field(args, unsafe.Offsetof(l.HalfKick)))
	timestep := s.broadcast(field(args, unsafe.Offsetof(l.Timestep)))
	SHRQ(U8(2), clusters)
	repeat("cluster", clusters, func() {
		for at := 0; at < 96; at += 32 {
			kicked, drifted := fmt.Sprint("kicked", at), fmt.Sprint("drifted", at)
			kick := s.mul(halfKick, f.Offset(at))
			velocity := s.add(kick, v.Offset(at))
			CMPQ(field(args, unsafe.Offsetof(l.Kicks)), U8(1))
			JEQ(LabelRef(kicked))
			VADDPD(kick, velocity, velocity)
			Label(kicked)
			VMOVUPD(velocity, v.Offset(at))
			CMPB(field(args, unsafe.Offsetof(l.Drift)), U8(0))
			JEQ(LabelRef(drifted))
			VMOVUPD(s.add(s.mul(velocity, timestep), x.Offset(at)), x.Offset(at))
			Label(drifted)
		}
		for _, array := range []Mem{x, v, f} {
			ADDQ(U8(96), array.Base)
		}
	})
	finish()
}

func packPositions(set isa) {
	var p kernel.PackPositions
	s, args := doubles, function("packPositions"+set.String(), "PackPositions", "")
	x := Mem{Base: load(field(args, unsafe.Offsetof(p.X)))}
	positions := Mem{Base: load(field(args, unsafe.Offsetof(p.Positions)))}
	convert := func(v vec) Op { return v }
	if !set.double {
		origin := s.copy(field(args, unsafe.Offsetof(p.Origin)))
		scale := s.broadcast(field(args, unsafe.Offsetof(p.PerQuantum)))
		bias := s.constant(device.FixedPointBias)
		lowHalves := s.copy(Mem{Base: table("compactions"), Disp: 0b01010101 * 32})
		convert = func(v vec) Op {
			quanta := s.sub(v, origin)
			s.mulAdd(quanta, scale, bias)
			return s.apply(VPERMD, quanta, lowHalves).AsX()
		}
	}
	repeat("atom", load(length(field(args, unsafe.Offsetof(p.X)))), func() {
		VMOVUPS(convert(s.copy(x)), positions)
		ADDQ(U8(24), x.Base)
		ADDQ(U8(set.quadBytes()), positions.Base)
	})
	finish()
}
