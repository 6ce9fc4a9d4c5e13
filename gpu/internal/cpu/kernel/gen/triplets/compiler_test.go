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

// compiled translates f(x float64, n int), whose body is on line 2.
func compiled(body string) (text string, err error) {
	defer fault.Catch(&err)
	pkg := &packages.Package{Fset: token.NewFileSet(), TypesInfo: &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{},
		Uses: map[*ast.Ident]types.Object{}, Selections: map[*ast.SelectorExpr]*types.Selection{},
	}}
	const rest = "\nfunc sign(x float64) int { if x < 0 { return -1 }; return 1 }\nvar global = 1.0"
	source := "package p\nfunc f(x float64, n int) float64 {" + body + "}" + rest
	file := fault.Must(parser.ParseFile(pkg.Fset, "p.go", source, 0))
	pkg.Syntax = []*ast.File{file}
	pkg.Types = fault.Must(new(types.Config).Check("p", pkg.Fset, pkg.Syntax, pkg.TypesInfo))
	c := &compiler{source: newSource(pkg), code: newCode(false, &constants{})}
	c.call(c.function("f"), c.constant(1), c.integer(2))
	return c.text("f"), nil
}

func TestWhatLanesCannotDoIsRefusedByLine(t *testing.T) {
	for body, want := range map[string]string{
		"if x > 0 { n = 1 }; return x":                         "this int would differ between the lanes",
		"if sign(x) > 0 { return 1 }; return x":                "this int would differ between the lanes",
		"if n > 0 { if x > 0 { return 1 }; x *= 2 }; return x": "cannot return from here",
		"for range n { if x > 0 { return 1 } }; return x":      "cannot return from here",
		"for range n { if x > 0 { break } }; return x":         "cannot break from here",
		"return float64(n)":                                    "cannot compute float64(n)",
		"return global":                                        "cannot compute global",
		"for x > 0 { x -= 1 }; return x":                       "cannot have this statement",
	} {
		_, err := compiled(body)
		if text := fmt.Sprint(err); !strings.HasPrefix(text, "p.go:") || !strings.Contains(text, want) {
			t.Errorf("%s: got %v, want %s", body, err, want)
		}
	}
}

func TestOnlyAnIfOnFloatsBlends(t *testing.T) {
	for body, blends := range map[string]bool{
		"if x > 0 { x *= 2 }; return x": true, "if n > 0 { x *= 2 }; return x": false,
	} {
		if text, err := compiled(body); err != nil || strings.Contains(text, "VBLENDVPD") != blends {
			t.Errorf("%s gives %v:\n%s", body, err, text)
		}
	}
}
