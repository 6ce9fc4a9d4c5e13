package sim

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/placement"
	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/engine/transfer"
	"github.com/mdsync/mdsync/internal/engine/virtual"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
)

// The limits of a rehearsal.
const (
	MaxPredictedRanks = 16_384
	MaxPredictedAtoms = 1_000_000_000_000
	maxRankAtoms      = 1 << 32
	// mostPlayed is the ranks up to which each is played. Past it, one of each kind is.
	mostPlayed = 16
	// rankSteps and atomSteps bound what is played, for the time that it takes and so that no count overflows.
	rankSteps, atomSteps = 40_000, 1e14
)

// Scenario is a program on a virtual machine. The system stays dry, and the loop runs all the same.
type Scenario struct {
	Program  *config.Program
	Options  Options
	Machine  virtual.Machine
	Ranks    int
	Atoms    int64   // if not the input's
	Pair     string  // whose cost to take, if not the input's own potential's
	Scale    float64 // of the force pass's time
	Rebuilds int64   // the steps after which a check finds an atom too far
	// AsLAMMPS refuses a pair style that LAMMPS has only on the host, whose time there a stand-in can give.
	AsLAMMPS bool

	// What a remedy changes.
	Bound bool     // no rank has a slow link
	Rarer int64    // divides the rate of output
	Cured []string // styles that move to the GPU

	found findings
	facts []placement.Facts
	share float64 // of each long run's steps
}

// Prepare checks the program, once for all variants of a rehearsal.
func (r *Scenario) Prepare(ctx context.Context) error {
	r.Options.Device, r.Options.Precision = "cpu", r.Machine.Device.Precision // so that no real GPU is looked for
	if err := r.Options.Resolve(); err != nil {
		return err
	}
	r.Options.Device, r.Options.NoFiles, r.Options.NoExpect = r.Machine.Device.Kind, true, true
	r.facts = make([]placement.Facts, r.Ranks)
	for rank := range r.facts {
		r.facts[rank] = placement.Facts{Host: fmt.Sprint("node", r.Machine.Node(rank)), Threads: 1, GPUNode: -1}
	}
	allAlike := virtual.NewCluster(&r.Machine, r.Ranks, func(int) bool { return true })
	err := allAlike.Run(func(rank *virtual.Rank) (err error) {
		r.found, err = check(ctx, r.site(rank), r.Program, r.Options)
		return err
	})
	if r.found.totalSteps == 0 && err == nil {
		return fault.Inputf("%s runs no step, so there is nothing to predict", r.Program.Name)
	}
	played := min(rankSteps/float64(len(r.cluster().Simulated)), atomSteps/float64(r.found.mostAtoms))
	r.share = min(played/float64(r.found.totalSteps), 1)
	return err
}

// Outline returns what Prepare has found: the largest system, the share of the
// steps that is played, and whether lists are checked.
func (r *Scenario) Outline() (atoms int64, share float64, checked bool) {
	return r.found.mostAtoms, r.share, r.found.checksLists
}

// HasSlowRanks reports whether Bound would change anything.
func (r *Scenario) HasSlowRanks() bool {
	bound := *r
	bound.Bound = true
	for rank := range r.Ranks {
		if r.link(r.found.link, rank) != bound.link(r.found.link, rank) {
			return true
		}
	}
	return false
}

// link is the input's link model where it has one, and else a slow host's.
func (r *Scenario) link(settings config.Link, rank int) transfer.Link {
	if r.Bound {
		settings.Slow = nil
	}
	link := settings.Of(r.Options.Device, rank, r.Ranks)
	if link.Bandwidth == 0 && r.Machine.IsSlow(rank) && !r.Bound {
		return transfer.Link{Bandwidth: 1e9 * r.Machine.Slow.Bandwidth, Scale: 1, SparesHalos: true}
	}
	return link
}

func (r *Scenario) cluster() *virtual.Cluster {
	type kind struct {
		own     int
		link    transfer.Link
		oneMore bool
	}
	return virtual.NewCluster(&r.Machine, r.Ranks, func(rank int) kind {
		if r.Ranks <= mostPlayed || rank == 0 { // which also gathers and writes
			return kind{own: rank + 1}
		}
		return kind{link: r.link(r.found.link, rank), oneMore: int64(rank) < r.found.mostAtoms%int64(r.Ranks)}
	})
}

func (r *Scenario) site(rank *virtual.Rank) *Site {
	return &Site{
		World: comm.NewWorld(rank), Device: rank.NewDevice(), Ranks: r.facts, memory: math.MaxInt64, rehearsal: r,
		played: rank,
	}
}

// Run returns a summary with no thermo. Only the ranks that were played have spans and transfers.
func (r *Scenario) Run(ctx context.Context) (*summary.Summary, error) {
	cluster := r.cluster()
	machines := make([]*machine, len(cluster.Simulated))
	err := cluster.Run(func(rank *virtual.Rank) error {
		site, options := r.site(rank), r.Options
		if r.found.scalesLink {
			options.AtomStepSeconds = measureStep(ctx, site, r.Program, options, r.found)
		}
		machines[rank.Index] = newMachine(ctx, site, r.Program, options, r.found, nil)
		return machines[rank.Index].play()
	})
	if err = cmp.Or(err, context.Cause(ctx)); err != nil {
		return nil, err
	}
	var played, shares []share
	for _, m := range machines {
		played = append(played, m.share())
	}
	for _, rank := range cluster.SimulatedAs {
		shares = append(shares, played[rank.Index])
		played[rank.Index].Spans, played[rank.Index].Transfers = nil, nil
	}
	s := machines[0].combine(shares)
	s.Clock = summary.Virtual
	s.Machine = r.Machine.Name
	s.Modelled = true
	s.Unmet = nil
	return s, nil
}

// HostStyles lists the styles that LAMMPS has only on the host: first those among some names, in their order.
func (r *Scenario) HostStyles(first []string) []string {
	rank := func(name string) uint { return uint(slices.Index(first, name)) }
	return slices.SortedStableFunc(slices.Values(config.Names(r.found.hostStyles)), func(a, b string) int {
		return cmp.Compare(rank(a), rank(b))
	})
}
