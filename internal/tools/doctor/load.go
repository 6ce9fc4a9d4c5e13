package doctor

import (
	"context"
	"fmt"

	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/job"
)

// Load is how an input's atoms are spread. Ranks wait for a full one just as they do for a slow link.
type Load struct {
	Input     string  `json:"input"`
	Atoms     []int   `json:"atoms"`     // of each rank
	Imbalance float64 `json:"imbalance"` // the fullest over the mean
}

// Weigh runs an input for one step, and writes none of its files.
// Every process must call it, and the one with the report gets the result.
func (r *Report) Weigh(
	ctx context.Context, launcher comm.Launcher, program *config.Program, options job.Options,
) error {
	options.MaxSteps = 1
	options.NoOutput = true
	options.Scratch = true
	options.NoExpect = true
	s, err := job.Run(ctx, launcher, program, options)
	if s == nil || err != nil {
		return err
	}
	fullest, factor := s.Imbalance()
	r.Load = &Load{Input: program.Name, Imbalance: factor}
	for _, rank := range s.PerRank {
		r.Load.Atoms = append(r.Load.Atoms, rank.Atoms)
	}
	if factor > summary.Balanced {
		r.Findings = append(r.Findings, Finding{
			"imbalance",
			fmt.Sprintf("rank %d starts with %.2f times the mean number of atoms, "+
				"so the others will wait for its computing, whatever its link", fullest.Rank, factor),
			"mdsync run INPUT --set processors.balance=xyz",
		})
	}
	return nil
}
