package integrator

import (
	"testing"

	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

func TestFuseJoinsOnlyWhatNothingCouldTell(t *testing.T) {
	const thermostat = style.InitialIntegrate | style.FinalIntegrate
	both, neither := fusion{true, true}, fusion{}
	forcesOnly, nextOnly := fusion{withForces: true}, fusion{withNextStep: true}
	for name, c := range map[string]struct {
		integrators int
		now, next   md.Hook
		observed    bool
		want        fusion
	}{
		"nve alone":                           {1, 0, 0, false, both},
		"no integrator":                       {0, 0, 0, false, neither},
		"two groups":                          {2, 0, 0, false, neither},
		"output reads this step's x and v":    {1, 0, 0, true, forcesOnly},
		"a fix changes the forces":            {1, md.AfterForces, md.AfterForces, false, nextOnly},
		"it does, and output follows":         {1, md.AfterForces, 0, true, neither},
		"it does so only in the next step":    {1, 0, md.AfterForces, false, both},
		"a thermostat scales v":               {1, thermostat, thermostat, false, forcesOnly},
		"a fix ends this step":                {1, md.EndOfStep, 0, false, forcesOnly},
		"a fix ends the next step":            {1, 0, md.EndOfStep, false, both},
		"a restart follows the output":        {1, style.AfterOutput, 0, false, forcesOnly},
		"a fix has begun this step":           {1, md.BeforeDrift | md.AfterDrift, 0, false, both},
		"a fix begins the next step":          {1, 0, md.BeforeDrift, false, forcesOnly},
		"a wall moves atoms after next drift": {1, 0, md.AfterDrift, false, forcesOnly},
		"the next drift is a barostat's":      {1, 0, style.OwnDrift, false, forcesOnly},
		"a fix acts before each list build":   {1, style.PreNeighbor, style.PreNeighbor, false, both},
	} {
		if got := fuse(c.integrators == 1, c.now, c.next, c.observed); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
