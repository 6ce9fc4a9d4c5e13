package job

import (
	"fmt"
	"math"

	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/input/config"
)

// rows holds thermo to the input's expectations as it comes, so that none of it need be kept.
type rows struct {
	thermo      []map[string]float64
	first, last map[string]float64
	expect      config.Expect
	drifted     string
}

func (r *runner) recordRow(row map[string]float64) {
	if !r.options.DropRows {
		r.thermo = append(r.thermo, row)
	}
	r.last = row
	if r.first == nil {
		r.first = row
	}
	drift, limit := math.Abs(row["etotal"]-r.first["etotal"]), r.expect.EnergyDrift
	if limit != nil && r.drifted == "" && !(drift <= *limit) {
		r.drifted = fmt.Sprintf("expect.energy_drift: etotal had drifted by %.4g at step %.0f, over the limit of %g",
			drift, row["step"], *limit)
	}
}

func (r *rows) unmet(s *summary.Summary) (unmet []string) {
	expect, outputBytes := r.expect, s.TotalOutputBytes()
	for _, keyword := range config.Names(expect.Final) {
		got, want := r.last[keyword], expect.Final[keyword]
		if !(math.Abs(got-want) <= expect.Tolerance*max(1, math.Abs(want))) {
			unmet = append(unmet, fmt.Sprintf("expect.final.%s: the run ended with %.10g, not %.10g (tolerance %g)",
				keyword, got, want, expect.Tolerance))
		}
	}
	if r.drifted != "" {
		unmet = append(unmet, r.drifted)
	}
	if budget := expect.OutputBytes; budget != nil && outputBytes > *budget {
		unmet = append(unmet, fmt.Sprintf("expect.output_bytes: output copied %d bytes, over the budget of %d",
			outputBytes, *budget))
	}
	budgets := expect.Budgets()
	for name, count := range s.Traffic.All {
		if budget := budgets[name]; budget != nil && count > *budget {
			unmet = append(unmet, fmt.Sprintf("expect.%s: the run had %d, over the budget of %d", name, count, *budget))
		}
	}
	return unmet
}
