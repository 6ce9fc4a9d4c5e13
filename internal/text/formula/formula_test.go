package formula

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mdsync/mdsync/internal/fault"
)

var scope = Scope{Constants: map[string]float64{"dt": 0.5}, Variable: func(name string) Variable {
	return Variable{Text: map[string]string{"sum": "1+temp", "loop": "v_loop"}[name], Equal: true}
}}

func evaluate(text string) (value float64, err error) {
	defer fault.Catch(&err)
	return scope.Compile(text).Eval(func(string) float64 { return 3 })
}

// As in LAMMPS, a minus sign binds tighter than a power, and all operators go from left to right.
func TestFormulasFollowLAMMPSsRules(t *testing.T) {
	for text, want := range map[string]float64{
		"1+2*3": 7, "(1+2)*3": 9, "8-3-2": 3, "8/4/2": 1, "-2^2": 4, "2^3^2": 64, "7%4": 3, "1.5e1+.5": 15.5,
		"1<2==1": 1, "1||0&&0": 1, "1|^1": 0, "!0+1": 2, "sqrt(16)*cos(PI)": -4, "2*v_sum": 8, "dt*step": 1.5,
		"\u22122 * temp": -6,
	} {
		if got, err := evaluate(text); err != nil || math.Abs(got-want) > 1e-14 {
			t.Errorf("%s is %v, want %v: %v", text, got, want, err)
		}
	}
}

func TestFormulaListsEachKeywordOnce(t *testing.T) {
	got := scope.Compile("v_sum*temp + c_msd[4] + xcm(top, z)/count(all) + dt").Keywords
	if !slices.Equal(got, []string{"temp", "c_msd[4]", "xcm(top,z)", "atoms"}) {
		t.Errorf("got %q", got)
	}
}

func TestBadFormulaIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"1+": "ends too soon", "(1 2)": `unexpected "2"`, "1)": `unexpected ")"`, "1/0": "not a finite number",
		"sqrt(-1)": "not a finite number", "nosuch(1)": `"nosuch" is not supported`, "v_loop": "refers to itself",
		"xcm(top": "is not closed", strings.Repeat("1+", MaxTokens) + "1": "more than the limit",
	} {
		if _, err := evaluate(text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.20s: got %v, want %s", text, err, want)
		}
	}
}

func TestConditionComparesNumbersOrWords(t *testing.T) {
	for text, want := range map[string]bool{"2 > 1": true, "0": false, "fcc == bcc": false, "a != b && 1": true} {
		if got, err := Holds(text); got != want || err != nil {
			t.Errorf("%s is %v: %v", text, got, err)
		}
	}
	if _, err := Holds("fcc > 1"); !strings.Contains(fmt.Sprint(err), `"fcc" is not a number`) {
		t.Errorf("got %v", err)
	}
}
