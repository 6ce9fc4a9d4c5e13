package diagnose

import (
	"slices"
	"testing"

	"github.com/mdsync/mdsync/internal/tools/advise"
	"github.com/mdsync/mdsync/internal/tools/recording"
)

func TestMatchFindsEachRunsLine(t *testing.T) {
	type pass = []*advise.ModelledRun
	at := func(line int, steps int64, inParts bool) *advise.ModelledRun {
		return &advise.ModelledRun{Place: advise.Place{Line: line}, Steps: steps, InParts: inParts}
	}
	for name, c := range map[string]struct {
		steps  []int64
		passes []pass
		want   []int // 0 for none
	}{
		"in order":        {[]int64{1, 20}, []pass{{at(1, 0, false), at(2, 20, false)}}, []int{1, 2}},
		"in parts":        {[]int64{5, 5, 5}, []pass{{at(1, 10, true), at(2, 5, false)}}, []int{1, 1, 2}},
		"halted":          {[]int64{7, 20}, []pass{{at(1, 10, false), at(2, 20, false)}}, []int{1, 2}},
		"too long":        {[]int64{30, 10}, []pass{{at(1, 10, false)}}, []int{0, 1}},
		"unknown length":  {[]int64{30, 10}, []pass{{at(1, -1, false), at(2, 10, false)}}, []int{1, 2}},
		"a branch is not": {[]int64{10}, []pass{{at(1, 99, false), at(2, 10, false)}, {at(2, 10, false)}}, []int{2}},
	} {
		var measured []recording.Run
		for _, steps := range c.steps {
			measured = append(measured, recording.Run{Loops: 1, Steps: steps})
		}
		got := make([]int, len(measured))
		for k, runs := range match(measured, c.passes) {
			if runs != nil {
				got[k] = runs[0].Line
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: the lines are %v, not %v", name, got, c.want)
		}
	}
}

func TestARunOfUnknownLengthCannotPassALimit(t *testing.T) {
	for count, passes := range map[int64]bool{1: true, 50: false} {
		d := Diagnosis{recording: &recording.Recording{}, Runs: []Run{
			{Steps: 10, Slots: 100, loops: 1}, {Slots: 100, loops: 1, Copies: []Copy{{Count: count}}},
		}}
		if err := d.Over(5); (err == nil) != passes {
			t.Errorf("with %d copies of an array: %v", count, err)
		}
	}
}
