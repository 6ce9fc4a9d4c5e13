package algebra

import (
	"math"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/style"
)

// Go's library and a GPU's round these functions differently, and a strategy must not change a bit.
// So each is a series here.

// apply replaces the Result by a function of it.
func apply(s *style.Step, name string) {
	var launch func(*style.Step, uint32) *peratom.Totals
	switch name {
	case "exp":
		launch = exponential{}.run
	case "ln", "log":
		launch = logarithm{map[string]float64{"ln": 1, "log": math.Ln10}[name]}.run
	case "sin", "cos", "tan":
		launch = circular{name == "cos", name == "tan"}.run
	case "asin", "acos", "atan":
		launch = arc{name == "asin", name == "acos"}.run
	default:
		launch = exact{slices.Index(exactFunctions, name)}.run
	}
	launch(s, atom.AllGroup)
}

var exactFunctions = []string{"-", "!", "sqrt", "abs", "floor", "ceil", "round"}

const (
	negate = iota
	deny
	root
	size
	down
	up
	nearest
)

type exact struct{ function int }

//mdsync:kernel
func (k exact) Atom(r *peratom.Operand) {
	x := *r
	*r = 0
	if k.function == negate {
		*r = -x
	} else if k.function == deny && x == 0 {
		*r = 1
	} else if k.function == root {
		*r = math.Sqrt(x)
	} else if k.function == size {
		*r = math.Abs(x)
	} else if k.function == up {
		*r = -math.Floor(-x)
	} else if k.function == down || k.function == nearest {
		*r = math.Floor(x)
	}
	if k.function == nearest && x-*r >= 0.5 {
		*r += 1
	}
}

// Each is in parts whose last bits are 0, so that their multiples are exact.
const (
	ln2High, halfPiHigh, halfPiMiddle = 0x1.62e42fep-1, 0x1.921fb54p0, 0x1.10b461p-30
	ln2Low, halfPiLow                 = math.Ln2 - ln2High, math.Pi/2 - halfPiHigh - halfPiMiddle
)

// exponential is 2ⁿ e^d, with d the rest of x after n ln 2.
type exponential struct{}

//mdsync:kernel
func (exponential) Atom(r *peratom.Operand) {
	const terms, beyond, bias = 14, 800, 1023
	x := *r
	if x > beyond {
		x = beyond
	} else if x < -beyond {
		x = -beyond
	} else if !(x <= beyond) {
		return
	}
	n := math.Floor(x*math.Log2E + 0.5)
	d, sum := x-n*ln2High-n*ln2Low, 1.0
	for term := range terms {
		sum = 1 + d*sum/float64(terms-term)
	}
	half := int(n) / 2 // 2ⁿ itself may be out of range
	*r = sum * math.Float64frombits(uint64(bias+half)<<52) * math.Float64frombits(uint64(bias+int(n)-half)<<52)
}

// logarithm is n ln 2 + 2 artanh((m − 1)/(m + 1)) for x = 2ⁿ m, over a divisor.
type logarithm struct{ divisor float64 }

//mdsync:kernel
func (k logarithm) Atom(r *peratom.Operand) {
	const terms, bias = 12, 1023
	x, n := *r, 0.0
	if x == 0 {
		*r = -1 / math.Abs(x)
		return
	}
	if !(x > 0 && x <= math.MaxFloat64) {
		*r = math.Sqrt(x)
		return
	}
	if x < 0x1p-1000 {
		x *= 0x1p100
		n = -100
	}
	bits := math.Float64bits(x)
	m := math.Float64frombits(bits&(1<<52-1) | bias<<52)
	n += float64(int(bits>>52) - bias)
	if m > math.Sqrt2 {
		m /= 2
		n += 1
	}
	t, sum := (m-1)/(m+1), 0.0
	for term := range terms {
		sum = sum*t*t + 1/float64(2*(terms-term)-1)
	}
	*r = (n*ln2High + (2*t*sum + n*ln2Low)) / k.divisor
}

// circular is the sine, unless it is the cosine or the tangent.
type circular struct{ cosine, tangent bool }

//mdsync:kernel
func (k circular) Atom(r *peratom.Operand) {
	const terms = 10
	quarters := math.Floor(*r*(2/math.Pi) + 0.5)
	d, odd, even := *r-quarters*halfPiHigh-quarters*halfPiMiddle-quarters*halfPiLow, 1.0, 1.0
	for term := range terms {
		n := float64(2 * (terms - term))
		odd = 1 - d*d*odd/(n*(n+1))
		even = 1 - d*d*even/(n*(n-1))
	}
	sine, cosine, turned := d*odd, even, quarters-4*math.Floor(quarters/4)
	if turned == 1 || turned == 3 {
		sine = even
		cosine = -d * odd
	}
	*r = sine
	if k.cosine {
		*r = cosine
	}
	if k.tangent {
		*r = sine / cosine
	} else if turned >= 2 {
		*r = -*r
	}
}

// arc is the inverse of the tangent, unless it is the sine's or the cosine's.
// Halving the angle twice shortens the series.
type arc struct{ sine, cosine bool }

//mdsync:kernel
func (k arc) Atom(r *peratom.Operand) {
	const terms = 13
	x := *r
	if k.sine {
		x /= math.Sqrt((1 - x) * (1 + x))
	} else if k.cosine {
		x = math.Sqrt((1 - x) / (1 + x))
	}
	t, sum := math.Abs(x), 0.0
	if t > 1 {
		t = 1 / t
	}
	for range 2 {
		t /= 1 + math.Sqrt(1+t*t)
	}
	for term := range terms {
		sum = 1/float64(2*(terms-term)-1) - sum*t*t
	}
	*r = 4 * t * sum
	if math.Abs(x) > 1 {
		*r = math.Pi/2 - *r
	}
	if x < 0 {
		*r = -*r
	}
	if k.cosine {
		*r *= 2
	}
}
