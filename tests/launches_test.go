//go:build cuda && standin

package tests

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// driverLog returns what the stand-in saw of a run on goroutine ranks.
func driverLog(t *testing.T, ranks int, args []string, env ...string) string {
	f := newFolder(t, append(env, "STANDIN_LOG=calls")...)
	f.exec(slices.Concat([]string{binary(), "run", "--ranks", fmt.Sprint(ranks)}, args)...)
	return f.read("calls")
}

func TestLaunchesAndWaitsOfAStep(t *testing.T) {
	t.Parallel()
	const rebuilding, checking = "neighbor.every=1", "neighbor.every=1 neighbor.check=true neighbor.skin=1.5"
	// A whole step on one rank, the force pass included. EAM has one more pass, and a halo before its second.
	for _, c := range []struct {
		input           string
		ranks           int
		settings        string
		launches, waits int
	}{
		{"lj", 1, "", 2, 0},
		{"lj", 1, checking, 2, 1},
		{"eam", 1, checking, 4, 1},
		{"lj", 1, rebuilding, 17, 2},
		{"lj", 1, `fix=[{style="langevin",args=[1,1,1,1]}]`, 4, 0},
		{"lj", 1, `fix=[{style="nvt",args=["temp",1,1,1]}]`, 5, 1},
		{"lj", 1, `fix=[{style="npt",args=["temp",1,1,1,"iso",1,1,9]}]`, 10, 2},
		{"lj", 2, "", 3, 1},
		{"lj --overlap", 2, "", 4, 1},
		{"lj", 2, rebuilding, 18, 6},
	} {
		count := func(steps int) (launches, waits, copies int) {
			// Atoms that stand still make every step the same, with no buffer to grow.
			settings := set("lattice.cells=[5,5,5]", "expect={}", "thermo.every=0",
				"run.timestep=1e-9", fmt.Sprint("run.steps=", steps))
			log := driverLog(t, c.ranks, slices.Concat(of(c.input+" --sync reduce"), settings, set(of(c.settings)...)))
			return strings.Count(log, "launch "), strings.Count(log, "wait "), strings.Count(log, "copy ")
		}
		launches, waits, copies := count(5)
		moreLaunches, moreWaits, moreCopies := count(15)
		if steps := 10 * c.ranks; moreLaunches-launches != steps*c.launches || moreWaits-waits != steps*c.waits {
			t.Errorf("%+v: %d launches and %d waits in %d steps", c, moreLaunches-launches, moreWaits-waits, steps)
		}
		if c.waits == 0 && moreCopies != copies {
			t.Errorf("%+v: %d copies", c, moreCopies-copies)
		}
	}
}

func TestListBuildHalvesItsLookups(t *testing.T) {
	t.Parallel()
	// Counted in the same way for a build that loads each candidate's three coordinates and its reach one by one.
	const plainLookups = 10_373_433
	log := driverLog(t, 1, append([]string{"lj"}, set("expect={}", "run.steps=20")...),
		"STANDIN_LOOKUPS=buildListsMixed")
	builds := regexp.MustCompile(`lookups (\d+)`).FindAllStringSubmatch(log, -1)
	if melted := atoi(builds[len(builds)-1][1]); melted == 0 || melted > plainLookups/2 {
		t.Errorf("%d look-ups, want at most half of %d", melted, plainLookups)
	}
}

func TestEveryKernelRuns(t *testing.T) {
	t.Parallel()
	var log string
	for _, precision := range of("mixed double") {
		for _, input := range [][]string{small("run.steps=3"), append([]string{"eam"},
			set("lattice.cells=[5,5,5]", "run.steps=3")...), {reference("mixture.lmp")}} {
			log += driverLog(t, 2, append(input, "--precision", precision))
		}
		log += driverLog(t, 2, append(
			small("run.steps=3", `fix=[{style="langevin",args="1 1 1 1 tally yes"},{style="nph",args="iso 1 1 9"}]`),
			"--precision", precision,
		))
	}
	// One rank has nothing to balance.
	log += driverLog(t, 2, []string{filepath.Join(stylesFolder, "balance.lmp")})
	for _, name := range of("pair_table pair_hybrid") { // which the next loop runs in mixed precision
		log += driverLog(t, 1, []string{filepath.Join(stylesFolder, name+".lmp"), "--precision", "double"})
	}
	for _, name := range styleScripts(false) {
		log += driverLog(t, 1, []string{filepath.Join(stylesFolder, name+".lmp")})
	}
	wantEveryKernel(t, log, "launch")
}
