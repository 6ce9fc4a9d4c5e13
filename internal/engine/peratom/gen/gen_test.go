package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/mdsync/mdsync/internal/fault"
)

type importer map[string]*packages.Package

func (known importer) Import(path string) (*types.Package, error) { return known[path].Types, nil }

// translations returns a function that makes a kernel's Go and CUDA.
func translations() func(parameters, body string) (string, error) {
	const path = "github.com/mdsync/mdsync/internal/engine/peratom"
	known := importer{}
	for _, pkg := range fault.Must(packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes},
		path, "math")) {
		known[pkg.PkgPath] = pkg
	}
	return func(parameters, body string) (text string, err error) {
		source := fmt.Sprintf("package p; import (%q; \"math\"); var global = math.Pi; type t struct{ n int; "+
			"c [3]float64 }\n//mdsync:kernel\nfunc (k t) Atom(%s) { %s }", path, parameters, body)
		positions := token.NewFileSet()
		file := fault.Must(parser.ParseFile(positions, "p.go", source, parser.ParseComments))
		info := &types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{},
			Uses: map[*ast.Ident]types.Object{}, Selections: map[*ast.SelectorExpr]*types.Selection{},
		}
		fault.Must((&types.Config{Importer: known}).Check("p", positions, []*ast.File{file}, info))
		defer fault.Catch(&err)
		k := kernelsIn(file, positions, info)[0]
		return k.goSource() + k.cudaSource(), nil
	}
}

func TestParametersAreTheDeclaration(t *testing.T) {
	text, err := translations()(
		"m peratom.Mass, v peratom.Velocity, f *peratom.Force, s *[2]peratom.Sum, top *peratom.Max",
		"f[1] *= m; f[2] += k.c[2] * v[0]; s[1].Add(1); top.Add(m)",
	)
	for _, want := range []string{
		"In: md.Type | md.V, Out: 0, InOut: md.F, Bounded: false, Social: false, Counts: false, Sums: 2, Maxima: 1",
		"Array<const Vec> allV", "Array<Vec> allF", "sumTile({s_0, s_1, top_}, 2,",
		// On arm64, Go would fuse a product that is not in a conversion.
		"allF[i][1] = float64(allF[i][1] * m_table[", "allF[i][2] = (allF[i][2] + float64(k_c_2 * allV[i][0]))",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s%v", want, text, err)
		}
	}
}

func TestWhatCannotRunAlikeIsRefusedByLine(t *testing.T) {
	translate := translations()
	for _, c := range [][3]string{
		{"v peratom.Velocity", "v[0] = 1", "must be a pointer"},
		{"id *peratom.ID", "", "cannot take id"},
		{"v peratom.Velocity, n float64", "", "cannot take n"},
		{"s *peratom.Sum", "for a := range 2 { s.Add(k.c[a]) }", "each total in one place"},
		{"s *peratom.Sum, r *peratom.Result", "*r = float64(*s)", "only Add"},
		{"s *peratom.Sum", "*s = 1", "only Add"},
		{"v *peratom.Velocity", "v[k.n] = 1", "constants and loop counters"},
		{"v *peratom.Velocity", "for a := range 3 { v[a+1] = 1 }", "index 3 is out of range"},
		{"v *peratom.Velocity", "for a := range 3 { a++; v[a] = 1 }", "cannot have this statement"},
		{"v *peratom.Velocity", "for a := range 3 { a = 0; v[a] = 1 }", "counter"},
		{"v *peratom.Velocity", "v[0], v[1] = v[1], v[0]", "one value at a time"},
		{"v *peratom.Velocity", "x := v[0]; { x := x + 1; v[0] = x }", "cannot have this statement"},
		{"v *peratom.Velocity", "x := v[0]; if x > 0 { x := x + 1; v[0] = x }", "hides"},
		{"v *peratom.Velocity", "*v = k.c", "cannot use the type"},
		{"v *peratom.Velocity", "k.c[0] = v[0]", "cannot reach k.c"},
		{"s *peratom.Sum", "for range k.n { s.Add(1) }", "each total in one place"},
		{"near peratom.Neighbors", "for other := range near { if other.R2 > 1 { return } }", "only an unrolled loop"},
		{"h peratom.Histogram, s *peratom.Sum", "h.Count(0)", "no other totals"},
		{"r *peratom.Result", "*r = global", "cannot reach global"},
		{"r *peratom.Result", "*r = math.Exp(*r)", "cannot reach math.Exp"},
		{"r *peratom.Result", "*r = float64(float32(*r))", "cannot use the type float32"},
	} {
		_, err := translate(c[0], c[1])
		if !strings.Contains(fmt.Sprint(err), c[2]) || !strings.HasPrefix(fmt.Sprint(err), "p.go:3:") {
			t.Errorf("%s: got %v, want %s", c[1], err, c[2])
		}
	}
}
