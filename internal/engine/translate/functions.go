package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// library is a package of plain functions in C.
//
// OpenCL C 1.2 needs to know whether a pointer leads to device memory or to a thread's own variable. A function is
// written for device memory, and again for each other way in which it is called.
type library struct {
	*structs
	declarations       map[*types.Func]*ast.FuncDecl
	written            map[string]bool
	prototypes, bodies strings.Builder
}

// functionsOf translates a package. A function marked //mdsync:native is only declared, and is written by hand in C.
// One marked //mdsync:host is left out. It also returns the names of those marked //mdsync:style.
func functionsOf(pkg *packages.Package) (header string, styles []string) {
	l := &library{structs: newStructs(pkg), declarations: map[*types.Func]*ast.FuncDecl{}, written: map[string]bool{}}
	l.interleaveMarked()
	var functions []*types.Func
	for _, file := range pkg.Syntax {
		for _, declaration := range file.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok && !hasMark(function.Doc, "host") {
				functions = append(functions, pkg.TypesInfo.Defs[function.Name].(*types.Func))
				l.declarations[functions[len(functions)-1]] = function
			}
		}
	}
	for _, function := range functions {
		l.instance(function, make([]bool, len(parametersOf(function))))
		if hasMark(l.declarations[function].Doc, "style") {
			styles = append(styles, function.Name())
		}
	}
	return fmt.Sprintf("#include \"common.h\"\n\n%s%s\n%s%s", sliceMacro, &l.text, &l.prototypes, &l.bodies), styles
}

func parametersOf(function *types.Func) []*types.Var {
	variables := slices.Collect(function.Signature().Params().Variables())
	if receiver := function.Signature().Recv(); receiver != nil {
		return slices.Insert(variables, 0, receiver)
	}
	return variables
}

// instance returns the name of a function for some private pointers, and writes it at its first use.
func (l *library) instance(function *types.Func, private []bool) string {
	name := function.Name()
	if receiver := function.Signature().Recv(); receiver != nil {
		name = elementOfPointer(receiver.Type()).(*types.Named).Obj().Name() + "_" + name
	}
	name = l.Name + "_" + name
	for k, own := range private {
		if own {
			name += fmt.Sprint("_private", k)
		}
	}
	if !l.written[name] {
		l.written[name] = true
		l.write(name, function, private)
	}
	return name
}

func (l *library) write(name string, function *types.Func, private []bool) {
	declaration, results, result := l.declarations[function], function.Signature().Results(), "void"
	t := &translator{
		source: l.source, dialect: gpu{}, declaration: declaration, library: l, private: map[types.Object]bool{},
	}
	if results.Len() > 1 || results.Len() == 1 && (results.At(0).Name() != "" || isPointer(results.At(0).Type())) {
		l.refuse(declaration, "a function has at most one result, which has no name and is no pointer")
	} else if results.Len() == 1 {
		result = l.typeName(declaration, results.At(0).Type())
	}
	var parameters []string
	for k, parameter := range parametersOf(function) {
		t.private[parameter] = private[k]
		parameters = append(parameters, l.variable(declaration, parameter, private[k]))
	}
	signature := fmt.Sprintf("HELPER %s %s(%s)", result, name, strings.Join(parameters, ", "))
	l.prototypes.WriteString(signature + ";\n")
	if !hasMark(declaration.Doc, "native") {
		t.block(signature+" {", "}", declaration.Body.List...)
		l.bodies.WriteString("\n" + indented(t.text.String()))
	}
}

// variable returns a variable's type and name.
func (l *library) variable(at ast.Node, variable types.Object, private bool) string {
	name, kind := scalarName(variable.Name(), -1), l.typeName(at, elementOfPointer(variable.Type()))
	switch {
	case !isPointer(variable.Type()):
		return kind + " " + name
	case private:
		return kind + " *" + name
	}
	return "GLOBAL " + l.deviceType(at, elementOfPointer(variable.Type())) + " *" + name
}

func isPointer(t types.Type) bool { return elementOfPointer(t) != t }

// leadsToPrivate reports whether a value is a pointer to a thread's own variable.
func (t *translator) leadsToPrivate(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return t.private[t.TypesInfo.Uses[e]]
	case *ast.UnaryExpr:
		return e.Op == token.AND && t.isPrivate(e.X)
	}
	return false
}

// isPrivate reports whether a place is a thread's own variable, or part of one.
func (t *translator) isPrivate(place ast.Expr) bool {
	switch e := ast.Unparen(place).(type) {
	case *ast.IndexExpr: // of a slice
		return false
	case *ast.SelectorExpr:
		if isPointer(t.TypesInfo.TypeOf(e.X)) {
			return t.leadsToPrivate(e.X)
		}
		return t.isPrivate(e.X)
	}
	return true
}

// reference is place for a function, where it may also be a struct's value or a call's.
func (t *translator) reference(e ast.Expr) string {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if t.owns(t.TypesInfo.Uses[e]) {
			return scalarName(e.Name, -1)
		}
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return "(&" + t.reference(e.X) + ")"
		}
	case *ast.IndexExpr:
		if _, isSlice := t.TypesInfo.TypeOf(e.X).(*types.Slice); isSlice {
			return "ELEMENT(" + t.value(e.X) + ", " + t.value(e.Index) + ")"
		}
	case *ast.SelectorExpr:
		dot := map[bool]string{false: ".", true: "->"}[isPointer(t.TypesInfo.TypeOf(e.X))]
		return t.reference(e.X) + dot + t.member(e.Sel.Name)
	case *ast.CompositeLit:
		return "(MAKE(" + t.library.typeName(e, t.TypesInfo.TypeOf(e)) + "){" + t.values(e.Elts) + "})"
	case *ast.CallExpr:
		return t.call(e)
	}
	t.refuse(e, "a function cannot reach %s like that", types.ExprString(e))
	return ""
}

func (t *translator) call(e *ast.CallExpr) string {
	if types.ExprString(e.Fun) == "len" {
		return t.value(e.Args[0]) + ".count"
	}
	called, _ := e.Fun.(*ast.Ident)
	method, isMethod := e.Fun.(*ast.SelectorExpr)
	if isMethod {
		called = method.Sel
	}
	function, _ := t.TypesInfo.Uses[called].(*types.Func)
	if t.library.declarations[function] == nil {
		t.refuse(e, "a function cannot call %s", types.ExprString(e.Fun))
	}
	var arguments []string
	var private []bool
	if isMethod {
		receiver, own := t.value(method.X), false
		switch wanted, given := isPointer(parametersOf(function)[0].Type()), isPointer(t.TypesInfo.TypeOf(method.X)); {
		case wanted && given:
			own = t.leadsToPrivate(method.X)
		case wanted:
			receiver, own = "&"+t.reference(method.X), t.isPrivate(method.X)
		case given:
			receiver = "*" + receiver
		}
		arguments, private = append(arguments, receiver), append(private, own)
	}
	for _, argument := range e.Args {
		arguments, private = append(arguments, t.value(argument)), append(private, t.leadsToPrivate(argument))
	}
	return t.library.instance(function, private) + "(" + strings.Join(arguments, ", ") + ")"
}
