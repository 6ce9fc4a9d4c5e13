package style

import (
	"fmt"
	"hash/fnv"
	"math"
	"os"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/engine/random"
	"github.com/mdsync/mdsync/internal/text/formula"
)

// call looks up one of package formula's calls, or else a group function.
func (r *Resolver) call(keyword string) Value {
	var now func(*Step) float64
	switch name, args := formula.CutCall(keyword); name {
	case formula.Progress:
		now = (*Step).Progress
	case formula.RampSteps:
		now = func(s *Step) float64 { return float64(s.Number - s.Ramp[0]) }
	case formula.Uniform, formula.Gaussian:
		stream := r.Stream(keyword)
		now = func(s *Step) float64 { return draw(stream(s), name == formula.Gaussian) }
	case formula.IsFile:
		now = func(s *Step) float64 {
			_, err := os.Stat(strings.Join(args, ","))
			found := []float64{float64(peratom.Flag(err == nil))}
			s.Reduce(comm.Max, found) // the ranks may see a new file at different times
			return found[0]
		}
	default:
		return r.groupFunction(keyword)
	}
	return Value{Sample: func(s *Step) func() float64 {
		value := now(s)
		return func() float64 { return value }
	}}
}

// Stream returns the word that a formula's draw starts from at each step. That depends on the step, the draw and the
// style that uses it, and on no earlier draw. So neither the ranks nor any output can change it.
func (r *Resolver) Stream(keyword string) func(*Step) uint64 {
	if r.actor != nil {
		r.actor.draws++
		keyword = fmt.Sprintln(keyword, r.actor.Kind, r.actor.ID, r.actor.draws)
	}
	hash := fnv.New64a()
	hash.Write([]byte(keyword))
	seed := random.Mix(hash.Sum64())
	return func(s *Step) uint64 { return random.Mix(seed + uint64(s.Number)*random.Golden) }
}

func draw(word uint64, gaussian bool) float64 {
	first, second := random.Fraction(word), random.Fraction(random.Mix(word+random.Golden))
	if gaussian {
		return math.Sqrt(-2*math.Log(first)) * math.Cos(2*math.Pi*second)
	}
	return first
}
