package system

import (
	"encoding/binary"
	"math"

	"github.com/mdsync/mdsync/internal/engine/random"
	"github.com/mdsync/mdsync/md"
)

// parkMiller is the minimal standard generator, used as LAMMPS uses it.
type parkMiller struct {
	state uint64
	polar random.Polar
}

const modulus = 1<<31 - 1

func (r *parkMiller) uniform() float64 {
	r.state = r.state * 16807 % modulus
	return float64(float64(r.state) * (1.0 / modulus))
}

func warmedUp(seed int32, draws int) parkMiller {
	stream := parkMiller{state: uint64(seed)}
	for range draws {
		stream.uniform()
	}
	return stream
}

func (r *parkMiller) gaussian() float64 { return r.polar.Next(r.uniform) }

func (r *parkMiller) vector(gaussian bool) md.Vec {
	if gaussian {
		return md.Vec{r.gaussian(), r.gaussian(), r.gaussian()}
	}
	return md.Vec{r.uniform() - 0.5, r.uniform() - 0.5, r.uniform() - 0.5}
}

// streamAt starts an atom's own stream from Jenkins's one-at-a-time hash of the seed and its position.
func streamAt(seed int32, x md.Vec) parkMiller {
	var key [28]byte
	binary.LittleEndian.PutUint32(key[:], uint32(seed))
	for axis, coordinate := range x {
		binary.LittleEndian.PutUint64(key[4+8*axis:], math.Float64bits(coordinate))
	}
	var hash uint32
	for _, b := range key {
		hash += uint32(int8(b))
		hash += hash << 10
		hash ^= hash >> 6
	}
	hash += hash << 3
	hash ^= hash >> 11
	hash += hash << 15

	return warmedUp(int32(max(hash&(1<<27-1), 1)), 5)
}
