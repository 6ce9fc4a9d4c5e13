package words

import (
	"fmt"
	"slices"
	"testing"

	"github.com/mdsync/mdsync/internal/fault"
)

func TestSplitKeepsWhatIsQuoted(t *testing.T) {
	got, err := Split(" a\t'b \"c\"' \"\" \"\"\"d \"e\" f\"\"\" g'h ")
	if err != nil || !slices.Equal(got, []string{"a", `b "c"`, "", `d "e" f`, "g'h"}) {
		t.Errorf("got %q: %v", got, err)
	}
	if _, err := Split(`print "a`); err == nil {
		t.Error("an open quote was accepted")
	}
}

func TestSpanReadsEachFormOfRange(t *testing.T) {
	for word, want := range map[string][2]int{"2": {2, 2}, "*": {1, 4}, "3*": {3, 4}, "*2": {1, 2}, "2*3": {2, 3}} {
		if lo, hi := (&List{Left: []string{word}}).Span("a type", 4); [2]int{lo, hi} != want {
			t.Errorf("%s is %d to %d", word, lo, hi)
		}
	}
	for _, word := range []string{"0", "5", "1*5", "**", ""} {
		if fault.Try(func() { (&List{Left: []string{word}}).Span("a type", 4) }) == nil {
			t.Errorf("%q was accepted", word)
		}
	}
}

func TestOptionsNameTheKeywordAtFault(t *testing.T) {
	for line, want := range map[string]string{
		"scale 2 zero on": "<nil>",
		"scale":           "scale: expected a ratio",
		"scale nan":       `scale: "nan" is not a finite number`,
		"zero yes tally":  `"tally" is not supported here`,
	} {
		args := &List{Left: fault.Must(Split(line))}
		err := fault.Try(func() {
			args.Options(map[string]func(){"scale": func() { args.Float("a ratio") }, "zero": func() { args.Yes() }})
		})
		if fmt.Sprint(err) != want {
			t.Errorf("%s: got %v, want %s", line, err, want)
		}
	}
}

func TestUnknownNameGetsTheChoicesOrTheNearest(t *testing.T) {
	many := fault.Must(Split("step time temp press pe ke vol lx ly"))
	for want, got := range map[string]error{
		`"Pres" is unknown: did you mean "press"?`: OneOf("Pres", many...),
		`"x" is not one of step, time`:             OneOf("x", many[:2]...),
		"<nil>":                                    OneOf("pe", many...),
	} {
		if fmt.Sprint(got) != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}
