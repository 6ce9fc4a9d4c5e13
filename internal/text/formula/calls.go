package formula

import (
	"fmt"
	"math"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
)

// Some functions depend on more than their arguments. Each is written out around a call that whoever supplies the
// keywords answers. A draw's arguments are its seed, and a name that no other draw in the formula has.
const (
	Progress  = "progress"  // of the run's ramps, from 0 to 1
	RampSteps = "rampsteps" // since those began
	Uniform   = "uniform"   // a draw from 0 to 1
	Gaussian  = "gaussian"  // a draw of mean 0 and variance 1
	// AtomUniform differs from atom to atom. It is above 0.
	AtomUniform = "atomuniform"
	IsFile      = "is_file" // its argument is the path
)

// mostSeed is the highest that LAMMPS takes.
const mostSeed = 900_000_000

// argumentCounts lists the functions that take several numbers.
var argumentCounts = map[string]int{
	"ramp": 2, "vdisplace": 2, "swiggle": 3, "cwiggle": 3, "random": 3, "normal": 3,
}

func constant(value float64) *Term { return &Term{Constant: value} }

func unary(name string, a *Term) *Term {
	return &Term{Operator: name, Args: []*Term{a}, unary: functions[name]}
}

func binary(a *Term, sign string, b *Term) *Term {
	return &Term{Operator: sign, Args: []*Term{a, b}, binary: operators[sign].apply}
}

func (t *Term) size() int {
	size := 1
	for _, arg := range t.Args {
		size += arg.size()
	}
	return size
}

func (c *compiler) function(name string, depth int) *Term {
	var args []*Term
	for sign := c.next(); sign != ")"; sign = c.next() {
		if args != nil && sign != "," {
			fault.Raisef("unexpected %q in a formula", sign)
		}
		args = append(args, c.binary(0, depth+1))
	}
	if len(args) != argumentCounts[name] {
		fault.Raisef("%s takes %d arguments, not %d", name, argumentCounts[name], len(args))
	}
	start, size := args[0], args[1]
	if name == "ramp" || name == "random" {
		c.spend(start.size()) // it is written out twice
		size = binary(size, "-", start)
	}
	var factor *Term
	switch name {
	case "ramp":
		factor = c.keyword(Progress + "()")
	case "random", "normal":
		factor = c.draw(name, args[2])
	default:
		factor = binary(c.keyword(RampSteps+"()"), "*", c.operandNamed("dt"))
	}
	if strings.HasSuffix(name, "wiggle") {
		angle := binary(binary(constant(2*math.Pi), "/", args[2]), "*", factor)
		factor = map[string]*Term{
			"swiggle": unary("sin", angle), "cwiggle": binary(constant(1), "-", unary("cos", angle)),
		}[name]
	}
	return binary(start, "+", binary(factor, "*", size))
}

func (c *compiler) draw(function string, seedTerm *Term) *Term {
	varies := false
	seed := math.Trunc(seedTerm.Eval(func(string) float64 { varies = true; return 1 }))
	if varies || !(seed >= 1 && seed <= mostSeed) {
		fault.Raisef("the seed of %s must be a constant from 1 to %d", function, mostSeed)
	}
	next := func(kind string) *Term {
		c.draws++
		return c.keyword(fmt.Sprintf("%s(%d,%s#%d)", kind, int64(seed), c.variable, c.draws))
	}
	switch {
	case !c.perAtom:
		return next(map[string]string{"random": Uniform, "normal": Gaussian}[function])
	case function == "random":
		return next(AtomUniform)
	}
	radius := unary("sqrt", binary(constant(-2), "*", unary("ln", next(AtomUniform)))) // Box and Muller
	return binary(radius, "*", unary("cos", binary(constant(2*math.Pi), "*", next(AtomUniform))))
}
