package style

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/formula"
	"github.com/mdsync/mdsync/internal/text/words"
)

// resolve finds the style behind a reference. The index is empty if it has none.
func (s *Set) resolve(name string) (e *entry, index string) {
	parts := formula.StyleValue.FindStringSubmatch(name)
	if parts == nil {
		fault.Raisef("%.40q is not supported here", name)
	}
	return s.need(map[string]Kind{"c": ComputeKind, "f": FixKind}[parts[1]], parts[2]), parts[3]
}

func (e *entry) series(indexed bool) (series Series) {
	if reporter, ok := e.Value.(Reporter); ok {
		scalar, vector := reporter.Results()
		series = map[bool]Series{false: scalar, true: vector}[indexed]
	}
	if series.Length == 0 {
		fault.Raisef("%s has no global %s", e.Name, map[bool]string{false: "scalar", true: "vector"}[indexed])
	}
	return series
}

// length returns how many values an index can choose from, or 1 for a reference without one.
func (e *entry) length(indexed, perAtom bool) int {
	if !perAtom {
		return e.series(indexed).Length
	}
	compute, ok := e.Value.(PerAtom)
	if !ok {
		fault.Raisef("%s has no per-atom values", e.Name)
	}
	count, _ := compute.Columns()
	if indexed != (count > 1) {
		fault.Raisef("%s has %s for each atom, and an index is for several", e.Name, words.Count(count, "value"))
	}
	return count
}

// span returns the places that a reference chooses, from 0.
func (e *entry) span(index string, perAtom bool) (first, end int) {
	length := e.length(index != "", perAtom)
	first, end = (&words.List{Left: []string{cmp.Or(index, "1")}}).Span("an index", length)
	return first - 1, end
}

// Expand checks the references among some names, and writes out each range of indexes.
func (s *Set) Expand(names []string, perAtom bool) (expanded []string) {
	const most = 10_000
	for _, name := range names {
		fault.Within(fmt.Sprintf("%.40s", name), func() {
			expanded = append(expanded, s.expand(name, perAtom)...)
			if len(expanded) > most && formula.IsReference(name) {
				fault.Raisef("that makes more than the limit of %d values", most)
			}
		})
	}
	return expanded
}

func (s *Set) expand(name string, perAtom bool) (names []string) {
	switch {
	case !formula.IsReference(name):
	case strings.Contains(name, "][") && !perAtom:
		s.cell(name)
	default:
		e, index := s.resolve(name)
		stem, _, _ := strings.Cut(name, "[")
		for k, end := e.span(index, perAtom); k < end; k++ {
			names = append(names, fmt.Sprintf("%s[%d]", stem, k+1))
		}
		if index != "" {
			return names
		}
	}
	return []string{name}
}
