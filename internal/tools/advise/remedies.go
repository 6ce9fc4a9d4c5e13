package advise

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/style/imitate"
	"github.com/mdsync/mdsync/internal/style/kokkos"
)

// This file has the remedies in words. Those that are safe enough for a line to paste are in rules.go.

const otherWall = "The one flat wall on the GPU is wall/lj93. It is another potential, " +
	"so it changes the pressure and the layering unless its ε and σ are fitted again."

// relatives says what a style of the GPU's can do of a host style's job, and what that changes.
var relatives = map[string]string{
	"fix temp/csvr": "Fix nvt has a /kk form, and in equilibrium it samples the same ensemble. It also integrates, " +
		"so it takes the place of both this fix and nve.",
	"fix temp/csld": "Fix langevin has a /kk form, and is the same friction and noise, added to the forces. " +
		"For N atoms its temperature is higher by about one part in N.",
	"fix press/berendsen": "The barostats on the GPU are nph and npt, which also integrate. They let the volume " +
		"fluctuate, where this one damps it, so its spread will differ.",
	"fix press/langevin": "The barostats on the GPU are nph and npt, which also integrate. " +
		"Their piston is damped by a chain, and not by noise.",
	"fix addforce": "Fix gravity has a /kk form. It gives an acceleration, " +
		"so it can stand for a constant force only on atoms of one mass.",
	"fix lineforce": "Fix setforce has a /kk form, and can stand for this only if the line is along an axis.",
	"fix planeforce": "Fix setforce has a /kk form, and can stand for this only if the plane's normal is along an " +
		"axis.",
	"fix nve/noforce": "The group keeps its velocity on the GPU if it has both nve and a setforce of 0 0 0 that " +
		"comes " +
		"after every other fix that adds a force. Its forces then read 0.",
	"fix wall/lj126": otherWall, "fix wall/lj1043": otherWall, "fix wall/harmonic": otherWall,
	"fix wall/morse": otherWall,
	"fix rigid/small": "Fix shake has a /kk form. It holds bonds and one angle, " +
		"which makes water rigid but no larger molecule.",
	"kspace ewald":        onMesh,
	"kspace pppm/stagger": onMesh,
	"kspace pppm/cg":      "Plain pppm has a /kk form. It does the same sums, and spends time on uncharged atoms too.",
	"kspace msm":          onMesh + " It needs a periodic box or a slab, and a pair style with coul/long.",
}

const onMesh = "Plain pppm has a /kk form. It aims at the same accuracy, with other errors."

// instead says what can be done about a line.
func (s *survey) instead(a *actor) string {
	kind, written, _ := strings.Cut(strings.Replace(a.name, "_style", "", 1), " ")
	style := accelerator.ReplaceAllString(written, "")
	if known, _ := s.release.Lookup(kind, style); known.OnGPU && strings.Contains(a.because, "suffix") {
		return fmt.Sprintf("The style %s/kk is the same physics on the GPU.", style)
	}
	return cmp.Or(relatives[kind+" "+style], rarer(a, style), s.lastResort(a, kind, style)) + s.newer(kind, style)
}

// newer says so if a later LAMMPS has a host style on the GPU.
func (s *survey) newer(kind, style string) string {
	if !s.hostStyles[kind+" "+style] {
		return ""
	}
	if newest, _ := kokkos.Lookup(kind, style); newest.OnGPU && s.release != kokkos.Newest() {
		return fmt.Sprintf(" LAMMPS %v has this style on the GPU.", kokkos.Newest())
	}
	if slices.Contains(kokkos.PortedLater(), kind+" "+style) {
		return fmt.Sprintf(" A LAMMPS newer than %v may have this style on the GPU: the newest source has a /kk "+
			"form of it, which we have not measured.", kokkos.Newest())
	}
	return ""
}

// rarer is for a line whose cost falls with its interval.
func rarer(a *actor, style string) string {
	periodic := a.role == fixing && (a.Hooks == kokkos.EndOfStep && a.HasInterval && !a.KeepsState || a.forcesBuilds)
	switch {
	case !periodic && a.role != writing:
		return ""
	case strings.HasPrefix(style, "ave/correlate"):
		return "Its cost falls with its interval, but that is the correlation's step in time. " +
			"A longer one must still resolve the decay, and every integral over it must be scaled to match."
	case strings.HasPrefix(style, "ave/"):
		return "LAMMPS copies at every multiple of its first interval, even where it takes no sample, " +
			"so the cost falls as that grows."
	case style == "print":
		return "Print less often, or put the values in thermo_style, which uploads nothing."
	case a.role == fixing:
		return "Its cost falls as its interval grows, but that changes what it does."
	}
	return "Its cost falls as its interval grows."
}

func (s *survey) lastResort(a *actor, kind, style string) string {
	switch {
	case a.name == imitate.UnawareMPI:
		return "Use a GPU-aware MPI. If yours is one, say --gpu-aware on."
	case strings.Contains(a.because, "gpu/aware"):
		return "Leave gpu/aware on if your MPI is GPU-aware. If it is not, the job then crashes."
	case a.because == pairOnly:
		return "Leave pair/only off, unless several ranks share each GPU to give the other styles more cores."
	case kind == "package":
		return "Leave that keyword at its default, which is device. On several ranks, comm device needs a " +
			"GPU-aware MPI."
	case kind == "group":
		return "Make the group static, and define it again between shorter runs."
	case kind == "fix_modify":
		return "A plain compute temp is on the GPU, but it leaves any flow in the temperature. " +
			"That is right only for a group that is at rest."
	case a.role == starting:
		return "Make the runs longer. With pre no, LAMMPS skips most of the set-up, " +
			"which is safe only if nothing changes between them."
	case kind == "run":
		return "Use run_style verlet with the innermost timestep. Fix shake, which has a /kk form, allows a longer one."
	case style == "ave/atom" || style == "store/state":
		return "Dump the values now and then, and work on them afterwards. " +
			"A longer interval helps less, since its state also costs at every list build."
	case kind == "compute":
		return "Dump unwrapped positions or velocities now and then, " +
			"and compute it afterwards. A thicker skin also makes list builds rarer."
	case strings.Contains(a.because, "variable"):
		return "Give it constants, and change them between shorter runs."
	case a.role == keeping:
		return "Do without it if you can. A thicker skin makes list builds rarer."
	case a.because == unknownStyle:
		return "Give --styles the output of your lmp -h, to see whether your build has it on the GPU."
	case a.role == pairing:
		return "This release has no GPU form of it, so the forces are computed on the host too. " +
			"If it is a plain function of the distance, pair_write can tabulate it for the style table, which has one."
	case a.role == forcing:
		return fmt.Sprintf("The %s styles with a /kk form are %s.", kind, strings.Join(s.release.OnGPU(kind), ", "))
	}
	return "No style with a /kk form does this job. Keep it to the runs that need it."
}
