package advise

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/style/kokkos"
)

// This file has what neither the table nor quirks.toml can say, since it depends on how one style calls another.
// tests/copies/cases.tsv has a recording of each.

// buildIntervals gives the fixes that force a list build, and the place among their words that says how often.
var buildIntervals = map[string]int{
	"atom/swap": 4, "balance": 4, "deposit": 6, "evaporate": 4, "gcmc": 4, "mol/swap": 4, "neighbor/swap": 4,
	"widom": 4,
}

// temperatureCalls is how often a step of a host fix asks its thermometer, where that is not once.
var temperatureCalls = map[string]float64{
	"grem": 0, "msst": 6, "nphug": 5, "npt/cauchy": 2, "rigid/nph": 2, "rigid/npt": 2, "temp/csld": 3,
}

func lastHook(hooks kokkos.Hook) kokkos.Hook {
	for hooks&(hooks-1) != 0 {
		hooks &= hooks - 1
	}
	return hooks
}

// ghostBuilds is how often a Monte Carlo fix makes the ghosts again, at least, when its turn comes.
var ghostBuilds = map[string]float64{"atom/swap": 1, "gcmc": 2, "widom": 1}

func callsOf(counts map[string]float64, style string) float64 {
	if calls, listed := counts[style]; listed {
		return calls
	}
	return 1
}

// deviceVisits returns what a host fix copies by calling code on the GPU: a thermometer, or a change of the box.
func (o *outline) deviceVisits(a actor, chosen setting, suffix bool) (trips []trip) {
	thermometer := a.Thermometer && suffix
	if compute, given := o.computes[chosen.value]; given {
		thermometer = compute.OnGPU
	}
	if thermometer || slices.ContainsFunc(argumentsOf(a), o.readsVelocities) {
		trips = append(trips, trip{
			lastHook(a.Hooks), 0, kokkos.V | kokkos.Type | kokkos.Group, callsOf(temperatureCalls, a.style()),
		})
	}
	const integrates = kokkos.InitialIntegrate | kokkos.FinalIntegrate
	wrap := trip{kokkos.PreExchange, moving, moving | kokkos.Group, 1}
	switch {
	case a.style() == "ave/chunk":
		each := float64(kokkos.PositionTrips(argumentsOf(o.computes[wordOf(a.words, 7)])))
		sampled := float64(a.interval) * number(wordOf(a.words, 5)) / number(wordOf(a.words, 6))
		if each*sampled > 0 {
			trips = append(trips, trip{kokkos.EndOfStep, positions, positions, each * min(sampled, 1)})
		}
	case a.style() == "balance":
		trips = append(trips, wrap)
	case ghostBuilds[a.style()] > 0:
		const passes = 12 // two for each face
		perBuild := ghostBuilds[a.style()] * min(float64(o.rebuildInterval())/float64(a.interval), 1)
		wrap.times = perBuild
		trips = append(trips, wrap, trip{wrap.hook, all, all, perBuild}, trip{
			wrap.hook, positions | kokkos.Tag | kokkos.Type | kokkos.Group, 0, passes * perBuild,
		})
		o.Assume(fmt.Sprintf("%v: %s evaluates no full energy, which would copy as much again for each attempt",
			a.Place, a.name))
	case a.Barometer && a.Hooks&integrates == integrates:
		trips = append(trips, trip{kokkos.InitialIntegrate, positions, positions, 4})
	case a.Barometer:
		trips = append(trips, trip{lastHook(a.Hooks), positions, positions, 2})
	}
	return trips
}

var (
	thermalKeyword = regexp.MustCompile(`\b(temp|press|ke|etotal|enthalpy|p[xyz][xyz]|c_thermo_temp|c_thermo_press)\b`)
	mention        = regexp.MustCompile(`^v_(\w+)|\$\{(\w+)\}|\$(\w)|\$\((.*)\)`)
)

// readsVelocities reports whether a fix's argument is measured by a compute that reads the velocities on the GPU.
func (o *outline) readsVelocities(word string) bool {
	if reference, isCompute := strings.CutPrefix(word, "c_"); isCompute {
		id, _, _ := strings.Cut(reference, "[")
		compute := o.computes[id]
		return compute.OnGPU && compute.style() == "temp" ||
			compute.style() == "pressure" && wordOf(compute.words, 4) != "NULL"
	}
	return slices.ContainsFunc(mention.FindAllStringSubmatch(word, -1), func(parts []string) bool {
		_, formula := o.variable(parts[1] + parts[2] + parts[3])
		return thermalKeyword.MatchString(formula + parts[4])
	})
}

