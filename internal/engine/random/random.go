// Package random has the generators whose draws must be LAMMPS's, and a hash for draws that need no earlier one.
package random

import "math"

// Polar turns uniform draws into Gaussian ones, two at a time.
type Polar struct {
	spare   float64
	waiting float64 // 1 while spare is unused
}

// Next returns a draw of mean 0 and variance 1.
func (p *Polar) Next(uniform func() float64) float64 {
	p.waiting = 1 - p.waiting
	if p.waiting == 0 {
		return p.spare
	}
	for {
		a, b := 2*uniform()-1, 2*uniform()-1
		if square := float64(a*a) + float64(b*b); square < 1 && square != 0 {
			factor := math.Sqrt(-2 * math.Log(square) / square)
			p.spare = a * factor
			return b * factor
		}
	}
}

// The constants of the generator SplitMix64, whose n-th output is Mix(seed + n·Golden).
const Golden, Scramble1, Scramble2 = 0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9, 0x94d049bb133111eb

// Mix spreads each bit of a word over all of them.
func Mix(z uint64) uint64 {
	z = (z ^ z>>30) * Scramble1
	z = (z ^ z>>27) * Scramble2
	return z ^ z>>31
}

// Fraction turns a word into a number above 0 and below 1.
func Fraction(word uint64) float64 { return (float64(word>>12) + 0.5) * 0x1p-52 }
