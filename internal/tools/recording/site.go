package recording

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// Hook is a part of a step. Those at which fixes are called have LAMMPS's names, such as post_force.
type Hook string

const (
	Setup       Hook = "setup" // an upload of what was changed before the loop began
	Loop        Hook = "loop"  // the loop itself copies before output, and around a force style on the host
	Output      Hook = "output"
	Forces      Hook = "forces"
	ForwardComm Hook = "forward_comm"
	ReverseComm Hook = "reverse_comm"
	Exchange    Hook = "exchange"
	Sort        Hook = "sort"
	Neighbor    Hook = "neighbor"
	EndOfStep   Hook = "end_of_step"
	Unknown     Hook = "unknown"
)

// Site is the code that caused a copy. For an upload, that is the code that changed the array on the host.
type Site struct {
	Hook Hook
	// Class is that of the fix or force style, such as FixTempCSVR, if it was on the stack.
	// It mostly is not, since LAMMPS copies before it calls a style.
	Class string
	// ForMessages is set inside an exchange of ghosts or atoms, whoever started that.
	ForMessages bool
}

var (
	fixHook = regexp.MustCompile(`initial_integrate|post_integrate|pre_exchange|pre_neighbor|post_neighbor|` +
		`pre_force|pre_reverse|post_force|final_integrate|end_of_step`)
	forceClass = regexp.MustCompile(`^(Pair|Bond|Angle|Dihedral|Improper|PPPM|Ewald|MSM)`)
)

// methodOf turns _ZN9LAMMPS_NS12ModifyKokkos10post_forceEi into ModifyKokkos and post_force.
func methodOf(symbol string) (class, method string) {
	const longest = 2000
	name := demangle.Filter(symbol[:min(len(symbol), longest)],
		demangle.NoParams, demangle.NoTemplateParams, demangle.NoClones, demangle.MaxLength(12))
	class, method, _ = strings.Cut(strings.TrimPrefix(name, "LAMMPS_NS::"), "::")
	return class, method
}

func hookOf(class, method string) Hook {
	starts := func(text string, prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
	}
	switch {
	case starts(class, "Modify") && method == "fused_integrate":
		return "final_integrate"
	case starts(class, "Modify", "Fix") && fixHook.MatchString(method):
		return Hook(fixHook.FindString(method))
	case starts(class, "Comm") && starts(method, "reverse_comm"):
		return ReverseComm
	case starts(class, "Comm") && starts(method, "forward_comm", "copy_swap_info"):
		return ForwardComm
	case starts(class, "Comm", "Domain", "Irregular") || starts(class, "Atom") && starts(method, "map_"):
		return Exchange
	case starts(class, "Atom") && starts(method, "sort", "first_reorder"):
		return Sort
	case starts(class, "Neigh", "NBin", "NPair", "NStencil"):
		return Neighbor
	case starts(class, "Output", "Thermo", "Dump", "WriteRestart"):
		return Output
	case forceClass.MatchString(class) || method == "force_clear":
		return Forces
	}
	return ""
}

// stack is a site as the library writes it.
type stack struct {
	Call    int      `json:"call"` // which of the loop's calls it is in
	Callers []string `json:"callers"`
}

// sitesOf takes the library's table, whose first entry stands for all that is outside the loops.
func sitesOf(stacks []stack) (sites []Site) {
	const mostCallers = 8
	hooks := map[int]Hook{}
	for k, s := range stacks {
		site := siteOf(s.Callers[:min(len(s.Callers), mostCallers)])
		switch {
		case k == 0:
			site.Hook = Setup
		case s.Call < 0: // the library's table was full
			site.Hook = Unknown
		case site.Hook != Loop:
			hooks[s.Call] = site.Hook
		}
		sites = append(sites, site)
	}
	// A function that ends by marking the arrays has left the stack by then, but its other copies name it.
	for k, s := range stacks {
		if hook, known := hooks[s.Call]; known && sites[k].Hook == Loop {
			sites[k].Hook = hook
		}
	}
	return sites
}

// siteOf takes the callers from the innermost. The outermost that it knows gives the hook.
func siteOf(callers []string) Site {
	site := Site{Hook: Loop}
	for _, caller := range callers {
		class, method := methodOf(caller)
		hook := hookOf(class, method)
		if hook != "" {
			site.Hook = hook
		}
		site.ForMessages = site.ForMessages || strings.HasPrefix(class, "Comm")
		if strings.HasPrefix(class, "Fix") || forceClass.MatchString(class) {
			site.Class = class
		}
	}
	return site
}
