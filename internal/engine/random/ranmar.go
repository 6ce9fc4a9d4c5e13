package random

import "math"

// MaxSeed is the highest that RANMAR takes.
const MaxSeed = 900_000_000

const longLag, shortLag = 97, 33

// RANMAR is the generator of Marsaglia, Zaman and Tsang, Stat. Probab. Lett. 9, 35 (1990).
// It subtracts a lagged Fibonacci sequence and an arithmetic one, both of 24-bit fractions.
type RANMAR struct {
	lagged     [longLag]float64
	place      float64 // in lagged, of the oldest
	arithmetic float64
	polar      Polar
}

// NewRANMAR splits one seed into the paper's four, and skips the first draw, as LAMMPS does.
func NewRANMAR(seed int64) *RANMAR {
	high, low := (seed-1)/30082, (seed-1)%30082
	i, j, k, l := high/177%177+2, high%177+2, low/169%178+1, low%169
	r := &RANMAR{place: longLag - 1, arithmetic: 362436 * 0x1p-24}
	for n := range r.lagged {
		bits := int64(0)
		for range 24 {
			i, j, k, l = j, k, i*j%179*k%179, (53*l+1)%169
			bits = bits<<1 | l*k>>5&1
		}
		r.lagged[n] = float64(bits) * 0x1p-24
	}
	r.Uniform()
	return r
}

// State lists all that a restart must keep.
func (r *RANMAR) State() []*float64 {
	state := []*float64{&r.place, &r.arithmetic, &r.polar.spare, &r.polar.waiting}
	for n := range r.lagged {
		state = append(state, &r.lagged[n])
	}
	return state
}

// Uniform returns a draw from 0 up to 1.
func (r *RANMAR) Uniform() float64 {
	minus := func(a, b, modulus float64) float64 {
		if a < b {
			return a - b + modulus
		}
		return a - b
	}
	oldest := uint(r.place) % longLag
	r.lagged[oldest] = minus(r.lagged[oldest], r.lagged[(oldest+shortLag)%longLag], 1)
	r.place = float64((oldest + longLag - 1) % longLag)
	r.arithmetic = minus(r.arithmetic, 7654321*0x1p-24, 16777213*0x1p-24)
	return minus(r.lagged[oldest], r.arithmetic, 1)
}

// Gaussian returns a draw of mean 0 and variance 1.
func (r *RANMAR) Gaussian() float64 { return r.polar.Next(r.Uniform) }

// ChiSquared returns a draw of the sum of n squared Gaussians.
func (r *RANMAR) ChiSquared(n int64) (sum float64) {
	if n%2 == 1 {
		odd := r.Gaussian()
		sum = float64(odd * odd)
	}
	return sum + float64(2*r.gamma(n/2))
}

// gamma returns a draw of the sum of n exponential waiting times. For many, it thins out draws from a Cauchy
// distribution around the mode (Ahrens and Dieter, Computing 12, 223, 1974).
func (r *RANMAR) gamma(n int64) float64 {
	if n < 6 {
		product := 1.0
		for range n {
			product *= r.Uniform()
		}
		return min(-math.Log(product), 708.4)
	}
	mode := float64(n - 1)
	width := math.Sqrt(2*mode + 1)
	for {
		across, up := r.Uniform(), 2*r.Uniform()-1
		tangent := up / across
		offset := float64(width * tangent)
		if float64(across*across)+float64(up*up) > 1 || across < 1e-5 || mode+offset <= 0 {
			continue
		}
		exponent := float64(mode*math.Log((mode+offset)/mode)) - offset
		if exponent >= -700 && r.Uniform() <= (1+float64(tangent*tangent))*math.Exp(exponent) {
			return mode + offset
		}
	}
}
