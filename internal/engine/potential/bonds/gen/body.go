package main

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strconv"
	"strings"
)

func (t *translator) line(text string) {
	t.functions.WriteString(strings.Repeat("  ", t.depth) + text + "\n")
}

func (t *translator) block(head string, body *ast.BlockStmt) {
	t.line(head + "{")
	t.depth++
	for _, statement := range body.List {
		t.statement(statement)
	}
	t.depth--
	t.line("}")
}

func (t *translator) statement(statement ast.Stmt) {
	switch s := statement.(type) {
	case *ast.AssignStmt:
		t.assign(s)
	case *ast.ExprStmt:
		t.line(t.value(s.X) + ";")
	case *ast.ReturnStmt:
		t.line("return " + t.values(s.Results) + ";")
	case *ast.BranchStmt:
		if s.Label != nil || s.Tok != token.CONTINUE {
			t.refuse(s, "jump but continue")
		}
		t.line("continue;")
	case *ast.IfStmt:
		if s.Else != nil {
			t.refuse(s, "else")
		}
		if s.Init != nil {
			t.block("", &ast.BlockStmt{List: []ast.Stmt{s.Init, &ast.IfStmt{Cond: s.Cond, Body: s.Body}}})
		} else {
			t.block("if ("+t.value(s.Cond)+") ", s.Body)
		}
	case *ast.RangeStmt:
		if s.Key == nil || t.typeName(s, t.TypesInfo.TypeOf(s.X)) != "int" {
			t.refuse(s, "loop but a counter's over a number")
		}
		t.line("#pragma unroll 1")
		t.block(fmt.Sprintf("for (int %s = 0, end = %s; %[1]s < end; %[1]s++) ", t.value(s.Key), t.value(s.X)), s.Body)
	default:
		t.refuse(s, "such statement")
	}
}

func (t *translator) assign(s *ast.AssignStmt) {
	if len(s.Lhs) == 1 && s.Tok != token.DEFINE {
		t.line(fmt.Sprintf("%s %s %s;", t.value(s.Lhs[0]), s.Tok, t.value(s.Rhs[0])))
		return
	}
	for k, target := range s.Lhs {
		name, _ := target.(*ast.Ident)
		variable := t.TypesInfo.Defs[name]
		if variable == nil || len(s.Lhs) != len(s.Rhs) {
			t.refuse(s, "assignment of several values but to new variables")
			return
		}
		// In C++, a variable is visible in its own initial value.
		scope, outer := variable.Parent().Parent().LookupParent(name.Name, name.Pos())
		if outer != nil && scope != t.Types.Scope() && scope != types.Universe {
			t.refuse(s, "variable that hides another")
		}
		t.line(fmt.Sprintf("%s %s = %s;", t.typeName(s, variable.Type()), t.value(name), t.value(s.Rhs[k])))
	}
}

func (t *translator) values(list []ast.Expr) string {
	var each []string
	for _, e := range list {
		each = append(each, t.value(e))
	}
	return strings.Join(each, ", ")
}

func (t *translator) value(e ast.Expr) string {
	if known := t.TypesInfo.Types[e]; known.Value != nil && t.typeName(e, known.Type) == "double" {
		number, _ := constant.Float64Val(known.Value)
		return "(" + strconv.FormatFloat(number, 'e', -1, 64) + ")"
	} else if known.Value != nil {
		return "(" + known.Value.String() + ")"
	}
	switch e := e.(type) {
	case *ast.Ident:
		if used := t.TypesInfo.Uses[e]; used != nil && used.Parent() == t.Types.Scope() {
			t.refuse(e, "variable of the package")
		}
		return e.Name + "_"
	case *ast.ParenExpr:
		return t.value(e.X)
	case *ast.BinaryExpr:
		return fmt.Sprintf("(%s %s %s)", t.value(e.X), e.Op, t.value(e.Y))
	case *ast.UnaryExpr:
		return "(" + e.Op.String() + t.value(e.X) + ")"
	case *ast.IndexExpr:
		return t.value(e.X) + "[" + t.value(e.Index) + "]"
	case *ast.SelectorExpr:
		return t.value(e.X) + map[bool]string{false: ".", true: "->"}[t.isPointer(e.X)] + t.value(e.Sel)
	case *ast.CompositeLit:
		return t.typeName(e, t.TypesInfo.TypeOf(e)) + "{" + t.values(e.Elts) + "}"
	case *ast.CallExpr:
		return t.call(e)
	}
	t.refuse(e, "such expression")
	return ""
}

func (t *translator) isPointer(e ast.Expr) bool {
	_, is := t.TypesInfo.TypeOf(e).(*types.Pointer)
	return is
}

var library = map[string]string{"len": "length", "math.Sqrt": "sqrt"}

func (t *translator) call(e *ast.CallExpr) string {
	name, arguments := types.ExprString(e.Fun), t.values(e.Args)
	if library[name] != "" {
		return library[name] + "(" + arguments + ")"
	}
	called, _ := e.Fun.(*ast.Ident)
	method, isMethod := e.Fun.(*ast.SelectorExpr)
	if isMethod {
		called = method.Sel
	}
	function, ok := t.TypesInfo.Uses[called].(*types.Func)
	if !ok || function.Pkg() != t.Types {
		t.refuse(e, "call of "+name)
	}
	if isMethod {
		_, wantsPointer := function.Signature().Recv().Type().(*types.Pointer)
		reach := map[[2]bool]string{{true, false}: "&", {false, true}: "*"}[[2]bool{
			wantsPointer, t.isPointer(method.X),
		}]
		arguments = strings.TrimSuffix(reach+t.value(method.X)+", "+arguments, ", ")
	}
	return functionName(function) + "(" + arguments + ")"
}
