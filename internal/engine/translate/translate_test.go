package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/mdsync/mdsync/internal/fault"
)

type importer map[string]*packages.Package

func (known importer) Import(path string) (*types.Package, error) { return known[path].Types, nil }

const peratomPath = "github.com/mdsync/mdsync/internal/engine/peratom"

var imports = sync.OnceValue(func() importer {
	known := importer{}
	for _, pkg := range fault.Must(packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes},
		peratomPath, "math")) {
		known[pkg.PkgPath] = pkg
	}
	return known
})

// translated type-checks one file, and gives it to one of the writers.
func translated(source string, write func(*packages.Package) string) (text string, err error) {
	pkg := &packages.Package{Name: "p", Fset: token.NewFileSet(), TypesInfo: &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{},
		Uses: map[*ast.Ident]types.Object{}, Selections: map[*ast.SelectorExpr]*types.Selection{},
	}}
	pkg.Syntax = []*ast.File{fault.Must(parser.ParseFile(pkg.Fset, "p.go", source, parser.ParseComments))}
	pkg.Types = fault.Must((&types.Config{Importer: imports()}).Check("p", pkg.Fset, pkg.Syntax, pkg.TypesInfo))
	defer fault.Catch(&err)
	return write(pkg), nil
}

// translate makes a kernel's Go and C.
func translate(parameters, body string) (string, error) {
	source := fmt.Sprintf("package p; import (%q; \"math\"); var global = math.Pi; type t struct{ n int; "+
		"c [3]float64 }\n//mdsync:kernel\nfunc (k t) Atom(%s) { %s }", peratomPath, parameters, body)
	return translated(source, func(pkg *packages.Package) string {
		k := kernelsIn(pkg)[0]
		return k.goSource() + k.gpuSource()
	})
}

func wantText(t *testing.T, text string, err error, parts ...string) {
	t.Helper()
	for _, want := range parts {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s%v", want, text, err)
		}
	}
}

func TestParametersAreTheDeclaration(t *testing.T) {
	text, err := translate(
		"m peratom.Mass, v peratom.Velocity, f *peratom.Force, s *[2]peratom.Sum, top *peratom.Max",
		"f[1] *= m; f[2] += k.c[2] * v[0]; s[1].Add(1); top.Add(m)",
	)
	wantText(t, text, err,
		"In: md.Type | md.V, Out: 0, InOut: md.F, Bounded: false, UsesNeighbors: false, "+
			"Counts: false, Weighted: false, Sums: 2, Maxima: 1",
		"ARRAY(const Vec) allV", "ARRAY(Vec) allF", "tile[2 * tileRow + placeInBlock()] = top_", "tile, 3, 2, partials",
		// On arm64, Go would fuse a product that is not in a conversion.
		"allF[i][1] = float64(allF[i][1] * m_table[", "allF[i][2] = (allF[i][2] + float64(k_c_2 * allV[i][0]))",
	)
}

func TestWhatCannotRunAlikeIsRefusedByLine(t *testing.T) {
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
		{"v *peratom.Velocity", "for a := range 3 { if v[a] > 0 { continue } }", "the only jump"},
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

// Each of these would compile as C, or be dropped, and mean something else.
func TestWhatAFunctionCannotHaveIsRefusedByLine(t *testing.T) {
	for source, want := range map[string]string{
		"func f(a, b float64) { a, b = b, a }":                               "one value at a time",
		"func f(a float64) { if a > 0 { a := a + 1; _ = a } }":               "hides",
		"func f(n int) { for n := range n { _ = n } }":                       "hides",
		"func f(a []float64) { for k := range a { a[k] = 0 } }":              "range over a number",
		"func f(a float32) float32 { return a * 2 }":                         "type float32",
		"func f(a int) (b float64) { return }":                               "at most one result",
		"func f(a *float64) *float64 { return a }":                           "no pointer",
		"var g = 1.0; func f() float64 { return g }":                         "cannot reach g",
		"type s struct{ a, b float64 }; func f() s { return s{b: 1, a: 2} }": "cannot reach",
	} {
		_, err := translated("package p\n"+source, functionsHeader)
		if !strings.HasPrefix(fmt.Sprint(err), "p.go:2:") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: %v, want %s", source, err, want)
		}
	}
}

func TestAFunctionIsWrittenForEachAddressSpace(t *testing.T) {
	text, err := translated(`package p
type Pair struct{ A, B float64 }
func (p *Pair) clear() { p.A = 0 }
func f(all []Pair) {
	own := Pair{1, 2}
	mine, theirs := &own, &all[0]
	mine.clear()
	theirs.clear()
}`, functionsHeader)
	wantText(t, text, err, "p_Pair_clear(GLOBAL Pair *p_)", "p_Pair_clear_private0(Pair *p_)",
		"  Pair *mine_ =", "GLOBAL Pair *theirs_ =", "p_Pair_clear_private0(mine_)", "p_Pair_clear(theirs_)")
}

func TestAnInterleavedStructIsLoadedAndStoredByItsMembers(t *testing.T) {
	text, err := translated(`package p
type Pair struct{ A, B float64 }
//mdsync:interleaved
type Item struct { Slot, ID, Kind int32; Both Pair }
func f(all []Item) {
	own := all[0].Both
	own.A = all[1].Both.B
	all[2].Both = own
}`, functionsHeader)
	wantText(t, text, err,
		"  int slot;\n  int id;\n  Word idOfOthers[warpThreads - 1];\n  int kind;\n  Word kindOfOthers",
		"sizeof(InterleavedItem) == 32 * warpThreads", "GLOBAL InterleavedItem *first;",
		"Pair own_ = loadPair(&ELEMENT(all_, 0).both);", "own_.a = ELEMENT(all_, 1).both.b;",
		"storePair(&ELEMENT(all_, 2).both, own_);")
}

func TestALayoutChecksItsSizes(t *testing.T) {
	text, err := translated(`package p
const LostIDCounter, Half = 3, float64(0.5)
type Vec = [3]float64
//mdsync:align 16
type Atom struct { X Vec; ID, RPhi int32; Count [2]int64; Last float32 }`, func(pkg *packages.Package) string {
		constants, definitions := layoutOf(pkg)
		return constants + definitions
	})
	wantText(t, text, err, "enum { lostIDCounter = 3 };", "#define half 5e-01", "  double at[3];\n} Vec;",
		"ALIGNED(16) {\n  Vec x;\n  int id;\n  int rPhi;\n  Count count[2];\n  float last;\n}", "sizeof(Atom) == 64")
}

func functionsHeader(pkg *packages.Package) string {
	header, _ := functionsOf(pkg)
	return header
}