// hostVisits returns what takes a GPU fix to the host after all.
func (o *outline) hostVisits(a actor, chosen setting) (visits []actor) {
	style, args, line := a.style(), a.words[4:], form(a.words, 3, true)
	for _, word := range args {
		name, isVariable := strings.CutPrefix(word, "v_")
		if kind, _ := o.variable(name); isVariable && (style == "setforce" || style == "efield" && kind == "atom") {
			visits = []actor{
				a.visit(kokkos.PostForce, 0, fmt.Sprintf("Its variable %s is evaluated on the host", name)),
			}
		}
	}
	if compute, given := o.computes[chosen.value]; given && !compute.OnGPU {
		bias := a.visit(a.Hooks, 0,
			fmt.Sprintf("It makes fix %s call compute %s, which is on the host", style, compute.style()))
		bias.Place, bias.name, bias.words = chosen.Place, "fix_modify temp", nil
		rule := o.quirks.BiasOf(line)
		for hook := kokkos.Hook(1); hook <= a.Hooks; hook <<= 1 {
			bias.trips = append(bias.trips, trip{hook, 0, all, rule.Up}, trip{hook, kokkos.V, 0, rule.Down})
		}
		visits = append(visits, bias)
	}
	for _, rule := range o.quirks.Visit {
		if rule.Line.MatchString(line) {
			visit := a.visit(rule.Hook, rule.Writes, rule.Why)
			visit.Reads, visit.trips = rule.Reads, []trip{{rule.Hook, rule.Down, 0, 1}}
			if rule.Every > 0 {
				visit.interval = max(o.integer(wordOf(a.words, rule.Every), 1), 1)
			}
			visits = append(visits, visit)
		}
	}
	if style == "property/atom" {
		visits = append(visits, a.as(keeping, "Its values cannot migrate on the GPU"))
	}
	region := after(args, "region")
	if style == "wall/region" {
		region = wordOf(args, 0)
	}
	if shape := wordOf(o.regions[region], 2); shape != "" {
		if known, _ := o.lookUp("region", shape); !known.OnGPU {
			o.refuse(a.Place, "%s on the GPU cannot use region %s, since the style %s has no /kk form",
				a.name, region, shape)
		}
	}
	return visits
}

func argumentsOf(a actor) []string { return a.words[min(4, len(a.words)):] }

// stateByArguments returns the per-atom state that only some uses of a host style keep.
func stateByArguments(a actor) []actor {
	if kokkos.KeepsStateFor(a.style(), argumentsOf(a)) {
		return []actor{a.as(keeping, keepsState)}
	}
	return nil
}

func forceQuirks(a actor) []actor {
	if descriptor := after(a.words, "descriptor"); a.OnGPU && descriptor != "" && descriptor != "so3" {
		visit := a.visit(kokkos.PreReverse, forces, fmt.Sprintf("Its descriptor %s has no /kk form", descriptor))
		visit.Reads = forces
		return []actor{visit}
	}
	return nil
}

// hostLoop is a run_style with no /kk form, which takes each level's steps on
// the host and calls the GPU's styles from there.
func (o *outline) hostLoop() actor {
	levelSteps, inner := 1.0, 1.0
	for level := o.integer(cmp.Or(o.word(2), "1"), 1); level > 1 && level <= 16; level-- {
		inner *= float64(min(o.integer(o.word(int(level)+1), 1), 1000))
		levelSteps += inner
	}
	const calls = 4
	loop := actor{
		Place: o.place(), name: "run_style " + o.word(1), words: o.at.Words, interval: 1,
	}.visit(kokkos.PostForce, 0, "Its loop is on the host, and calls the GPU at each level")
	loop.Reads = 0
	loop.trips = []trip{
		{
			kokkos.PostForce, positions | kokkos.V, positions | kokkos.V | forces | kokkos.Type | kokkos.Group,
			calls * levelSteps,
		},
	}
	return loop
}
