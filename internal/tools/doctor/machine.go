package doctor

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"math/bits"
	"runtime"
	"slices"
	"strings"
	"text/template"

	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/inputs"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/hardware"
	"github.com/mdsync/mdsync/internal/engine/placement"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/job"
	"github.com/mdsync/mdsync/md"
)

//go:embed machine.tmpl
var machineText string

// probe is a short real run, and the one cost that is fitted to it.
type probe struct {
	input string
	cells int // along each edge of a rank's box, on the CPU device
	set   string
	cost  func(*hardware.Machine) *float64
	speed bool // the cost is its inverse
}

// blocking is the strategy reduce, under which no cost hides behind another.
var blocking = gpu.Strategies()[2]

var probes = []probe{
	{"lj", 14, "", func(m *hardware.Machine) *float64 { return &m.Pair.LJ.AtomNS }, false},
	{"lj", 6, "", func(m *hardware.Machine) *float64 { return &m.Pair.LJ.FixedUS }, false},
	{"lj", 14, "neighbor.every=2", func(m *hardware.Machine) *float64 { return &m.Device.ListNS }, false},
	{
		"lj", 14, "fix=[" + strings.Repeat(`{style="viscous",args="0.1"},`, 8) + "]",
		func(m *hardware.Machine) *float64 { return &m.Device.Bandwidth }, true,
	},
	{"lj", 14, "thermo.every=1", func(m *hardware.Machine) *float64 { return &m.Device.Tally }, false},
	{"lj", 10, `dump=[{file="atoms%",every=4}]`, func(m *hardware.Machine) *float64 { return &m.Host.FormatNS }, false},
	{"eam", 10, "", func(m *hardware.Machine) *float64 { return &m.Pair.EAM.AtomNS }, false},
}

func (p probe) program(ranks int, device string) *config.Program {
	const largerOnGPU = 3
	if device != "cpu" {
		p.cells *= largerOnGPU
	}
	text, _ := inputs.Text(p.input)
	return fault.Must(config.FromTOML(text, p.input, append([]string{
		fmt.Sprintf("lattice.cells=[%d,%d,%[2]d]", ranks*p.cells, p.cells), "neighbor={skin=0.3,every=20,check=false}",
		"run.steps=50", "run.warmup=10", `thermo={every=0}`, "expect={}",
	}, strings.Fields(p.set)...)))
}

// Machine times short runs on the launcher's ranks, and returns a machine file that predicts them.
// Only the process with rank 0 gets one.
func (r *Report) Machine(ctx context.Context, launcher comm.Launcher, options job.Options) (text []byte, err error) {
	defer fault.Catch(&err)
	const rounds = 4
	fault.Raise(options.Resolve())
	// A core stands for a GPU, and two of them show how they slow each other.
	if options.Device == "cpu" && comm.InProcess(launcher) && launcher.Size() == 1 && options.Threads == 0 {
		launcher = comm.Goroutines(min(runtime.GOMAXPROCS(0), 2))
	}
	options = job.Options{
		Device: options.Device, SIMD: options.SIMD, Threads: cmp.Or(options.Threads, 1), Placement: options.Placement,
		BindRanks: options.BindRanks, Scratch: true, Strategy: blocking,
	}
	network := measureNetwork(launcher, options)
	seconds := timeProbes(ctx, launcher, options)
	if r == nil {
		return nil, nil
	}

	m := r.draft(launcher.Size(), network)
	for range rounds { // each cost shows a little in the other probes
		for k, p := range probes {
			p.fit(ctx, m, launcher.Size(), seconds[k])
		}
	}
	base := config.LoadMachine(config.DefaultMachine)
	slower := m.Pair.LJ.AtomNS / base.Pair.LJ.AtomNS
	m.Pair.SNAP.AtomNS, m.Pair.ReaxFF.AtomNS =
		min(slower*base.Pair.SNAP.AtomNS, 1e6), min(slower*base.Pair.ReaxFF.AtomNS, 1e6)
	var file bytes.Buffer
	figure := template.FuncMap{"f": func(value float64) string { return fmt.Sprintf("%.4g", value) }}
	err = template.Must(template.New("").Funcs(figure).Parse(machineText)).Execute(&file, map[string]any{
		"M": m, "Report": r, "Network": network, "Ranks": launcher.Size(),
	})
	return file.Bytes(), err
}

