package kernel

import (
	"math"
	"unsafe"

	"github.com/mdsync/mdsync/internal/engine/device"
)

// kickDriftPlain kicks and drifts. Two half-kicks stay two additions, so that a step
// gives the same bits whether or not it is fused with the next. The assembly
// gives the same bits too, but takes only whole clusters.
func kickDriftPlain(l *KickDrift) {
	for i := range l.V {
		for axis := range 3 {
			kick, v := float64(l.HalfKick*l.F[i][axis]), l.V[i][axis]
			for range l.Kicks {
				v += kick
			}
			l.V[i][axis] = v
			if l.Drift {
				l.X[i][axis] += float64(l.Timestep * v)
			}
		}
	}
}

// KickDriftByType is kickDriftPlain for the atoms of a group, with a half-kick for each type.
func KickDriftByType(l *KickDrift, halfKicks []float64, types []int32, masks []uint32, group uint32) {
	twice, drifts, dt := l.Kicks == 2, l.Drift, l.Timestep
	for i := range l.V {
		if masks[i]&group == 0 {
			continue
		}
		half, f, v := halfKicks[types[i]], &l.F[i], &l.V[i]
		kx, ky, kz := float64(half*f[0]), float64(half*f[1]), float64(half*f[2])
		vx, vy, vz := v[0]+kx, v[1]+ky, v[2]+kz
		if twice {
			vx, vy, vz = vx+kx, vy+ky, vz+kz
		}
		v[0], v[1], v[2] = vx, vy, vz
		if drifts {
			x := &l.X[i]
			x[0], x[1], x[2] = x[0]+float64(dt*vx), x[1]+float64(dt*vy), x[2]+float64(dt*vz)
		}
	}
}

func packFixed(p *PackPositions) {
	positions := unsafe.Slice((*[4]int32)(p.Positions), len(p.X))
	for i := range p.X {
		for axis := range 3 {
			quanta := float64((p.X[i][axis] - p.Origin[axis]) * p.PerQuantum)
			positions[i][axis] = int32(math.Float64bits(quanta + device.FixedPointBias))
		}
	}
}

func packDouble(p *PackPositions) {
	positions := unsafe.Slice((*[4]float64)(p.Positions), len(p.X))
	for i, x := range p.X {
		positions[i] = [4]float64{x[0], x[1], x[2]}
	}
}
