package system

import (
	"encoding/binary"
	"math"

	"github.com/mdsync/mdsync/md"
)

// parkMiller is the minimal standard generator, used as LAMMPS uses it.
type parkMiller struct {
	state    uint64
	spare    float64
	hasSpare bool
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

// gaussian draws by the polar method, which gives two at a time.
func (r *parkMiller) gaussian() float64 {
	r.hasSpare = !r.hasSpare
	if !r.hasSpare {
		return r.spare
	}
	for {
		a, b := 2*r.uniform()-1, 2*r.uniform()-1
		if square := float64(a*a) + float64(b*b); square < 1 && square != 0 {
			factor := math.Sqrt(-2 * math.Log(square) / square)
			r.spare = a * factor
			return b * factor
		}
	}
}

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
