package style

import (
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/style/kokkos"
	"github.com/mdsync/mdsync/md"
)

// habit is what LAMMPS-Kokkos does for a style.
type habit struct {
	onGPU bool
	// A fix on the host makes it copy reads down before each hook, and writes back when the GPU next needs them.
	reads, writes md.Field
	// It does so at these steps too, where the fix itself does nothing.
	idleHook     md.Hook
	idleInterval int64
	// Per-atom state on the host moves every list build's migration there.
	migratesOnHost bool
}

const everyField = atom.Observable &^ md.Energy

// habitOf goes by the table that advise uses.
func habitOf(kind Kind, name string) habit {
	style, _ := kokkos.Lookup(string(kind), name)
	return habitFrom(style)
}

func habitFrom(style kokkos.Style) habit {
	return habit{
		onGPU: style.OnGPU, reads: fieldsOf(style.Reads), writes: fieldsOf(style.Writes),
		migratesOnHost: style.KeepsState && !style.OnGPU,
	}
}

func fieldsOf(arrays kokkos.Mask) (fields md.Field) {
	for mask, field := range map[kokkos.Mask]md.Field{
		kokkos.X: md.X, kokkos.V: md.V, kokkos.F: md.F, kokkos.Tag: md.ID, kokkos.Type: md.Type,
		kokkos.Group: md.Mask, kokkos.Image: md.Image, kokkos.Other: md.Payload,
	} {
		if arrays&mask != 0 {
			fields |= field
		}
	}
	return fields
}

// HostPair returns a service for the first of a potential's parts that LAMMPS has only on the host, if there is one.
// Our forces still come from the device, so all that it does is what full copies for it.
func HostPair(pair *potential.Pair) (service Service, found bool) {
	for _, part := range pair.Parts {
		if h := habitOf("pair", part.Style); !h.onGPU {
			return Service{
				Name: "pair " + part.Style, Fix: onlyCopies{},
				habit: &habit{reads: h.reads, writes: h.writes, idleHook: md.AfterForces, idleInterval: 1},
			}, true
		}
	}
	return Service{}, false
}

type onlyCopies struct{}

func (onlyCopies) Hooks(int64) md.Hook  { return 0 }
func (onlyCopies) Apply(md.Hook, *Step) {}
