package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/mdsync/mdsync/internal/fault"
)

// dialect is what differs between the host's Go and the GPU's C within a body.
type dialect interface {
	declare(name, goType, value string) string
	convert(to, from, value string) string
	// round keeps a product from being fused with an addition.
	round(product string) string
	function(name string) string
	// access returns the atom's value of a parameter, or one element of it.
	access(p parameter, index int) string
	add(total string, isMax bool, value string) string
	// leave ends the work on this atom.
	leave() string
	count(bin string) string
	addIn(binAndValue string) string
	// slot returns a coordinate of any atom or ghost.
	slot(slot string, axis int) string
	// These return the first and the last line of a loop that is not unrolled.
	repeat(times string) (head, tail string)
	neighbors(name string) (head, tail string)
	member(name string) string
}

// source is a package that is being read.
type source struct{ *packages.Package }

func (s source) refuse(node ast.Node, format string, args ...any) {
	fault.Raisef("%s: %s", s.Fset.Position(node.Pos()), fmt.Sprintf(format, args...))
}

// translator writes the body of a per-atom kernel or of a plain function.
//
// A kernel's counted loops are unrolled, and its arrays split into scalars, so that both compilers keep them in
// registers. A function has structs, pointers, slices and calls in their place, and only its C is written.
type translator struct {
	source
	dialect
	declaration *ast.FuncDecl
	text        strings.Builder

	kernel   *kernel // nil in a function
	counters map[types.Object]int
	added    map[string]bool
	looping  bool // in a loop that is not unrolled

	library *library              // nil in a kernel
	private map[types.Object]bool // the pointers that lead to a thread's own variables
}

func (k *kernel) body(d dialect) string {
	t := &translator{
		source: k.source, dialect: d, declaration: k.FuncDecl, kernel: k, counters: map[types.Object]int{},
		added: map[string]bool{},
	}
	t.statements(k.Body.List)
	return t.text.String()
}

func (t *translator) line(text string) { t.text.WriteString(text + "\n") }

func (t *translator) statements(list []ast.Stmt) {
	for _, statement := range list {
		t.statement(statement)
	}
}

func (t *translator) block(head, tail string, list ...ast.Stmt) {
	t.line(head)
	t.statements(list)
	t.line(tail)
}

func (t *translator) statement(statement ast.Stmt) {
	switch s := statement.(type) {
	case *ast.AssignStmt:
		t.assign(s)
	case *ast.DeclStmt:
		t.variables(s.Decl.(*ast.GenDecl))
	case *ast.ExprStmt:
		if t.kernel != nil {
			t.addition(s)
		} else {
			t.line(t.value(s.X) + ";")
		}
	case *ast.IfStmt:
		t.branch(s)
	case *ast.RangeStmt:
		t.loop(s)
	case *ast.BranchStmt:
		if s.Label != nil || s.Tok != token.CONTINUE || t.kernel != nil {
			t.refuse(s, "the only jump is continue, in a function")
		}
		t.line("continue;")
	case *ast.ReturnStmt:
		t.leaveWith(s)
	default:
		t.refuse(s, "GPU code cannot have this statement")
	}
}

func (t *translator) leaveWith(s *ast.ReturnStmt) {
	switch {
	case t.kernel == nil:
		t.line("return " + t.values(s.Results) + ";")
	case t.looping:
		t.refuse(s, "only an unrolled loop can return")
	default:
		t.line(t.leave() + ";")
	}
}

func (t *translator) branch(s *ast.IfStmt) {
	if s.Init != nil {
		t.block("{", "}", s.Init, &ast.IfStmt{Cond: s.Cond, Body: s.Body, Else: s.Else})
		return
	}
	condition := t.value(s.Cond)
	if _, bracketed := ast.Unparen(s.Cond).(*ast.BinaryExpr); !bracketed || t.TypesInfo.Types[s.Cond].Value != nil {
		condition = "(" + condition + ")" // a second pair would draw a warning from clang
	}
	t.line("if " + condition + " {")
	t.statements(s.Body.List)
	if s.Else != nil {
		t.line("} else {")
		if block, ok := s.Else.(*ast.BlockStmt); ok {
			t.statements(block.List)
		} else {
			t.statement(s.Else)
		}
	}
	t.line("}")
}

