package imitate

import (
	"slices"
	"strings"
	"testing"

	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

// idle never acts, so any hook that it is given is LAMMPS's.
type idle struct{}

func (idle) Hooks(int64) md.Hook        { return 0 }
func (idle) Apply(md.Hook, *style.Step) {}

func info(line string) style.Info {
	words := strings.Fields(line)
	return style.Info{Kind: style.Kind(words[0]), Style: words[1], Name: words[1], Args: words[2:]}
}

func TestOnlyFullWrapsAFixThatLAMMPSHasOnTheHost(t *testing.T) {
	for _, strategy := range gpu.Strategies() {
		for line, hostOnly := range map[string]bool{"fix nve": false, "fix addforce": true, "fix unheard/of": true} {
			l := &LAMMPS{Strategy: strategy}
			_, wrapped := l.Wrap(info(line), idle{}).(hostFix)
			onHost := hostOnly && (strategy.Name == "full" || strategy.Name == "selective")
			if l.OnHost(info(line)) != onHost || wrapped != (hostOnly && strategy.Name == "full") {
				t.Errorf("%s under %s: on the host %v, wrapped %v", line, strategy.Name, l.OnHost(info(line)), wrapped)
			}
			l.Cured = []string{info(line).Name}
			if l.OnHost(info(line)) {
				t.Errorf("%s is on the host after its cure", line)
			}
		}
	}
}

func TestWrappedFixIsCalledWheneverLAMMPSWouldCallIt(t *testing.T) {
	l := &LAMMPS{Strategy: gpu.Strategies()[0]}
	for line, want := range map[string][2]md.Hook{
		"fix addforce 1 0 0 every 5": {md.AfterForces, md.AfterForces}, "fix print 5 text": {0, md.EndOfStep},
	} {
		fix := l.Wrap(info(line), idle{})
		if got := [2]md.Hook{fix.Hooks(9), fix.Hooks(10)}; got != want {
			t.Errorf("%s has the hooks %v at steps 9 and 10, want %v", line, got, want)
		}
	}
}

func TestPerAtomStateOnTheHostTakesMigrationThere(t *testing.T) {
	styles := []style.Info{info("fix nve"), info("compute temp"), info("compute msd"), info("compute vacf")}
	services := func(styles []style.Info) []style.Service {
		return (&LAMMPS{Strategy: gpu.Strategies()[0], Styles: styles}).Services(&potential.Pair{})
	}
	with, without := services(styles), services(styles[:2])
	if len(with) != 1 || with[0].Hooks(1) != style.PreNeighbor || len(without) != 0 {
		t.Errorf("the services are %v, and with no such state %v", with, without)
	}
	if got := HostStyles(styles); !slices.Equal(got, []string{"msd", "vacf"}) {
		t.Errorf("the host's styles are %q", got)
	}
}
