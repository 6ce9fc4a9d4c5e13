package compute

import (
	"cmp"
	"math"
	"sync"

	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/style"
)

var _ = style.About{
	Name:      "rdf",
	Arguments: "The bins, pairs of types; `cutoff`",
	Values:    "A table: r, and for each pair g(r) and the neighbours within r",
}.RegisterCompute(func(d *style.Definition) style.Compute {
	const mostBins = 10_000
	c := &rdf{bins: int(d.Int("a number of bins", 1, mostBins))}
	for d.More() && d.Left[0] != "cutoff" {
		c.pairs = append(c.pairs, [2]types{readTypes(d), readTypes(d)})
	}
	if c.pairs == nil {
		c.pairs = [][2]types{{everyType, everyType}}
	}
	d.Options(map[string]func(){"cutoff": func() { c.cutoff = d.NonNegative("a cutoff") }})
	return c
})

// rdf has a row for each bin: its distance, and then for each pair of types g(r) and the neighbours up to there.
type rdf struct {
	bins   int
	pairs  [][2]types // of the central atom, and of those around it
	cutoff float64    // or 0 for the pair style's
}

func (c *rdf) Start(s *style.Resolver) { checkRadius(s, c.cutoff) }

func (c *rdf) Table() (int, style.Series) {
	columns := 1 + 2*len(c.pairs)
	return columns, style.Series{Length: c.bins * columns, Sample: func(s *style.Step) style.Later {
		radius, volume, flat := cmp.Or(c.cutoff, s.Cutoff), s.Space.Volume(s.Box()), s.Space.Flat
		width := radius / float64(c.bins)
		// filled returns the share of the box that lies within so many bins.
		filled := func(bins int) float64 {
			r := float64(bins) * width
			if flat {
				return math.Pi * r * r / volume
			}
			return 4.0 / 3 * math.Pi * r * r * r / volume
		}
		var histograms, counts []style.Later
		for _, pair := range c.pairs {
			k := binDistances{
				uint64(s.Group), [2]int32{pair[0].lo, pair[1].lo}, [2]int32{pair[0].hi, pair[1].hi}, 1 / width, c.bins,
			}
			histograms = append(histograms, s.Total(k.run(s, s.Group, radius, c.bins)))
			counts = append(counts, s.Total(countTypes{k.lo, k.hi}.run(s, s.Group)))
		}
		return sync.OnceValue(func() []float64 {
			table := make([]float64, c.bins*columns)
			for k, later := range histograms {
				central, around, shared := counts[k]()[0], counts[k]()[1], counts[k]()[2]
				pairs, within := float64(central*around)-shared, 0.0
				for bin, found := range later() {
					row := table[bin*columns:]
					row[0] = (float64(bin) + 0.5) * width
					if pairs > 0 {
						within += found
						row[1+2*k], row[2+2*k] = found/pairs/(filled(bin+1)-filled(bin)), within/central
					}
				}
			}
			return table
		})
	}}
}

type binDistances struct {
	group    uint64
	lo, hi   [2]int32
	perWidth float64
	bins     int
}

//mdsync:kernel
func (k binDistances) Atom(own peratom.Type, near peratom.Neighbors, histogram peratom.Histogram) {
	if own < k.lo[0] || own > k.hi[0] {
		return
	}
	for other := range near {
		bin := int(math.Sqrt(other.R2) * k.perWidth)
		if other.Mask&k.group != 0 && other.Type >= k.lo[1] && other.Type <= k.hi[1] && bin < k.bins {
			histogram.Count(bin)
		}
	}
}

// countTypes counts the atoms in each of two ranges, and those in both.
type countTypes struct{ lo, hi [2]int32 }

//mdsync:kernel
func (k countTypes) Atom(own peratom.Type, counts *[3]peratom.Sum) {
	var inside [2]float64
	for side := range 2 {
		if own >= k.lo[side] && own <= k.hi[side] {
			inside[side] = 1
		}
		counts[side].Add(inside[side])
	}
	counts[2].Add(inside[0] * inside[1])
}
