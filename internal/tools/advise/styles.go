package advise

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/input/lammps"
	"github.com/mdsync/mdsync/internal/style/kokkos"
	"github.com/mdsync/mdsync/internal/text/textfile"
)

var (
	forceKinds  = []string{"pair", "bond", "angle", "dihedral", "improper", "kspace"}
	accelerator = regexp.MustCompile(`/(kk|kk/device|kk/host|omp|opt|gpu|intel)$`)
)

// onGPU is what a style of the GPU's reads and writes at least.
// It is also all that is known of one that the table has only on the host.
func onGPU(role role, hooks kokkos.Hook) kokkos.Style {
	style := kokkos.Style{OnGPU: true, Hooks: hooks, Reads: kokkos.X | kokkos.F | kokkos.Type, Writes: kokkos.F}
	if role == fixing {
		style.Reads, style.Writes = kokkos.Group, 0
		for hook, masks := range map[kokkos.Hook][2]kokkos.Mask{
			kokkos.InitialIntegrate: {kokkos.X | kokkos.V | kokkos.F | kokkos.Type, kokkos.X | kokkos.V},
			kokkos.PostForce:        {kokkos.F, kokkos.F},
			kokkos.EndOfStep:        {kokkos.V | kokkos.Type, kokkos.V},
		} {
			if hooks&hook != 0 {
				style.Reads, style.Writes = style.Reads|masks[0], style.Writes|masks[1]
			}
		}
	}
	return style
}

const unknownStyle = "It is taken to have no GPU (/kk) form"

// lookUp returns a style as this script and this build have it, and why it is on the host if it could be on the GPU.
func (o *outline) lookUp(kind, written string) (style kokkos.Style, because string) {
	suffix := accelerator.FindString(written)
	name := strings.TrimSuffix(written, suffix)
	style, known := o.release.Lookup(kind, name)
	available := style.OnGPU
	if o.build != nil && o.build[kind] != nil {
		available = o.build[kind][name+"/kk"]
	}
	switch {
	case known || available:
	case kind == "compute" || kind == "integrate" || name == lammps.Unknown:
		o.gap("%v: the style %.40q is not in the build that was measured", o.place(), name)
	default:
		o.Assume(fmt.Sprintf(
			"%s %.40s, which is not in the build that was measured, is on the host and acts at every step", kind, name,
		))
		if o.build == nil {
			because = unknownStyle
		}
	}
	switch asked := strings.HasPrefix(suffix, "/kk") || suffix == "" && o.suffix; {
	case available && asked && suffix != "/kk/host":
		if !style.OnGPU {
			style = kokkos.Style{Hooks: style.Hooks, HasInterval: style.HasInterval}
		}
		style.OnGPU = true
		return style, ""
	case available && suffix == "":
		because = "The suffix kk is off here"
	case available:
		because = fmt.Sprintf("Its suffix %s keeps it on the host", suffix)
	}
	o.hostStyles[kind+" "+name] = !available
	if style.OnGPU && suffix != "/kk/host" {
		style.Reads, style.Writes = kokkos.All, kokkos.All
	}
	style.OnGPU = false
	return style, because
}

func (o *outline) actorOf(kind, written string, role role) actor {
	a := actor{
		Place: o.place(), name: strings.TrimSpace(o.word(0) + " " + written), words: o.at.Words, role: role,
		interval: 1,
	}
	a.Style, a.because = o.lookUp(kind, written)
	if a.OnGPU {
		a.moveToGPU(a.Style)
	}
	if a.OnGPU && o.pairOnly() && kind != "pair" && !accelerator.MatchString(written) {
		a.OnGPU, a.KeepsState = false, false
		a.Place, a.name, a.because = o.kokkos["pair/only"].Place, "package kokkos", pairOnly
	}
	return a
}

func (a *actor) moveToGPU(style kokkos.Style) {
	least := onGPU(a.role, style.Hooks)
	a.Style, a.trips, a.forcesBuilds = style, nil, false
	a.Reads, a.Writes = a.Reads|least.Reads, a.Writes|least.Writes
	if a.role != fixing {
		a.Writes &= forces | kokkos.Torque
	}
}

// byProducts returns what a host style causes apart from its calls.
func byProducts(a actor) (actors []actor) {
	if !a.OnGPU && a.KeepsState {
		actors = append(actors, a.as(keeping, keepsState))
	}
	if !a.OnGPU && a.WantsList {
		actors = append(actors, a.as(listing, "It asks for a neighbour list on the host"))
	}
	return actors
}

const keepsState = "It keeps per-atom state on the host, and atoms must migrate with that"

// as returns another part that the same line has on the host.
func (a actor) as(role role, because string) actor {
	return actor{Place: a.Place, name: a.name, words: a.words, role: role, interval: a.interval, because: because}
}

// visit returns a call on the host that takes every array there, and spoils some.
func (a actor) visit(hooks kokkos.Hook, spoils kokkos.Mask, because string) actor {
	a = a.as(fixing, because)
	a.Hooks, a.Reads, a.Writes = hooks, all, spoils
	return a
}

