package advise

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
)

// Effect is what a rewrite does to a job's results. A change that has none of these is only described.
type Effect string

const (
	SameResults  Effect = "same-results"  // the same trajectory and the same output
	SameEnsemble Effect = "same-ensemble" // another trajectory of the same ensemble
	LessOutput   Effect = "less-output"   // the same trajectory, sampled less often
)

// rewrite is edits that belong together.
type rewrite struct {
	effect Effect
	edits  []Edit
	causes []Place // that it is for
	// keeps returns what must be the same in each run before and after, if the rule cannot see that for itself.
	keeps func(*shape) []string
}

// mentions reports whether any line of the script matches, be it executed or not.
func (s *survey) mentions(pattern *regexp.Regexp) bool {
	return slices.ContainsFunc(s.scripts, func(script Text) bool {
		return pattern.MatchString(commentLine.ReplaceAllString(script.Text, ""))
	})
}

var commentLine = regexp.MustCompile(`(?m)^[ \t]*#.*`)

// try surveys the script with some rewrites. It returns nil unless the result has the same runs and no new fault.
func (s *survey) try(rewrites ...rewrite) (after *survey) {
	edits, edited := editsOf(rewrites), map[string]string{}
	for k, edit := range edits {
		if slices.ContainsFunc(edits[:k], func(other Edit) bool { return other.Place == edit.Place }) {
			return nil
		}
	}
	for _, script := range s.scripts {
		edited[script.Path], _ = apply(script.Text, script.Path, edits) // they were made from that text
	}
	err := fault.Try(func() { after = s.source.survey(edited) })
	if err != nil || len(after.Gaps) > 0 || after.mistakes > s.mistakes || len(after.passes) != len(s.passes) {
		return nil
	}
	for why := range after.stops {
		if !s.stops[why] {
			return nil
		}
	}
	for p, pass := range s.passes {
		same := slices.EqualFunc(pass.runs, after.passes[p].runs, func(a, b *shape) bool {
			return !slices.ContainsFunc(rewrites, func(r rewrite) bool {
				return r.keeps != nil && len(rewrites) == 1 && !slices.Equal(r.keeps(a), r.keeps(b))
			})
		})
		if !same {
			return nil
		}
	}
	return after
}

func editsOf(rewrites []rewrite) (edits []Edit) {
	for _, r := range rewrites {
		edits = append(edits, r.edits...)
	}
	return edits
}

// trafficAfter returns what each of the runs copies in another survey of nearly the same script, or nil for none.
func (s *survey) trafficAfter(after *survey) []float64 {
	if after == nil {
		return nil
	}
	bytes, counted, steps := make([]float64, len(s.shapes)), map[string]float64{}, s.countedSteps()
	twins := map[*shape]*shape{}
	for p, pass := range s.passes {
		for k, run := range pass.runs {
			twins[run] = after.passes[p].runs[k]
		}
	}
	for k, run := range s.shapes {
		s.stopIfTold()
		twin := twins[run]
		if _, known := counted[twin.key]; !known {
			counted[twin.key] = twin.countCopies(twin.actors, steps).Both()
		}
		bytes[k] = counted[twin.key]
	}
	return bytes
}

// candidates returns a safe rewrite for each of the costliest lines that has one.
func (s *survey) candidates() (found []rewrite) {
	const mostLines, mostCommands, mostIDs = 8, 20_000, 200 // each try surveys the script again
	if len(s.Gaps) > 0 || s.cut || s.commands > mostCommands || len(s.removals) > mostIDs ||
		s.mentions(runsPython) {
		return nil
	}
	lines, _, _ := s.totals()
	for _, line := range lines[:min(len(lines), mostLines)] {
		if slices.ContainsFunc(found, func(r rewrite) bool { return slices.Contains(r.causes, line.Place) }) {
			continue
		}
		proposed := s.propose(line.Place)
		if at := slices.IndexFunc(proposed, func(r rewrite) bool { return s.try(r) != nil }); at >= 0 {
			found = append(found, proposed[at])
		}
	}
	return found
}

var runsPython = regexp.MustCompile(`\bpython\b`) // which may read any value

// offerRewrites gives each cause its rewrite, if that saves something by itself or beside the patch's others.
func (s *survey) offerRewrites() {
	if _, _, busiest := s.totals(); busiest < Harmless {
		return
	}
	candidates := s.candidates()
	var patch []rewrite
	for _, r := range candidates {
		if r.effect != LessOutput && s.try(append(patch, r)...) != nil {
			patch = append(patch, r)
		}
	}
	before := s.trafficAfter(s)
	for _, r := range slices.Backward(candidates) {
		if r.effect == LessOutput {
			s.offer(r, before, s.trafficAfter(s.try(r)), false)
			continue
		}
		at := slices.IndexFunc(patch, func(other rewrite) bool { return other.causes[0] == r.causes[0] })
		if at < 0 || s.offer(r, before, s.trafficAfter(s.try(r)), false) {
			continue
		}
		others := slices.Delete(slices.Clone(patch), at, at+1)
		if !s.offer(r, s.trafficAfter(s.try(others...)), s.trafficAfter(s.try(patch...)), true) {
			patch = others
		}
	}
	s.patch = editsOf(patch)
	if s.patch != nil {
		s.patchGain = s.gain(before, s.trafficAfter(s.try(patch...)))
	}
}

// offer puts a rewrite into the runs in which it saves enough to show, and reports whether there are any.
func (s *survey) offer(r rewrite, before, after []float64, needsOthers bool) (offered bool) {
	const least = 0.5 // bytes a slot and step
	var texts []string
	for _, edit := range r.edits {
		texts = append(texts, edit.New)
	}
	for k := range min(len(before), len(after)) {
		run := &s.Runs[k]
		at := slices.IndexFunc(run.Causes, func(c Cause) bool { return slices.Contains(r.causes, c.Place) })
		if saves := before[k] - after[k]; at >= 0 && saves >= least && run.Bytes.Both() >= Harmless && run.weight > 0 {
			run.Causes = slices.Clone(run.Causes) // like runs share them
			c := &run.Causes[at]
			c.Rewrite, c.RewriteSaves, c.Effect, c.Edits = strings.Join(texts, "\n"), saves, r.effect, r.edits
			c.needsOthers, offered = needsOthers, true
		}
	}
	return offered
}

// dependsOn reports whether the script may read, change or ask about a fix or a compute, by the ID in its line.
func (s *survey) dependsOn(line *statement) bool {
	id, letter := regexp.QuoteMeta(line.Words[1]), map[string]string{"fix": "[fF]", "compute": "[cC]"}[line.Words[0]]
	return s.mentions(regexp.MustCompile(fmt.Sprintf(
		`\b%[1]s_(%[2]s\b|\w*\$)|%[2]s_(temp|press)\b|`+
			`(%[3]s_modify|refresh|rigid)[\s&]+(%[2]s\b|\S*\$)|\bis_(defined|active)\b`,
		letter, id, line.Words[0])))
}
