package style

import (
	"maps"
	"slices"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/words"
)

// Kind is "fix" or "compute".
type Kind string

const (
	FixKind     Kind = "fix"
	ComputeKind Kind = "compute"
	// ServiceKind is for work that is no style's, and always on the device.
	ServiceKind Kind = "service"
)

// About describes a style. The manual's table is made from it.
type About struct {
	Name              string
	Arguments, Values string // in Markdown
	Minimizes         bool   // the fix also acts during a minimization
}

type registered struct {
	About
	define func(*Definition) any
}

var registry = map[Kind]map[string]registered{FixKind: {}, ComputeKind: {}}

// RegisterFix adds a style, from its file's line var _ = About{…}.RegisterFix(…).
// Its function reads the arguments, and raises a fault for a bad one.
func (about About) RegisterFix(define func(*Definition) Fix) About {
	registry[FixKind][about.Name] = registered{about, func(d *Definition) any { return define(d) }}
	return about
}

// RegisterCompute is the same for a compute.
func (about About) RegisterCompute(define func(*Definition) Compute) About {
	registry[ComputeKind][about.Name] = registered{about, func(d *Definition) any { return define(d) }}
	return about
}

// Styles lists the names that are registered.
func (k Kind) Styles() []string { return slices.Sorted(maps.Keys(registry[k])) }

// About returns a style's description.
func (k Kind) About(name string) About { return registry[k][name].About }

// Check refuses a name that is not registered.
func (k Kind) Check(name string) {
	if known := k.Styles(); !slices.Contains(known, name) {
		fault.Raisef("%.40q is not supported: the nearest style is %s", name, words.Nearest(name, known))
	}
}
