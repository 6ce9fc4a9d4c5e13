package main

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/md"
)

const goImports = `

import (
	"math"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

// Not every package's kernels use these.
var _, _ = math.Inf, md.X
`

// launcherTypes gives the argument that a launcher takes for a kind of parameter.
var launcherTypes = map[string]string{
	"ByType": "*peratom.Table", "Within": "bool", "Neighbors": "float64", "Histogram": "int", "BinSums": "int",
	"PerAtomState":  "*atom.Column",
	"PerAtomScalar": "*atom.Column",
}

// coding says how a constant of each type goes into a word, and comes out.
var coding = map[string][2]string{
	"float64": {"math.Float64bits(%s)", "math.Float64frombits(%s)"}, "bool": {"peratom.Flag(%s)", "%s != 0"},
	"int": {"uint64(%s)", "int(%s)"}, "int32": {"uint64(%s)", "int32(%s)"}, "uint64": {"%s", "%s"},
}

type golang struct{}

func (golang) declare(name, goType, value string) string {
	return fmt.Sprintf("var %s %s = %s", name, goType, value)
}
func (golang) convert(to, _, value string) string { return to + "(" + value + ")" }
func (golang) round(product string) string        { return "float64" + product }
func (golang) function(name string) string        { return name }
func (golang) member(name string) string          { return name }
func (golang) leave() string                      { return "continue" }

func (golang) add(total string, isMax bool, value string) string {
	if isMax {
		return fmt.Sprintf("if offer := %s; offer > %s { %[2]s = offer }", value, total)
	}
	return total + " += " + value
}

func (golang) count(bin string) string { return "peratom.Histogram(c.Words).Count(" + bin + ")" }
func (golang) addIn(arguments string) string {
	return "peratom.BinSums(c.Words).Add(" + arguments + ")"
}
func (golang) slot(slot string, axis int) string       { return fmt.Sprintf("c.Near.X[%s][%d]", slot, axis) }
func (golang) repeat(times string) (head, tail string) { return "for range " + times + " {", "}" }

func (golang) neighbors(name string) (head, tail string) {
	return "for " + name + " := range c.Near.Around(first + i) {", "}"
}

func (golang) access(p parameter, index int) string {
	switch p.kind {
	case "Within":
		return "(!c.Marked || c.Atoms.Result()[first+i] != 0)"
	case "Mass", "ByType":
		return p.name + "_table[uint8(allType[i])]"
	case "PerAtomState", "PerAtomScalar":
		return fmt.Sprintf("allPerAtomState[i*stateWidth+%s_offset+%d]", p.name, max(index, 0))
	}
	text := "all" + fields[fieldOf[p.kind]].accessor + "[i]"
	if index >= 0 {
		text += fmt.Sprintf("[%d]", index)
	}
	return text
}

func goFields(set md.Field) string {
	var names []string
	for one := range atom.Each(set) {
		names = append(names, fields[one].constant)
	}
	return cmp.Or(strings.Join(names, " | "), "0")
}

func (k *kernel) goSource() string {
	return fmt.Sprintf("\nvar %sInfo = peratom.Kernel{Name: %q, In: %s, Out: %s, InOut: "+
		"%s, Bounded: %t, UsesNeighbors: %t, Counts: %t, Weighted: %t, Sums: %d, Maxima: %d, Tile: %[1]sTile}\n",
		k.name, k.gpuName(), goFields(k.In), goFields(k.Out), goFields(k.InOut), k.Bounded,
		k.UsesNeighbors, k.Counts, k.Weighted, len(k.sums), len(k.maxima)) + k.goLauncher() + k.goTile()
}

func (k *kernel) goLauncher() string {
	var arguments, members, constants, tables string
	for _, p := range k.extras {
		arguments += ", " + p.name + " " + launcherTypes[p.kind]
		member := map[string]string{
			"Within": "Marked", "Neighbors": "Radius", "Histogram": "Bins", "BinSums": "Bins",
		}[p.kind]
		if member != "" {
			members += member + ": " + p.name + ", "
		}
	}
	for _, c := range k.constants {
		constants += "\n" + fmt.Sprintf(coding[c.goType][0], c.source) + ","
	}
	for _, p := range k.tables {
		tables += map[string]string{"Mass": "s.Masses", "ByType": p.name}[p.kind] + ","
	}
	return fmt.Sprintf(`
func (k %s) run(s *style.Step, group uint32%s) *peratom.Totals {
	return s.Launch(&peratom.Call{Kernel: &%[1]sInfo, Group: group, %[3]s
		Tables: []*peratom.Table{%s}, Constants: []uint64{%s
	}})
}
`, k.name, arguments, members, tables, constants)
}

func (k *kernel) goTile() string {
	var before, after strings.Builder
	loop, clearing := k.body(golang{}), ""
	if k.Out&atom.Result != 0 {
		clearing = "clear(allResult)\n"
	}
	declare := func(name, value string) {
		if regexp.MustCompile(`\b` + name + `\b`).MatchString(loop) {
			fmt.Fprintf(&before, "%s := %s\n", name, value)
		}
	}
	for place, c := range k.constants {
		declare(c.name, fmt.Sprintf(coding[c.goType][1], fmt.Sprintf("c.Constants[%d]", place)))
	}
	for place, p := range k.tables {
		declare(p.name+"_table", fmt.Sprintf("c.Tables[%d][:]", place))
	}
	declare("stateWidth", "c.StateWidth")
	for one := range atom.Each(k.In | k.Out | k.InOut) {
		extent := map[bool]string{true: "[first*stateWidth:]", false: "[first:][:n]"}[one == atom.PerAtomState]
		declare("all"+fields[one].accessor, "c.Atoms."+fields[one].accessor+"()"+extent)
	}
	for place, total := range k.totals() {
		fmt.Fprintf(&before, "%s := %s\n",
			total, map[bool]string{true: "0.0", false: "math.Inf(-1)"}[place < len(k.sums)])
		fmt.Fprintf(&after, "totals[%d] = %s\n", place, total)
	}
	// The group all has a loop of its own, which leaves three more registers for the body.
	return fmt.Sprintf(`
func %sTile(c *peratom.Call, first, end int, totals []float64) {
	n := end - first
	%s%sif group := c.Group; group == atom.AllGroup {
		for i := range n {
			%s}
	} else {
		for i, mask := range c.Atoms.Mask()[first:][:n] {
			if mask&group == 0 {
				continue
			}
			%[4]s}
	}
	%s}
`, k.name, &before, clearing, loop, &after)
}

// goTest writes a test that holds each generated form to the method as it is written.
func goTest(pkg string, kernels []*kernel) string {
	var cases string
	for _, k := range kernels {
		var kinds []string
		for _, group := range k.Type.Params.List {
			for _, name := range group.Names {
				kinds = append(kinds, k.parameters[k.TypesInfo.Defs[name]].kind)
			}
		}
		cases += fmt.Sprintf("kerneltest.Check(t, %s{}, &%[1]sInfo, %q)\n", k.name, strings.Join(kinds, " "))
	}
	return fmt.Sprintf(`package %s

import (
	"testing"

	"github.com/mdsync/mdsync/gpu/backend/kerneltest"
)

func TestKernelsDoWhatIsWritten(t *testing.T) {
%s}
`, pkg, cases)
}
