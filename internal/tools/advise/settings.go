package advise

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mdsync/mdsync/internal/input/config"
)

// readSettings takes the commands that say how lists are built and atoms exchanged.
func (o *outline) readSettings() {
	words := o.at.Words
	switch o.word(0) {
	case "neighbor":
		o.search = setting{o.place(), o.word(2)}
	case "neigh_modify":
		o.every = max(o.interval(cmp.Or(after(words, "every"), fmt.Sprint(o.every)), 1), 1)
		o.delay = o.interval(cmp.Or(after(words, "delay"), fmt.Sprint(o.delay)), 0)
		if check := after(words, "check"); check != "" {
			o.checked = check != "no"
		}
		if after(words, "once") == "yes" {
			o.every, o.checked = config.MaxStep, false
		}
	case "atom_modify":
		o.sortEvery = o.interval(cmp.Or(after(words, "sort"), fmt.Sprint(o.sortEvery)), 0)
		if first := after(words, "first"); first != "" && first != "all" {
			o.set("atom_modify", o.only(sorting, 1, "That group's atoms are put first on the host"))
		}
	case "balance":
		if slices.Contains(words, "weight") {
			o.set("balance", o.only(keeping, 1, "It keeps its weights on the host, and atoms must migrate with those"))
		}
	case "comm_modify":
		if after(words, "mode") == "multi" || after(words, "group") != "" ||
			after(words, "vel") == "yes" && !o.has("sphere") {
			o.set("comm_modify", o.only(keeping, 1, "The GPU cannot choose or fill ghosts that way"))
		}
	case "comm_style":
		o.set("comm_style", nil)
		if o.word(1) == "tiled" {
			o.set("comm_style", o.only(keeping, 1, "Tiles are exchanged on the host"))
		}
	case "run_style":
		o.set("run_style", nil)
		if style, _ := o.lookUp("integrate", o.word(1)); !style.OnGPU {
			loop := o.hostLoop()
			o.set("run_style", func() []actor { return []actor{loop} })
		}
	case "min_style":
		o.minimize = o.word(1)
	case "compute_modify":
		for _, old := range []string{"extra", "dynamic"} {
			if slices.Contains(words[1:], old) {
				o.refuse(o.place(), "this release spells that keyword %s/dof", old)
			}
		}
	}
}

// rebuildInterval guesses how soon a check finds an atom too far.
func (o *outline) rebuildInterval() int64 {
	const typical = 10
	least := max(o.delay, 1)
	if o.checked {
		least = max(least, typical)
	}
	interval := (least + o.every - 1) / o.every * o.every
	if o.checked && o.options.Log == "" && o.options.Job == nil {
		o.Assume(fmt.Sprintf("checked lists are rebuilt every %d steps: --log gives the real rate", interval))
	}
	return interval
}

var (
	messages = []role{relaying, keeping, returning}
	// packageRoles is what each keyword of package kokkos can take to the host.
	packageRoles = map[string][]role{
		"comm":          messages,
		"comm/forward":  {relaying},
		"comm/exchange": {keeping},
		"comm/reverse":  {returning},
		"sort":          {sorting},
	}
)

// communication returns what takes ghosts, migration or sorting through the host.
func (o *outline) communication() (actors []actor) {
	add := func(at Place, name string, roles []role, because string) {
		for _, role := range roles {
			if role != sorting || o.sortEvery > 0 {
				actors = append(actors, actor{
					Place: at, name: name, role: role, interval: o.sortEvery, because: because,
				})
			}
		}
	}
	for _, keyword := range config.Names(o.kokkos) {
		if set := o.kokkos[keyword]; set.value != "device" {
			add(set.Place, "package kokkos", packageRoles[keyword],
				fmt.Sprintf("With %s %s, that is done on the host", keyword, set.value))
		}
	}
	aware, given := o.kokkos["gpu/aware"]
	switch ranks := o.ranks(); {
	case ranks > 1 && given && aware.value != "on":
		add(aware.Place, "package kokkos", messages, "With gpu/aware off, messages are packed on the host")
	case ranks > 1 && !o.gpuAware():
		add(o.place(), "MPI", messages, "Without a GPU-aware MPI, messages are packed on the host")
	}
	return actors
}
