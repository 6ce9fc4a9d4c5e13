package dumpfile

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/md"
)

const (
	head = "ITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS pp pp pp\n-1 3\n0 2\n0 8\nITEM: ATOMS id type xs y zu vx iy\n"
	two  = "ITEM: TIMESTEP\n0\n" + head + "1 1 0 0 0 0 0\n2 1 0 0 0 0 0\n" +
		"ITEM: TIMESTEP\n5\n" + head + "7 2 0.25 1 9 -3 4\n3 1 1 0.5 2 0 0\n"
)

var request = Request{Step: 5, Fields: []string{"x", "y", "z", "vx", "iy", "type"}, Types: 2}

func TestReadsAFrameAsPeopleSaveIt(t *testing.T) {
	want := []atom.Record{
		{ID: 7, Type: 2, Mask: 1, X: md.Vec{0, 1, 9}, V: md.Vec{-3}, Image: [3]int32{1: 4}},
		{ID: 3, Type: 1, Mask: 1, X: md.Vec{3, 0.5, 2}},
	}
	for name, changes := range map[string][]string{
		"plain": nil, "CRLF": {"\n", "\r\n"}, "tabs": {" ", "\t"}, "blank lines": {"\n", " # note\n\n"},
		"time":       {"ITEM: TIMESTEP", "ITEM: UNITS\nlj\nITEM: TIME\n0.5\nITEM: TIMESTEP"},
		"zero tilts": {"BOUNDS pp pp pp\n-1 3\n0 2\n0 8", "BOUNDS xy xz yz pp pp pp\n-1 3 0\n0 2 0\n0 8 0"},
	} {
		frame, err := request.Read(strings.NewReader(strings.NewReplacer(changes...).Replace(two)), "a")
		if err != nil || !slices.Equal(slices.Collect(frame.Atoms.Records()), want) || !frame.Unwrapped {
			t.Errorf("%s: %+v, %v", name, frame, err)
		}
	}
}

func TestAFaultIsNamedWithItsLine(t *testing.T) {
	for want, changes := range map[string][]string{
		"a:22: the file ends without a whole frame of step 5": {"\n5\n", "\n6\n"},
		"a:22: id 7 is repeated":                              {"3 1 1 0.5", "7 1 1 0.5"},
		"a:21: the number of values should be 7, and is 6":    {" -3 4", " -3"},
		"a:20: there is no column vx":                         {" vx ", " vy "},
		`a:21: "3" is not a whole number from 1 to 2`:         {"7 2", "7 3"},
		`a:21: "nan" is not a finite number`:                  {"0.25", "nan"},
		"a:21: the atom is more than the limit":               {"0.25", "1e200"},
		"a:6: the box is tilted":                              {"pp pp pp\n-1 3", "xy xz yz\n-1 3 1"},
		"a:7: the lower bound must be below":                  {"0 2\n", "2 2\n"},
		"a:1: expected an ITEM: line":                         {"ITEM: TIMESTEP", "2"},
	} {
		_, err := request.Read(strings.NewReader(strings.NewReplacer(changes...).Replace(two)), "a")
		if !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
