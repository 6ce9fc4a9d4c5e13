package style_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mdsync/mdsync"
	"github.com/mdsync/mdsync/internal/engine/device/devicetest"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
)

// Two atoms of mass 2 that do not interact, so that what a style does can be worked out by hand.
const twoAtoms = `region box block 0 10 0 10 0 10
create_box 1 box
create_atoms 1 single 1 2 3
create_atoms 1 single 5 4 3
mass 1 2
pair_style lj/cut 1
pair_coeff * * 0 1
group first id 1
velocity first set 3 0 4
timestep 0.125
`

// sampler keeps one value of a run's last frame: a global one, or atom 1's if the name starts with @.
type sampler struct {
	name  string
	value float64
}

func (*sampler) Name() string         { return "sampler" }
func (*sampler) Needs(int64) md.Needs { return md.Needs{Fields: md.ID} }

func (s *sampler) Samples() (global, perAtom []string) {
	if name, found := strings.CutPrefix(s.name, "@"); found {
		return nil, []string{name}
	}
	return []string{s.name}, nil
}

func (s *sampler) Observe(frame md.Frame) error {
	if name, found := strings.CutPrefix(s.name, "@"); found {
		s.value = frame.PerAtom(name)[slices.Index(frame.IDs(), 1)]
	} else {
		s.value = frame.Value(s.name)
	}
	return nil
}

func sample(t *testing.T, lines, name string) (float64, error) {
	devicetest.Select()
	path, s := filepath.Join(t.TempDir(), "in.lmp"), &sampler{name, math.NaN()}
	fault.Raise(os.WriteFile(path, []byte(twoAtoms+strings.ReplaceAll(lines, "; ", "\n")+"\n"), 0o644))
	ranks := 2
	if testing.Short() { // as under Oclgrind, which cannot serve two threads
		ranks = 1
	}
	_, err := mdsync.Run(t.Context(), path, mdsync.Options{Observers: []md.Observer{s}, Ranks: ranks, Threads: 1})
	return s.value, err
}

func TestStylesGiveWhatIsWorkedOutByHand(t *testing.T) {
	const (
		fx    = "variable a atom fx; run 0"
		moved = "fix 1 all nve; run 8"
	)
	for _, c := range []struct {
		lines, name string
		want        float64
	}{
		{"compute a all ke; run 0", "c_a", 25},
		{"compute a all temp; run 0", "c_a", 50.0 / 3},
		{"compute a all temp/com; run 0", "c_a", 25.0 / 3},
		{"compute a all com; run 0", "c_a[2]", 3},
		{"compute a all reduce max vz; run 0", "c_a", 4},
		{"compute a all ke/atom; run 0", "@c_a", 25},
		{"compute a all msd; " + moved, "c_a[4]", 12.5},
		{"compute a all vacf; " + moved, "c_a[1]", 4.5},
		{"compute a all displace/atom; " + moved, "@c_a[4]", 5},
		{"fix a all viscous 0.5; " + fx, "@v_a", -1.5},
		{"fix a all viscous 0.5 scale 1 4; " + fx, "@v_a", -6},
		{"fix a first addforce 2 0 0; fix b all aveforce 0.5 NULL NULL; " + fx, "@v_a", 1.5},
		{"fix a all addforce 2 0 0; fix b first setforce 7 NULL NULL; run 0", "f_b[1]", 2},
		{"fix a all addforce 2 0 0; variable a atom x; " + moved, "@v_a", 4.5},
		{"fix a all nve/limit 0.25; compute a all displace/atom; run 8", "@c_a[4]", 2},
		{"fix a all momentum 1 linear 1 1 1; variable a atom vx; run 1", "@v_a", 1.5},
		{"fix a all temp/rescale 1 6 6 0 1; run 1", "temp", 6},
		{"fix a all ave/time 2 3 8 v_a; variable a equal step; run 8", "f_a", 6},
		// A fix that is defined again keeps its place, and one that is removed first goes last.
		{"fix a all addforce 1 0 0; fix b all setforce 5 0 0; fix a all addforce 2 0 0; " + fx, "@v_a", 5},
		{"fix a all addforce 1 0 0; fix b all setforce 5 0 0; unfix a; fix a all addforce 2 0 0; " + fx, "@v_a", 7},
	} {
		if got, err := sample(t, c.lines, c.name); err != nil || !(math.Abs(got-c.want) < 1e-13) {
			t.Errorf("%s: %s is %v, want %v: %v", c.lines, c.name, got, c.want, err)
		}
	}
}

func TestMisuseOfAStyleIsNamed(t *testing.T) {
	for lines, want := range map[string]string{
		"fix a all viscus 1":                 "the nearest style is viscous",
		"fix a all nve; fix a all viscous 1": `fix "a" exists already, with style nve`,
		"unfix a":                            `there is no fix "a"`,
		"fix a all nve; fix_modify a temp b": "fix a does not measure that",
		"compute b all ke; run 0":            `there is no compute "a"`,
	} {
		if _, err := sample(t, lines, "c_a"); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", lines, err, want)
		}
	}
}
