package config

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/datafile"
	"github.com/mdsync/mdsync/internal/style/kokkos"
	"github.com/mdsync/mdsync/internal/style/pair"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/md"
)

func (p *Pair) embeds() bool { return slices.Contains([]string{"eam", "eam/alloy", "eam/fs"}, p.Style) }

// validate leaves the style's name and its words to the style, since an outside program may add its own.
func (p *Pair) validate() {
	oneOf("pair.mix", p.Mix, pair.MixRules()...)
	if p.Style == "lj/cut" && p.Args == nil || p.SuttonChen != nil {
		between("pair.cutoff", 1e-12, 1e12, p.Cutoff)
	}
	if p.embeds() && p.SuttonChen == nil {
		require(p.Cutoff == 0, "pair.cutoff", "comes from the potential file")
		require(len(p.Files) == 1 || p.Style == "eam" && len(p.Files) > 1,
			"pair.files", "needs one file, or for style eam one for each type")
	} else {
		require(p.Files == nil, "pair.files",
			"is only for a tabulated EAM: other styles name their files in pair.coeff.args")
	}
	require(!p.embeds() || p.Coeff == nil && p.Args == nil && !p.Shift && !p.Tail,
		"pair", "args, coeff, shift and tail are not for EAM")
	require(!p.Shift || !p.Tail, "pair.tail", "shift and tail cannot both be on")
	for _, coeff := range p.Coeff {
		well := coeff.Epsilon != nil && coeff.Sigma != nil
		require(well || p.Style != "lj/cut" || coeff.Args != nil,
			"pair.coeff", "types %v need both epsilon and sigma", coeff.types())
		require(well && strings.HasPrefix(p.Style, "lj/") || coeff.Epsilon == nil && coeff.Sigma == nil,
			"pair.coeff", "epsilon and sigma go together, in a Lennard-Jones style: use args")
	}
	if form := p.SuttonChen; form != nil {
		require(p.Style == "eam", "pair.sutton_chen", `needs style = "eam"`)
		between("pair.sutton_chen: epsilon, a and c", 1e-6, 1e6, form.Epsilon, form.A, form.C)
		between("pair.sutton_chen: n and m", 1, 20, form.N, form.M)
	}
}

func (c Coeff) types() []string {
	if c.Types == nil {
		return []string{"*", "*"}
	}
	return pair.Words(float64(slices.Min(c.Types[:])), float64(slices.Max(c.Types[:])))
}

// given spells the numbers that are there.
func given(numbers ...*float64) (spelt []string) {
	for _, number := range numbers {
		if number != nil {
			spelt = append(spelt, pair.Words(*number)...)
		}
	}
	return spelt
}

// loadPair executes the commands that the pair table stands for.
func (in *Input) loadPair(name string, p *parts, outside []md.PairFunction) {
	table, types := &in.Pair, len(p.Masses)-1
	if form := table.SuttonChen; form != nil {
		eam := potential.SuttonChen(form.Epsilon, form.A, form.C, form.N, form.M, table.Cutoff).EAM(make([]int, types))
		p.pair = potential.NewPair(eam.Part(potential.Everywhere))
		return
	}
	var setup pair.Setup
	context := &pair.Context{
		Units: in.Units, Masses: p.Masses, Outside: outside, Input: name, Cache: &sync.Map{},
		Inline: func(name string) (string, bool) {
			text, found := table.Inline[name]
			return text, found
		},
		Reads: func(path string, notes []string) { p.files = append(p.files, Source{path, Potential, notes}) },
		Note:  func(text string) { p.notes = append(p.notes, text) },
	}
	execute := func(key string, command ...[]string) {
		fault.Within(key, func() { setup.Execute(context, slices.Concat(command...)...) })
	}
	var cutoff []string
	if table.Cutoff != 0 {
		cutoff = pair.Words(table.Cutoff)
	}
	oneOf("pair.style", table.Style, context.Names()...)
	execute("pair.args", []string{"pair_style", table.Style}, table.Args, cutoff)
	execute("pair", []string{
		"pair_modify", "mix", table.Mix, "shift", fmt.Sprint(table.Shift), "tail", fmt.Sprint(table.Tail),
	})
	if in.Data != nil && setup.TakesStored() {
		ExecuteStored(&setup, context, textfile.Beside(name, in.Data.File), p.Pairs)
	}

	named := map[string]bool{}
	for _, coeff := range table.Coeff {
		if coeff.Types != nil {
			between("pair.coeff.types", 1, types, coeff.Types[:]...)
		}
		key := fmt.Sprint(coeff.types())
		require(!named[key] || strings.HasPrefix(table.Style, "hybrid"), "pair.coeff.types", "%s is given twice", key)
		named[key] = true
		execute("pair.coeff", []string{"pair_coeff"}, coeff.types(),
			given(coeff.Epsilon, coeff.Sigma), coeff.Args, given(coeff.Cutoff))
	}
	require(table.Style != "eam" || len(table.Files) == types, "pair.files",
		"style eam needs a file for each of the %d types", types)
	for k, file := range table.Files {
		if table.Style == "eam" {
			execute("pair.files", []string{"pair_coeff", fmt.Sprint(k + 1), fmt.Sprint(k + 1), file})
		} else {
			execute("pair.files and type.name", []string{"pair_coeff", "*", "*", file}, in.elements(types, ""))
		}
	}
	fault.Within("pair.coeff", func() { p.pair = setup.Potential(context) })
	p.commands = setup.Commands()
}

// ExecuteStored gives a pair style the coefficients of a data file.
func ExecuteStored(setup *pair.Setup, context *pair.Context, path string, stored datafile.Pairs) {
	// The section's comment may be any remark, such as a formula or a unit.
	_, inLAMMPS := kokkos.Lookup("pair", stored.Style)
	namesStyle := inLAMMPS || slices.Contains(context.Names(), stored.Style)
	for _, line := range stored.Lines {
		fault.Within(fmt.Sprint(path, ":", line.Number), func() {
			if namesStyle && stored.Style != setup.Name && setup.Name != "zero" {
				fault.Raisef("the coefficients are for pair style %s, and not for %s", stored.Style, setup.Name)
			}
			setup.Execute(context, append([]string{"pair_coeff"}, line.Words...)...)
		})
	}
}