func (o *outline) forceStyle(kind string) {
	written := o.word(1)
	o.set(kind+" style", nil)
	if written == "none" || written == "" {
		delete(o.forces, kind)
		o.state(kind + " style")
		return
	}
	a := o.actorOf(kind, written, map[bool]role{true: pairing, false: forcing}[kind == "pair"])
	forms := []string{form(o.at.Words, 1, a.OnGPU)}
	if strings.HasPrefix(written, "hybrid") {
		forms[0] = form(o.at.Words[:2], 1, a.OnGPU)
	}
	for k := 2; strings.HasPrefix(written, "hybrid") && k < len(o.at.Words); k++ {
		_, isStyle := o.release.Lookup(kind, accelerator.ReplaceAllString(o.word(k), ""))
		if !isStyle && !strings.Contains(o.word(k), "/") {
			continue
		}
		part := o.actorOf(kind, o.word(k), a.role)
		forms = append(forms, form([]string{o.word(0), o.word(k)}, 1, part.OnGPU))
		if a.OnGPU && !part.OnGPU {
			a.because = fmt.Sprintf("Its part %s has no /kk form", o.word(k))
		}
		a.OnGPU, a.Reads, a.Writes = a.OnGPU && part.OnGPU, a.Reads|part.Reads, a.Writes|part.Writes
		a.KeepsState = a.KeepsState || part.KeepsState && !part.OnGPU
	}
	o.forces[kind] = a
	o.state(kind+" style", forms...)
	o.set(kind+" style", func() []actor { return append(byProducts(a), forceQuirks(a)...) })
}

func (o *outline) fix() {
	a, id := o.actorOf("fix", o.word(3), fixing), o.word(1)
	if a.HasInterval && a.Hooks&kokkos.EndOfStep != 0 {
		a.interval = o.interval(o.word(4), 1)
		if a.interval == 0 {
			a.interval, a.Hooks = 1, a.Hooks&^kokkos.EndOfStep
		}
	}
	if place := buildIntervals[a.style()]; place > 0 && !a.OnGPU {
		a.interval = o.interval(o.word(place), 1)
		a.forcesBuilds, a.interval = a.interval > 0, max(a.interval, 1)
	}
	if a.style() == "momentum" && a.OnGPU && !slices.Contains(a.words, "angular") {
		a.Reads &^= positions
	}
	o.state("fix "+id, form(a.words, 3, a.OnGPU))
	delete(o.thermometers, id)
	suffix := o.suffix && !o.pairOnly()
	o.set("fix "+id, func() []actor {
		if a.OnGPU {
			return append(o.hostVisits(a, o.thermometers[id]), a)
		}
		a := a
		if a.because != pairOnly {
			a.trips = o.deviceVisits(a, o.thermometers[id], suffix)
		} else if a.Thermometer { // which stays on the GPU
			a.trips = []trip{{lastHook(a.Hooks), 0, kokkos.V, 1}}
		}
		return slices.Concat([]actor{a}, byProducts(a), stateByArguments(a))
	})
}

// style returns a fix's or compute's, without its suffix.
func (a *actor) style() string { return accelerator.ReplaceAllString(wordOf(a.words, 3), "") }

// compute copies nothing when it is called: whoever asks for it has taken the arrays down already.
func (o *outline) compute() {
	a := o.actorOf("compute", o.word(3), fixing)
	o.computes[o.word(1)] = a
	o.state("compute "+o.word(1), form(a.words, 3, a.OnGPU))
	o.set("compute "+o.word(1), nil)
	if actors := append(byProducts(a), stateByArguments(a)...); actors != nil {
		o.set("compute "+o.word(1), func() []actor { return actors })
	}
}

func (o *outline) group() {
	name := "group " + o.word(1)
	switch o.word(2) {
	case "static", "delete":
		o.set(name, nil)
	case "dynamic":
		a := actor{
			Place: o.place(), name: "group dynamic", words: o.at.Words, interval: 1,
			because: "A dynamic group is a fix on the host, which is called whatever its interval",
		}
		a.Style, _ = kokkos.Lookup("fix", "")
		o.set(name, func() []actor { return []actor{a} })
	}
}

// build is the styles of the user's own LAMMPS, by kind.
type build map[string]map[string]bool

var styleHeading = regexp.MustCompile(`^\* (\w+) styles`)

// readBuild reads what lmp -h prints.
func readBuild(text io.Reader, name string) (build, error) {
	styles, kind, lines := build{}, "", textfile.NewLines(text, name)
	for line, more := lines.Next(); more; line, more = lines.Next() {
		if heading := styleHeading.FindStringSubmatch(strings.TrimSpace(line)); heading != nil {
			kind = strings.ToLower(heading[1])
			styles[kind] = map[string]bool{}
		} else if kind != "" {
			for _, style := range strings.Fields(line) {
				styles[kind][style] = true
			}
		}
	}
	if err := lines.Err(); err != nil || styles["fix"] != nil {
		return styles, err
	}
	return nil, fmt.Errorf("%s has no list of fix styles: give it all that lmp -h prints", name)
}
