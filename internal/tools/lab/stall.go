package lab

import (
	"context"
	"fmt"
	"math"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/tools/page"
	"github.com/mdsync/mdsync/internal/tools/predict"
	"github.com/mdsync/mdsync/internal/tools/report"
)

// The usual settings are those of the bundled input grace, and a test holds them to it.
const (
	reportedInput = "grace"
	mostZoom      = 6
	leastZoom     = -4
	mostShift     = 50
)

var stallView = view{
	Name: "stall", Title: "Make the stall",
	Introduction: []string{
		"A user ran LAMMPS on eight GPUs, and saw much of the time go to Allreduce. In fact one host in four " +
			"was slow at copying its atoms from the GPU, and the others were waiting for it. Change the case, and " +
			"see when that matters and which strategy cures it.",
	},
	Terms: [][2]string{
		{"Rank", "one of the processes that share the atoms. Here each has a host and a GPU of its own."},
		{"Host", "the ordinary processor and its memory. Only it can print."},
		{"Thermo", "the line with the temperature, the energy and the pressure that is printed every few steps."},
		{"Allreduce", "the MPI call that adds up a number over all ranks. It ends only when the last rank has joined."},
		{"Strategy", "the rule for what is copied. LAMMPS's is full. Selective, reduce and async each add an idea."},
		{"Matom-steps/s", "millions of atoms moved by one time step, each second."},
	},
	controls: []control{
		counts("atoms", "Atoms", 22_032, 4000, 22_032, 100_000, 1_000_000, 10_000_000, 100_000_000),
		counts("ranks", "Ranks", 8, 1, 2, 4, 8, 16, 64, 256),
		counts("thermo", "Steps between thermo lines", 10, 1, 2, 5, 10, 20, 50, 100),
		oneOf("machine", "Machine", machines()...).startingAt("gh200"),
		{
			Kind: menu, Name: "slow", Label: "A slow host copies at", usual: "0.27",
			check: emptyOr(between(0.01, 1000)),
			Choices: []choice{
				{"", "no host is slow"}, {"0.1", "0.1 GB/s"}, {"0.27", "0.27 GB/s"},
				{"1", "1 GB/s"}, {"2.5", "2.5 GB/s"},
			},
		},
		{Kind: hidden, Name: "zoom", Label: "Zoom", usual: "0", check: whole(leastZoom, mostZoom)},
		{Kind: hidden, Name: "shift", Label: "Shift", usual: "0", check: between(-mostShift, mostShift)},
	},
	show: showStall,
}

func machines() (choices []choice) {
	for _, name := range config.MachineNames() {
		choices = append(choices, choice{name, name})
	}
	return choices
}

func stallRequest(s settings) predict.Request {
	const slowOneIn = 4
	ranks, slow := s.count("ranks"), "{one_in=0}"
	if s["slow"] != "" {
		slow = fmt.Sprintf("{one_in=%d,gb_per_s=%g}", min(ranks, slowOneIn), s.number("slow"))
	}
	q := predict.Request{
		Input: reportedInput, Machine: s["machine"], Ranks: int(ranks), Atoms: s.count("atoms"),
		Set: []string{fmt.Sprint("thermo.every=", s.count("thermo")), "machine.slow=" + slow},
	}
	q.Options.Detail = true
	return q
}

func showStall(ctx context.Context, s settings) result {
	runs := fault.Must(stallRequest(s).Run(ctx))
	window := report.Window{Zoom: int(s.count("zoom")), Shift: s.number("shift")}
	var above, below page.Body
	above.Verdict(report.Headline(runs))
	above.Muted("These times are predicted, and none was measured. The report gave neither its input nor its size: " +
		"22,032 atoms and 0.27 GB/s were fitted to its speeds, of 76 Matom-steps/s when cured and 42 when not.")
	below.Figures(report.Timeline(runs, window), report.SpeedBars(runs))
	report.AddRemedies(&below, runs[0])
	return result{above.HTML(), below.HTML(), windowButtons(window)}
}

func windowButtons(w report.Window) []button {
	zoom := func(by int) settings {
		if w.Zoom+by < leastZoom || w.Zoom+by > mostZoom {
			return nil
		}
		return settings{"zoom": fmt.Sprint(w.Zoom + by)}
	}
	shift := func(windows float64) settings {
		to := w.Shift + math.Ldexp(windows, -w.Zoom)
		if math.Abs(to) > mostShift {
			return nil
		}
		return settings{"shift": fmt.Sprint(to)}
	}
	return []button{
		{"earlier", "← Earlier", "ArrowLeft", shift(-0.25)}, {"later", "Later →", "ArrowRight", shift(0.25)},
		{"in", "Zoom in +", "+", zoom(1)}, {"out", "Zoom out −", "-", zoom(-1)},
		{"whole", "One output", "0", settings{"zoom": "0", "shift": "0"}},
	}
}
