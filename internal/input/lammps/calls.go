package lammps

import (
	"math"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/engine/random"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/formula"
	"github.com/mdsync/mdsync/internal/text/textfile"
)

// call answers one of package formula's calls between runs, or else a group function.
func (s *script) call(keyword string) float64 {
	switch name, args := formula.CutCall(keyword); name {
	case formula.Progress: // as in LAMMPS, a ramp is at its start
		return 0
	case formula.RampSteps:
		s.guessed = s.guessed || s.queries.Unforeseen()
		return float64(s.step - s.rampStart)
	case formula.Uniform, formula.Gaussian:
		return s.draw(fault.Must(textfile.Int(args[0], 1, random.MaxSeed)), name == formula.Gaussian)
	case formula.AtomUniform:
		fault.Raisef("a variable of style atom has a value for each atom, and one value is needed here")
	case formula.IsFile:
		exists, guessed := s.machine.Exists(strings.Join(args, ","))
		s.guessed = s.guessed || guessed
		return float64(peratom.Flag(exists))
	}
	s.needBox()
	step := s.machine.Between(s.names())
	function := step.Value(keyword)
	if s.system.CountOnly {
		return math.NaN()
	}
	return step.Now(function)
}

// draw has one generator for the whole script, as LAMMPS does, so only the first seed counts.
func (s *script) draw(seed int64, gaussian bool) float64 {
	if s.draws == nil {
		s.draws = random.NewRANMAR(seed)
	}
	s.guessed = s.guessed || s.guessedWay // the run may make more or fewer draws before this one
	if gaussian {
		return s.draws.Gaussian()
	}
	return s.draws.Uniform()
}