func (t *translator) loop(s *ast.RangeStmt) {
	var head, tail string
	over, _ := t.TypesInfo.TypeOf(s.X).Underlying().(*types.Basic)
	switch counter, named := s.Key.(*ast.Ident); {
	case named && t.kindOf(s.X) == "Neighbors":
		head, tail = t.neighbors(scalarName(counter.Name, -1))
	case over == nil || over.Info()&types.IsInteger == 0:
		t.refuse(s, "a loop must range over a number")
	case !named:
		head, tail = t.repeat(t.value(s.X))
	case t.kernel == nil:
		t.refuseHiding(counter)
		head, tail = countedLoop(scalarName(counter.Name, -1), t.value(s.X))
	default:
		t.unroll(s, counter)
		return
	}
	defer func(outer bool) { t.looping = outer }(t.looping)
	t.looping = true
	t.block(head, tail, s.Body.List...)
}

func (t *translator) unroll(s *ast.RangeStmt, counter *ast.Ident) {
	for count := range t.integer(s.X) {
		t.counters[t.TypesInfo.Defs[counter]] = count
		t.block("{", "}", s.Body.List...)
	}
}

func (t *translator) variables(declaration *ast.GenDecl) {
	for _, spec := range declaration.Specs {
		names, ok := spec.(*ast.ValueSpec)
		if !ok || declaration.Tok == token.VAR && names.Values != nil {
			t.refuse(spec, "GPU code declares with const, with := or with a var that starts from zero")
		}
		for k := 0; declaration.Tok == token.VAR && k < len(names.Names); k++ {
			indexes, element := elements(t.TypesInfo.TypeOf(names.Names[k]))
			goType := t.scalarType(spec, element)
			for _, index := range indexes {
				t.line(t.declare(scalarName(names.Names[k].Name, index), goType,
					map[bool]string{true: "false", false: "0"}[goType == "bool"]) + ";")
			}
		}
	}
}

func (t *translator) assign(s *ast.AssignStmt) {
	for k, target := range s.Lhs {
		name, _ := target.(*ast.Ident)
		switch {
		case s.Tok == token.DEFINE && t.TypesInfo.Defs[name] != nil && len(s.Lhs) == len(s.Rhs):
			t.refuseHiding(name)
			t.define(name, s.Rhs[k])
		case len(s.Lhs) > 1:
			t.refuse(s, "GPU code assigns one value at a time")
		case t.interleavedType(target) != "":
			t.line("store" + t.interleavedType(target) + "(&" + t.reference(target) + ", " + t.value(s.Rhs[0]) + ");")
		case s.Tok == token.ASSIGN:
			t.line(t.place(target, writing) + " = " + t.value(s.Rhs[0]) + ";")
		default:
			t.line(t.place(target, writing) + " = " +
				t.binary(target, s.Tok-token.ADD_ASSIGN+token.ADD, s.Rhs[0]) + ";")
		}
	}
}

func (t *translator) define(name *ast.Ident, value ast.Expr) {
	variable := t.TypesInfo.Defs[name]
	if t.kernel != nil {
		t.line(t.declare(scalarName(name.Name, -1), t.scalarType(name, variable.Type()), t.value(value)) + ";")
		return
	}
	t.private[variable] = t.leadsToPrivate(value)
	t.line(t.library.variable(name, variable, t.private[variable]) + " = " + t.value(value) + ";")
}

// refuseHiding keeps the scopes alike: in C, a variable is visible in its own initial value.
func (t *translator) refuseHiding(name *ast.Ident) {
	_, outer := t.TypesInfo.Defs[name].Parent().Parent().LookupParent(name.Name, name.Pos())
	if t.owns(outer) {
		t.refuse(name, "%s hides another variable", name.Name)
	}
}

// owns reports whether something is declared in this kernel or function.
func (t *translator) owns(object types.Object) bool {
	return object != nil && object.Pos() > t.declaration.Pos() && object.Pos() < t.declaration.End()
}

// addition takes total.Add(value). With two for one atom, a GPU would add them in another order.
func (t *translator) addition(s *ast.ExprStmt) {
	var method *ast.SelectorExpr
	call, ok := s.X.(*ast.CallExpr)
	if ok {
		method, ok = call.Fun.(*ast.SelectorExpr)
	}
	if ok && t.kindOf(method.X) == "Histogram" {
		t.line(t.count(t.value(call.Args[0])) + ";")
		return
	}
	if ok && t.kindOf(method.X) == "BinSums" {
		t.line(t.addIn(t.values(call.Args)) + ";")
		return
	}
	if !ok || method.Sel.Name != "Add" {
		t.refuse(s, "the only calls that stand alone in a kernel are Add and Count")
	}
	total := t.place(method.X, adding)
	if t.added[total] || t.looping {
		t.refuse(s, "a kernel adds to each total in one place")
	}
	t.added[total] = true
	t.line(t.add(total, slices.Contains(t.kernel.maxima, total), t.value(call.Args[0])) + ";")
}