// timeProbes returns each one's seconds a step.
// A shared machine's speed drifts, so each is timed against the first, just before it.
func timeProbes(ctx context.Context, launcher comm.Launcher, options job.Options) (seconds []float64) {
	const repeats = 7
	time := func(p probe) float64 {
		if s := fault.Must(job.Run(ctx, launcher, p.program(launcher.Size(), options.Device), options)); s != nil {
			return s.Seconds.Wall / float64(s.TimedSteps)
		}
		return 1 // on a process that writes nothing
	}
	var plain []float64
	ratios := make([][]float64, len(probes)-1)
	for range repeats {
		for k, p := range probes[1:] {
			plain = append(plain, time(probes[0]))
			ratios[k] = append(ratios[k], time(p)/plain[len(plain)-1])
		}
	}
	seconds = []float64{middle(plain)}
	for _, ratio := range ratios {
		seconds = append(seconds, seconds[0]*middle(ratio))
	}
	return seconds
}

// draft has what is measured directly, and first guesses at the rest.
func (r *Report) draft(ranks int, network network) *hardware.Machine {
	m, link := config.LoadMachine(config.DefaultMachine), r.typical()
	hosts := placement.ByHost(r.placements())
	m.GPUsPerNode, m.Device.Kind, m.Device.Precision = max(ranks/len(hosts), 1), r.Device, "mixed"
	if r.Device == "cpu" {
		m.Device.LaunchUS, m.Pair.EAM.FixedUS = 0, 0
	}
	m.Link = hardware.Link{
		LatencyUS: link.Pinned.LatencyUS, FullMemory: "pinned",
		Pinned:   hardware.Speeds{Down: link.Pinned.GBPerS, Up: link.Pinned.GBPerS},
		Pageable: hardware.Speeds{Down: link.Pageable.GBPerS, Up: link.Pageable.GBPerS},
	}
	velocities := slices.Repeat([]md.Vec{{1, 1, 1}}, 1<<15)
	m.Host.Bandwidth = float64(len(atom.Bytes(velocities))) /
		median(21, func() { atom.KineticTensor(velocities, nil, []float64{0, 1}) }) / 1e9
	if slow := r.slowRanks(); len(slow) > 0 {
		m.Slow = hardware.Slow{OneIn: len(r.Ranks) / len(slow), Bandwidth: slow[0].Link.Pinned.GBPerS}
	}
	m.Network.GPUAware = r.Comm.GPUAware && r.Device == "cuda"
	if ranks > 1 {
		m.Network.HaloUS = network.HaloUS
		m.Network.MessageUS = 0
		m.Network.AllreduceUS = network.allreduceUS / float64(bits.Len(uint(ranks-1)))
		m.Network.Bandwidth = cmp.Or(network.Between, m.Network.Bandwidth)
		m.Network.NodeBandwidth = cmp.Or(network.Within, m.Network.NodeBandwidth)
	}
	return m
}

func (p probe) fit(ctx context.Context, m *hardware.Machine, ranks int, seconds float64) {
	const least = 1e-3
	scenario := job.Scenario{
		Program: p.program(ranks, m.Device.Kind), Options: job.Options{Strategy: blocking}, Machine: *m, Ranks: ranks,
		Scale: 1,
	}
	scenario.Prepare(ctx)
	figure, guess := p.cost(&scenario.Machine), max(*p.cost(m), least)
	set := func(cost float64) { *figure = max(cost, least) }
	if p.speed {
		guess, set = 1/guess, func(cost float64) { *figure = min(max(1/cost, least), 1e5) }
	}
	scenario.Fit(ctx, seconds, set, guess)
	*p.cost(m) = *figure
}
