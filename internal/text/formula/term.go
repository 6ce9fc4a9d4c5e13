package formula

import (
	"math"
	"strings"
)

// Term is a formula, or a part of one: a keyword, a function or operator with its arguments, or else a constant.
type Term struct {
	Keyword  string
	Operator string // a function's name, or a sign
	Args     []*Term
	Constant float64

	unary  func(float64) float64
	binary func(a, b float64) float64
}

// Eval computes the term, given the keywords' values.
func (t *Term) Eval(value func(keyword string) float64) float64 {
	switch {
	case t.Keyword != "":
		return value(t.Keyword)
	case t.unary != nil:
		return t.unary(t.Args[0].Eval(value))
	case t.binary != nil:
		return t.binary(t.Args[0].Eval(value), t.Args[1].Eval(value))
	}
	return t.Constant
}

// Comparison returns the test that an operator such as <= stands for.
func Comparison(operator string) func(a, b float64) bool {
	apply := operators[operator].apply
	return func(a, b float64) bool { return apply(a, b) != 0 }
}

func truth(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// All operators group from the left, ^ too, and a sign binds tighter than any: LAMMPS's rules.
var operators = map[string]struct {
	precedence int
	apply      func(a, b float64) float64
}{
	"||": {1, func(a, b float64) float64 { return truth(a != 0 || b != 0) }},
	"|^": {1, func(a, b float64) float64 { return truth((a != 0) != (b != 0)) }},
	"&&": {2, func(a, b float64) float64 { return truth(a != 0 && b != 0) }},
	"==": {3, func(a, b float64) float64 { return truth(a == b) }},
	"!=": {3, func(a, b float64) float64 { return truth(a != b) }},
	"<":  {4, func(a, b float64) float64 { return truth(a < b) }},
	"<=": {4, func(a, b float64) float64 { return truth(a <= b) }},
	">":  {4, func(a, b float64) float64 { return truth(a > b) }},
	">=": {4, func(a, b float64) float64 { return truth(a >= b) }},
	"+":  {5, func(a, b float64) float64 { return a + b }},
	"-":  {5, func(a, b float64) float64 { return a - b }},
	"*":  {6, func(a, b float64) float64 { return a * b }},
	"/":  {6, func(a, b float64) float64 { return a / b }},
	"%":  {6, math.Mod},
	"^":  {7, math.Pow},
}

var functions = map[string]func(float64) float64{
	"sqrt": math.Sqrt, "exp": math.Exp, "ln": math.Log, "log": math.Log10, "abs": math.Abs,
	"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
	"floor": math.Floor, "ceil": math.Ceil, "round": roundHalfUp,
	"-": func(x float64) float64 { return -x }, "!": func(x float64) float64 { return truth(x == 0) },
}

func roundHalfUp(x float64) float64 { return math.Floor(x) + truth(x-math.Floor(x) >= 0.5) }

// groupFunctions take names, not numbers. A call of one is a keyword.
var groupFunctions = []string{
	"count", "mass", "xcm", "vcm", "fcm", "bound", "gyration", "ke", "gmask", "rmask", "grmask",
}

// CutCall splits a keyword such as xcm(top,z). It returns no arguments for any other.
func CutCall(keyword string) (name string, args []string) {
	name, rest, isCall := strings.Cut(strings.TrimSuffix(keyword, ")"), "(")
	if !isCall {
		return keyword, nil
	}
	return name, strings.Split(rest, ",")
}

// IsCall reports whether a keyword is a group function's, or another call.
func IsCall(keyword string) bool { return strings.HasSuffix(keyword, ")") }
