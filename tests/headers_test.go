package tests

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
	"testing"
)

// Students read this code, so no header of an if or a switch may hide other work.
func TestHeadersHideNoWork(t *testing.T) {
	t.Parallel()
	paths := of(newFolder(t).exec("find", root, "-name", "*.go", "-not", "-path", root+"/build/*").stdout)
	for _, path := range paths {
		if !strings.HasPrefix(read(path), "// Code generated") {
			checkHeaders(t, path)
		}
	}
	if len(paths) < 400 {
		t.Errorf("only %d files were found", len(paths))
	}
}

func checkHeaders(t *testing.T, path string) {
	places := token.NewFileSet()
	for node := range ast.Preorder(must(parser.ParseFile(places, path, nil, parser.SkipObjectResolution))) {
		var first ast.Stmt
		var test ast.Node
		switch statement := node.(type) {
		case *ast.IfStmt:
			first, test = statement.Init, statement.Cond
		case *ast.SwitchStmt:
			first, test = statement.Init, statement.Body
			if statement.Tag != nil {
				test = statement.Tag
			}
		}
		if first != nil && !servesOnly(first, test) {
			t.Errorf("%v: give the header's statement a line of its own", places.Position(first.Pos()))
		}
	}
}

// servesOnly reports whether a statement only declares names or sets err, and a test then reads one of them.
func servesOnly(statement ast.Stmt, test ast.Node) (tested bool) {
	assignment, isAssignment := statement.(*ast.AssignStmt)
	if !isAssignment {
		return false
	}
	for _, target := range assignment.Lhs {
		name, isName := target.(*ast.Ident)
		if !isName || assignment.Tok != token.DEFINE && name.Name != "err" && name.Name != "_" {
			return false
		}
		for node := range ast.Preorder(test) {
			used, isName := node.(*ast.Ident)
			tested = tested || isName && used.Name == name.Name
		}
	}
	return tested
}
