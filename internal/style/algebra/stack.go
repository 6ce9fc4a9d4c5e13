package algebra

import (
	"math"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/style"
)

// begin makes a stack, unless one is in use.
func begin(s *style.Step) {
	if s.Stacked == 0 {
		start{}.run(s, atom.AllGroup)
	}
}

// Push puts the Result of a formula on the stack, and returns its place. Lowering Step.Stacked takes it off.
func Push(s *style.Step) (slot int) {
	if s.Stacked == atom.StackDepth {
		s.Failf("its formulas and regions need more than the limit of %d values for each atom", atom.StackDepth)
	}
	store{s.Stacked}.run(s, atom.AllGroup)
	s.Stacked++
	return s.Stacked - 1
}

// Keep is Push for a Result that no formula has given.
func Keep(s *style.Step) (slot int) {
	begin(s)
	return Push(s)
}

type start struct{}

//mdsync:kernel
func (start) Atom(stack *peratom.NewStack) { stack[0] = 0 }

type store struct{ slot int }

//mdsync:kernel
func (k store) Atom(value peratom.Operand, stack *peratom.Stack) {
	for slot := range atom.StackDepth {
		if k.slot == slot {
			stack[slot] = value
		}
	}
}

type fill struct{ value float64 }

//mdsync:kernel
func (k fill) Atom(out *peratom.Result) { *out = k.value }

const (
	plus = iota
	minus
	times
	over
	modulo
	comparison // its outcomes are less, equal, greater, and not a number
	logic      // its outcomes are that none, one and both are true
)

// combine applies an operator to a place of the stack, or else a constant, and the Result.
type combine struct {
	operator, slot int
	holds          int // a bit for each outcome that gives 1, and not 0
	constant       float64
	swapped        bool
}

var operators = map[string]combine{
	"+":  {operator: plus},
	"-":  {operator: minus},
	"*":  {operator: times},
	"/":  {operator: over},
	"%":  {operator: modulo},
	"<":  {operator: comparison, holds: 0b0001},
	"<=": {operator: comparison, holds: 0b0011},
	"==": {operator: comparison, holds: 0b0010},
	">":  {operator: comparison, holds: 0b0100},
	">=": {operator: comparison, holds: 0b0110},
	"!=": {operator: comparison, holds: 0b1101},
	"&&": {operator: logic, holds: 0b100},
	"||": {operator: logic, holds: 0b110},
	"|^": {operator: logic, holds: 0b010},
}

//mdsync:kernel
func (k combine) Atom(stack peratom.Stack, r *peratom.Operand) {
	a, b := k.constant, *r
	for slot := range atom.StackDepth {
		if k.slot == slot {
			a = stack[slot]
		}
	}
	if k.swapped {
		b = a
		a = *r
	}
	outcome := 0
	if k.operator == logic {
		if a != 0 {
			outcome += 1
		}
		if b != 0 {
			outcome += 1
		}
	} else if a == b {
		outcome = 1
	} else if a > b {
		outcome = 2
	} else if !(a < b) {
		outcome = 3
	}
	*r = float64(k.holds >> outcome & 1)
	if k.operator == plus {
		*r = a + b
	} else if k.operator == minus {
		*r = a - b
	} else if k.operator == times {
		*r = a * b
	} else if k.operator == over {
		*r = a / b
	} else if k.operator == modulo {
		*r = math.Abs(a) - math.Abs(b)*math.Floor(math.Abs(a/b))
		if *r < 0 { // the quotient was rounded up to a whole number
			*r += math.Abs(b)
		}
		if a < 0 {
			*r = -*r
		}
	}
}

type magnitude struct{ slot int }

//mdsync:kernel
func (k magnitude) Atom(stack peratom.Stack, out *peratom.Result) {
	for slot := range atom.StackDepth {
		if k.slot == slot {
			*out = math.Abs(stack[slot])
		}
	}
}

// A whole exponent below 2^squarings is done by multiplying.
const squarings = 7

// raise turns |a|^b in the Result into a^b, for a at a place of the stack and b at the next.
type raise struct{ slot int }

//mdsync:kernel
func (k raise) Atom(stack peratom.Stack, r *peratom.Operand) {
	a, b := 0.0, 0.0
	for slot := range atom.StackDepth - 1 {
		if k.slot == slot {
			a = stack[slot]
			b = stack[slot+1]
		}
	}
	if b != math.Floor(b) {
		*r += 0 * math.Sqrt(a) // not a number for a below 0
		return
	}
	if math.Abs(b) >= 1<<squarings {
		if a < 0 && b != 2*math.Floor(b/2) {
			*r = -*r
		}
		return
	}
	product, whole := 1.0, int(math.Abs(b))
	for bit := range squarings {
		if whole>>bit&1 == 1 {
			product *= a
		}
		a *= a
	}
	*r = product
	if b < 0 {
		*r = 1 / product
	}
}
