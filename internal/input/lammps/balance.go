package lammps

import (
	"fmt"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/style/fix"
	"github.com/mdsync/mdsync/internal/text/words"
)

func (s *script) balance(args *words.List) {
	threshold := args.Float("a threshold")
	var shifted []int
	given := map[int][]float64{}
	options := map[string]func(){
		"shift": func() { shifted = fix.ReadShift(args, &s.system.Space) },
		"sort":  func() { args.Yes() },
	}
	for axis, name := range []string{"x", "y", "z"} {
		options[name] = func() { given[axis] = readCuts(args, s.system.Grid.Shape[axis]) }
	}
	args.Options(options)
	if (shifted == nil) == (len(given) == 0) {
		fault.Raisef("expected either shift, or some of x, y and z")
	}

	defer func(edits int) { s.system.Edits = edits }(s.system.Edits) // the last run's results still stand
	s.system.Settle()
	before := s.system.Imbalance()
	if before < threshold {
		return
	}
	for axis, cuts := range given {
		s.system.Recut(axis, cuts)
	}
	s.system.Balance(shifted)
	s.machine.Print(fmt.Sprintf("Balancing ...\n  initial/final imbalance factor = %.8g %.8g",
		before, s.system.Imbalance()))
}

// readCuts returns nil for even ones.
func readCuts(args *words.List, slabs int) []float64 {
	if args.Take("uniform") {
		return nil
	}
	cuts := []float64{0}
	for k := 1; k < slabs; k++ {
		cuts = append(cuts,
			args.Float(fmt.Sprintf("uniform, or the %s between this axis's %d ranks",
				words.Count(slabs-1, "fraction"), slabs)))
		if cuts[k] < cuts[k-1]+1e-6 || cuts[k] > 1-1e-6 {
			fault.Raisef("the fractions must rise, from above 0 to below 1")
		}
	}
	return append(cuts, 1)
}
