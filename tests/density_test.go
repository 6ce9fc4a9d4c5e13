package tests

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// Students read this code. No line may need scrolling, and no header may hide other work.
func TestCodeIsNotDense(t *testing.T) {
	t.Parallel()
	const widest, tab = 120, "    "
	files := 0
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if path == filepath.Join(root, "build") || path == filepath.Join(root, ".git") && entry.IsDir() {
			return filepath.SkipDir
		}
		isCode := slices.Contains(of(".go .cu .cl .c .cc .h .py .yml"), filepath.Ext(path))
		if err != nil || !entry.Type().IsRegular() || !isCode && filepath.Ext(path) != "" {
			return err
		}
		text := read(path)
		if !isCode && !strings.HasPrefix(text, "#!") || strings.HasPrefix(text, "// Code generated") {
			return nil
		}
		files++
		for k, line := range strings.Split(strings.ReplaceAll(text, "\t", tab), "\n") {
			if utf8.RuneCountInString(line) > widest {
				t.Errorf("%s:%d is over %d columns", path, k+1, widest)
			}
		}
		if filepath.Ext(path) == ".go" {
			checkHeaders(t, path)
		}
		return nil
	})
	if err != nil || files < 400 {
		t.Errorf("after %d files: %v", files, err)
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
