package advise

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/lammps"
	"github.com/mdsync/mdsync/internal/style/imitate"
)

// This file follows package kokkos, and the flag -pk kokkos.

var (
	sides    = []string{"no", "host", "device"}
	switches = []string{"on", "off"}
	// packageValues is what each keyword takes. nil stands for a number.
	packageValues = map[string][]string{
		"neigh": {"full", "half"}, "neigh/qeq": {"full", "half"}, "binsize": nil,
		"neigh/thread": switches, "neigh/transpose": switches, "newton": switches, "gpu/aware": switches,
		"pair/only": switches, "comm": sides, "comm/exchange": sides, "comm/forward": sides, "comm/reverse": sides,
		"comm/pair/forward": sides, "comm/pair/reverse": sides, "comm/fix/forward": sides, "sort": sides,
		"atom/map": sides,
	}
	// packageRoles is what each keyword can take to the host.
	packageRoles = map[string]role{
		"comm/forward": relaying, "comm/exchange": keeping, "comm/reverse": returning, "sort": sorting,
	}
	messages = []role{relaying, keeping, returning}
)

// logical turns LAMMPS's other words for on and off into those.
func logical(word string) string {
	others := map[string]string{"yes": "on", "true": "on", "1": "on", "no": "off", "false": "off", "0": "off"}
	return cmp.Or(others[word], word)
}

// readFlags takes -pk kokkos from the command line, or else from the log, which echoes it before the script.
func (o *outline) readFlags() {
	if at := o.commandLine; at != nil {
		o.suffix = o.setting.CommandLine.Suffix
		if words := o.setting.CommandLine.Package; words != nil {
			o.Read(lammps.Command{File: at.File, Line: at.Line, Words: words}, nil)
		}
		return
	}
	for _, echoed := range o.log.Echo {
		if !strings.HasPrefix(echoed.Text, "package ") {
			break
		}
		o.Read(lammps.Command{File: o.ticket.Log, Line: echoed.Line, Words: strings.Fields(echoed.Text)}, nil)
	}
}

func (o *outline) readPackage() {
	for k := 2; k < len(o.at.Words); k += 2 {
		keyword, value := strings.Replace(o.word(k), "cuda/aware", "gpu/aware", 1), o.word(k+1)
		values, known := packageValues[keyword]
		if slices.Contains(values, "on") {
			value = logical(value)
		}
		if !known || values != nil && !slices.Contains(values, value) {
			o.gap("%v: package kokkos %.40s %.40s is not a setting of LAMMPS %v", o.place(), keyword, value, o.release)
			continue
		}
		set := setting{o.place(), value, keyword}
		o.kokkos[keyword] = set
		if keyword == "comm" {
			o.kokkos["comm/forward"], o.kokkos["comm/exchange"], o.kokkos["comm/reverse"] = set, set, set
		}
	}
	o.state("package " + o.place().String())
	o.resetNewton()
}

// resetNewton gives it the package's value, which on a GPU is off unless it is set.
func (o *outline) resetNewton() {
	o.newtonPair = o.kokkos["newton"]
	o.newtonBond = o.newtonPair
}

func (o *outline) pairOnly() bool { return o.kokkos["pair/only"].value == "on" }

// settingsInForce returns the lines of quirks.toml that stand for no one command.
func (o *outline) settingsInForce(run *shape) map[string]Place {
	lines := map[string]Place{
		"newton pair " + cmp.Or(o.newtonPair.value, "off"): o.newtonPair.Place,
		"neigh " + cmp.Or(o.kokkos["neigh"].value, "full"): o.kokkos["neigh"].Place,
		"neigh/thread " + o.kokkos["neigh/thread"].value:   o.kokkos["neigh/thread"].Place,
	}
	if o.newtonBond.value == "on" {
		lines["newton any on"] = o.newtonBond.Place
	}
	if !slices.ContainsFunc(run.actors, func(a actor) bool { return a.role == keeping }) {
		lines["exchange device"] = run.Place
	}
	if run.minimizes {
		lines["minimize"] = run.Place
	}
	return lines
}

// communication returns what takes ghosts, migration or sorting through the host.
func (o *outline) communication() (actors []actor) {
	add := func(at Place, name, because string, roles ...role) {
		for _, role := range roles {
			if role != sorting || o.sortEvery > 0 {
				actors = append(actors,
					actor{Place: at, name: name, role: role, interval: o.sortEvery, because: because})
			}
		}
	}
	if o.pairOnly() {
		add(o.kokkos["pair/only"].Place, "package kokkos", pairOnly, append(messages, sorting)...)
	}
	for _, keyword := range config.Names(packageRoles) {
		if set, given := o.kokkos[keyword]; given && set.value != "device" {
			add(set.Place, "package kokkos",
				fmt.Sprintf("With %s %s, that is done on the host", set.keyword, set.value),
				packageRoles[keyword])
		}
	}
	switch aware := o.kokkos["gpu/aware"]; {
	case o.ranks() == 1 || aware.value == "on" && o.options.GPUAware != "off":
	case aware.value == "off":
		add(aware.Place, "package kokkos", "With gpu/aware off, messages are packed on the host", messages...)
	case !o.gpuAware():
		add(o.place(), imitate.UnawareMPI, "Without a GPU-aware MPI, messages are packed on the host", messages...)
	}
	return actors
}

const pairOnly = "With pair/only on, all but the pair style is on the host"
