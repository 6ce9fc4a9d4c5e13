package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// dialect is what differs between Go and CUDA within a kernel's body.
type dialect interface {
	declare(name, goType, value string) string
	convert(goType, value string) string
	// round keeps a product from being fused with an addition.
	round(product string) string
	function(name string) string
	// access returns the atom's value of a parameter, or one element of it.
	access(p parameter, index int) string
	add(total string, isMax bool, value string) string
	// leave ends the work on this atom.
	leave() string
	count(bin string) string
	// slot returns a coordinate of any atom or ghost.
	slot(slot string, axis int) string
	// These return the first and the last line of a loop that is not unrolled.
	repeat(times string) (head, tail string)
	neighbors(name string) (head, tail string)
}

// translator writes a kernel's body with its loops unrolled and its arrays split into scalars.
type translator struct {
	*kernel
	dialect
	counters map[types.Object]int
	added    map[string]bool
	text     strings.Builder
	looping  bool // in a loop that is not unrolled
}

func (k *kernel) body(d dialect) string {
	t := &translator{kernel: k, dialect: d, counters: map[types.Object]int{}, added: map[string]bool{}}
	t.statements(k.Body.List)
	return t.text.String()
}

func (t *translator) line(text string) { t.text.WriteString(text + "\n") }

func (t *translator) statements(list []ast.Stmt) {
	for _, statement := range list {
		t.statement(statement)
	}
}

func (t *translator) statement(statement ast.Stmt) {
	switch s := statement.(type) {
	case *ast.AssignStmt:
		t.assign(s)
	case *ast.DeclStmt:
		t.variables(s.Decl.(*ast.GenDecl))
	case *ast.ExprStmt:
		t.addition(s)
	case *ast.IfStmt:
		t.branch(s)
	case *ast.RangeStmt:
		t.loop(s)
	case *ast.ReturnStmt:
		if t.looping {
			t.refuse(s, "only an unrolled loop can return")
		}
		t.line(t.leave() + ";")
	default:
		t.refuse(s, "a kernel cannot have this statement")
	}
}

func (t *translator) branch(s *ast.IfStmt) {
	if s.Init != nil {
		t.refuse(s, "a kernel's if takes only a condition")
	}
	t.line("if (" + t.value(s.Cond) + ") {")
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

// kindOf returns the type's name, if an expression is one of the parameters.
func (t *translator) kindOf(e ast.Expr) string {
	name, _ := e.(*ast.Ident)
	return t.parameters[t.info.Uses[name]].kind
}

func (t *translator) loop(s *ast.RangeStmt) {
	var head, tail string
	switch counter, named := s.Key.(*ast.Ident); {
	case !named:
		head, tail = t.repeat(t.value(s.X))
	case t.kindOf(s.X) == "Neighbors":
		head, tail = t.neighbors(scalarName(counter.Name, -1))
	default:
		t.unroll(s, counter)
		return
	}
	defer func(outer bool) { t.looping = outer }(t.looping)
	t.looping = true
	t.line(head)
	t.statements(s.Body.List)
	t.line(tail)
}

func (t *translator) unroll(s *ast.RangeStmt, counter *ast.Ident) {
	for count := range t.integer(s.X) {
		t.counters[t.info.Defs[counter]] = count
		t.line("{")
		t.statements(s.Body.List)
		t.line("}")
	}
}

func (t *translator) variables(declaration *ast.GenDecl) {
	for _, spec := range declaration.Specs {
		names, ok := spec.(*ast.ValueSpec)
		if !ok || declaration.Tok == token.VAR && names.Values != nil {
			t.refuse(spec, "a kernel declares with const, with := or with a var that starts from zero")
		}
		for k := 0; declaration.Tok == token.VAR && k < len(names.Names); k++ {
			indexes, element := elements(t.info.TypeOf(names.Names[k]))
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
		case s.Tok == token.DEFINE && t.info.Defs[name] != nil && len(s.Lhs) == len(s.Rhs):
			t.refuseHiding(name)
			t.line(
				t.declare(scalarName(name.Name, -1), t.scalarType(name, t.info.TypeOf(name)), t.value(s.Rhs[k])) + ";",
			)
		case len(s.Lhs) > 1:
			t.refuse(s, "a kernel assigns one value at a time")
		case s.Tok == token.ASSIGN:
			t.line(t.place(target, writing) + " = " + t.value(s.Rhs[0]) + ";")
		default:
			t.line(t.place(target, writing) + " = " +
				t.binary(target, s.Tok-token.ADD_ASSIGN+token.ADD, s.Rhs[0]) + ";")
		}
	}
}

// refuseHiding keeps the scopes alike: in C++, a variable is visible in its own initial value.
func (t *translator) refuseHiding(name *ast.Ident) {
	_, outer := t.info.Defs[name].Parent().Parent().LookupParent(name.Name, name.Pos())
	if outer != nil && outer.Pos() > t.Pos() && outer.Pos() < t.End() {
		t.refuse(name, "%s hides another variable", name.Name)
	}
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
	if !ok || method.Sel.Name != "Add" {
		t.refuse(s, "the only calls that stand alone in a kernel are Add and Count")
	}
	total := t.place(method.X, adding)
	if t.added[total] || t.looping {
		t.refuse(s, "a kernel adds to each total in one place")
	}
	t.added[total] = true
	t.line(t.add(total, slices.Contains(t.maxima, total), t.value(call.Args[0])) + ";")
}
