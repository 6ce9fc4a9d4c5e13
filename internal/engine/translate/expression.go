package main

import (
	"fmt"
	"go/ast"
	exact "go/constant"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

type use int

const (
	reading use = iota
	writing
	adding
)

// place returns the scalar that a variable, an element, a constant or a pointer stands for.
func (t *translator) place(e ast.Expr, how use) string {
	if whole := t.interleavedType(e); whole != "" {
		return "load" + whole + "(&" + t.reference(e) + ")"
	}
	if t.kernel == nil {
		return t.reference(e)
	}
	index := -1
	t.scalarType(e, elementOfPointer(t.TypesInfo.TypeOf(e)))
	if indexed, ok := e.(*ast.IndexExpr); ok {
		e, index = indexed.X, t.integer(indexed.Index)
		if indexes, _ := elements(t.TypesInfo.TypeOf(e)); !slices.Contains(indexes, index) {
			t.refuse(e, "index %d is out of range", index)
		}
	}
	if row, ok := e.(*ast.IndexExpr); ok && how == reading && t.kindOf(row.X) == "Slots" && t.kernel.UsesNeighbors {
		return t.slot(t.value(row.Index), index)
	}
	member, ok := e.(*ast.SelectorExpr)
	if ok && how == reading && strings.HasSuffix(fmt.Sprint(t.TypesInfo.TypeOf(member.X)), "peratom.Neighbor") {
		return scalarName(types.ExprString(member.X), -1) + "." + t.member(member.Sel.Name)
	}
	if star, ok := e.(*ast.StarExpr); ok {
		e = star.X
	}
	if member, ok := e.(*ast.SelectorExpr); ok && how == reading && t.TypesInfo.Selections[member] != nil &&
		t.TypesInfo.TypeOf(member.X) == t.TypesInfo.TypeOf(t.kernel.Recv.List[0].Type) {
		return scalarName("k_"+member.Sel.Name, index)
	}
	name, _ := e.(*ast.Ident)
	object := t.TypesInfo.Uses[name]
	_, isCounter := t.counters[object]
	p, isParameter := t.kernel.parameters[object]
	switch isTotal := p.kind == "Sum" || p.kind == "Max"; {
	case !t.owns(object):
		t.refuse(e, "a kernel cannot reach %s like that", types.ExprString(e))
	case isCounter:
		t.refuse(e, "a loop's counter cannot be changed")
	case isTotal != (how == adding):
		t.refuse(e, "a kernel may only Add to a total")
	case isParameter && how == writing && !p.pointer:
		t.refuse(e, "%s is written, so it must be a pointer", p.name)
	case isParameter && !isTotal:
		return t.access(p, index)
	}
	return scalarName(name.Name, index)
}

// kindOf returns the type's name, if an expression is one of a kernel's parameters.
func (t *translator) kindOf(e ast.Expr) string {
	if name, ok := e.(*ast.Ident); ok && t.kernel != nil {
		return t.kernel.parameters[t.TypesInfo.Uses[name]].kind
	}
	return ""
}

func elementOfPointer(t types.Type) types.Type {
	if pointer, ok := t.(*types.Pointer); ok {
		return pointer.Elem()
	}
	return t
}

// integer evaluates an index or a loop's range.
func (t *translator) integer(e ast.Expr) int {
	if known := t.TypesInfo.Types[e].Value; known != nil {
		value, _ := exact.Int64Val(known)
		return int(value)
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if count, ok := t.counters[t.TypesInfo.Uses[e]]; ok {
			return count
		}
	case *ast.BinaryExpr:
		a, b := t.integer(e.X), t.integer(e.Y)
		value, ok := map[token.Token]int{
			token.ADD: a + b, token.SUB: a - b, token.MUL: a * b, token.QUO: a / max(b, 1), token.REM: a % max(b, 1),
		}[e.Op]
		if ok {
			return value
		}
	}
	t.refuse(e, "an index or a range must be made of constants and loop counters")
	return 0
}

func (t *translator) values(list []ast.Expr) string {
	var each []string
	for _, e := range list {
		each = append(each, t.value(e))
	}
	return strings.Join(each, ", ")
}

func (t *translator) value(e ast.Expr) string {
	if known := t.TypesInfo.Types[e]; known.Value != nil {
		return t.literal(t.scalarType(e, known.Type), known.Value)
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return t.value(e.X)
	case *ast.BinaryExpr:
		return t.binary(e.X, e.Op, e.Y)
	case *ast.UnaryExpr:
		if e.Op == token.SUB || e.Op == token.NOT {
			return "(" + e.Op.String() + t.value(e.X) + ")"
		}
	case *ast.CallExpr:
		if t.TypesInfo.Types[e.Fun].IsType() {
			to, from := t.scalarType(e, t.TypesInfo.TypeOf(e)), t.scalarType(e, t.TypesInfo.TypeOf(e.Args[0]))
			return t.convert(to, from, t.value(e.Args[0]))
		}
		if name := types.ExprString(e.Fun); gpuFunctions[name] != "" {
			return t.function(name) + "(" + t.value(e.Args[0]) + ")"
		}
	case *ast.Ident:
		if count, ok := t.counters[t.TypesInfo.Uses[e]]; ok {
			return strconv.Itoa(count)
		}
	}
	return t.place(e, reading)
}

func (t *translator) binary(left ast.Expr, op token.Token, right ast.Expr) string {
	if op == token.AND_NOT {
		t.refuse(left, "GPU code cannot use %s", op)
	}
	text := fmt.Sprintf("(%s %s %s)", t.value(left), op, t.value(right))
	if op == token.MUL && t.scalarType(left, t.TypesInfo.TypeOf(left)) == "float64" {
		return t.round(text)
	}
	return text
}

func (t *translator) literal(goType string, value exact.Value) string {
	switch goType {
	case "float64":
		return floatLiteral(value)
	case "uint64":
		number, _ := exact.Uint64Val(exact.ToInt(value))
		return t.convert(goType, goType, fmt.Sprintf("%#x", number))
	}
	return value.String()
}
