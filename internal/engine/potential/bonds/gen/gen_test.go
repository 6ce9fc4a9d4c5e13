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

// Each of these would compile as C++, or be dropped, and mean something else.
func TestWhatCUDAWouldMisreadIsRefused(t *testing.T) {
	for source, want := range map[string]string{
		"func f(a, b float64) { a, b = b, a }":                               "assignment of several values",
		"func f(a float64) { if a > 0 { a := a + 1; _ = a } }":               "variable that hides another",
		"func f(a float64) { if a > 0 { a = 1 } else { a = 2 } }":            "else",
		"type s struct{ n int }; func f(a s) {}":                             "int in a struct",
		"func f(a []float64) { for k := range a { a[k] = 0 } }":              "loop but a counter's",
		"func f(a float32) {}":                                               "type float32",
		"func f(a int) (b float64) { return }":                               "second or named result",
		"var g = 1.0; func f() float64 { return g }":                         "variable of the package",
		"type s struct{ a, b float64 }; func f() s { return s{b: 1, a: 2} }": "such expression",
	} {
		pkg := &packages.Package{Name: "p", Fset: token.NewFileSet(), TypesInfo: &types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{},
			Uses: map[*ast.Ident]types.Object{},
		}}
		err := fault.Try(func() {
			pkg.Syntax = []*ast.File{fault.Must(parser.ParseFile(pkg.Fset, "p.go", "package p\n"+source, 0))}
			pkg.Types = fault.Must(new(types.Config).Check("p", pkg.Fset, pkg.Syntax, pkg.TypesInfo))
			translate(pkg)
		})
		text := fmt.Sprint(err)
		if !strings.HasPrefix(text, "p.go:2:") || !strings.Contains(text, "CUDA gets no "+want) {
			t.Errorf("%s: %v, want %s", source, err, want)
		}
	}
}
