package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/mdsync/mdsync/internal/fault"
)

// compiler turns Go into code.
type compiler struct {
	*source
	*code
	*frame
	mask *node    // the lanes that run the present statement, or nil for all
	at   ast.Node // that statement
}

func (c *compiler) refuse(format string, args ...any) {
	fault.Raisef("%s: %s", c.Fset.Position(c.at.Pos()), fmt.Sprintf(format, args...))
}

// frame is one inlined call.
type frame struct {
	changing map[types.Object]bool
	// A variable that changes has a place, and any other has a value.
	places map[types.Object]place
	values map[types.Object]value

	signature *types.Signature
	entryMask *node
	arms      int    // of ifs, around the present statement
	result    value  // of a function that returns in one place
	results   *place // of any other
}

// leaving is the jump that a statement may end with: one that skips nothing but the rest of its own list.
type leaving = token.Token

const neverLeaves = token.ILLEGAL

func (c *compiler) call(function *types.Func, arguments ...value) value {
	if native := natives[function.Pkg().Name()+"."+function.Name()]; native != nil {
		return native(c.code, arguments[0].(*node))
	}
	caller := c.frame
	declaration, known := c.declarations[function]
	if !known {
		c.refuse("%s has no vector form", function.FullName())
	}
	defer func() { c.frame = caller }()
	c.frame = &frame{
		changing: c.changedIn(declaration.Body), places: map[types.Object]place{}, values: map[types.Object]value{},
		signature: function.Signature(), entryMask: c.mask,
	}
	parameters := slices.Collect(c.signature.Params().Variables())
	if c.signature.Recv() != nil {
		parameters = slices.Insert(parameters, 0, c.signature.Recv())
	}
	for k, parameter := range parameters {
		c.define(parameter, arguments[k])
	}
	c.statements(declaration.Body.List, token.RETURN)
	if c.results != nil {
		return c.load(*c.results)
	}
	return c.result
}

// changedIn finds the variables that are assigned to, or whose address is taken.
func (c *compiler) changedIn(body *ast.BlockStmt) map[types.Object]bool {
	changing := map[types.Object]bool{}
	var note func(ast.Expr)
	note = func(e ast.Expr) {
		switch e := ast.Unparen(e).(type) {
		case *ast.Ident:
			changing[c.TypesInfo.Uses[e]] = true
		case *ast.SelectorExpr:
			if !isPointer(c.TypesInfo.TypeOf(e.X)) {
				note(e.X)
			}
		}
	}
	for n := range ast.Preorder(body) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			note(n.Lhs[0]) // a new variable is no use of one
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				note(n.X)
			}
		case *ast.SelectorExpr:
			if c.takesAddress(n) {
				note(n.X)
			}
		}
	}
	return changing
}

func (c *compiler) define(variable types.Object, v value) {
	if !c.changing[variable] {
		c.values[variable] = v
		return
	}
	c.places[variable] = c.declare(variable.Type())
	c.store(c.places[variable], v)
}

func (c *compiler) statements(list []ast.Stmt, may leaving) {
	for k, statement := range list {
		if branch, ok := statement.(*ast.IfStmt); ok && branch.Else == nil && endsInAJump(branch.Body) {
			c.branch(branch, list[k+1:], may) // the rest is its else
			return
		}
		last := neverLeaves
		if k == len(list)-1 {
			last = may
		}
		c.at = statement
		c.statement(statement, last)
	}
}

func endsInAJump(block *ast.BlockStmt) bool {
	for _, last := range block.List[max(len(block.List)-1, 0):] {
		switch last.(type) {
		case *ast.ReturnStmt, *ast.BranchStmt:
			return true
		}
	}
	return false
}

func (c *compiler) statement(statement ast.Stmt, may leaving) {
	const early = "a vector kernel cannot %s from here: only as the last statement, or at the end of an outermost if"
	switch s := statement.(type) {
	case *ast.AssignStmt:
		c.assign(s)
	case *ast.DeclStmt:
		c.variables(s.Decl.(*ast.GenDecl))
	case *ast.ExprStmt:
		c.value(s.X)
	case *ast.BlockStmt:
		c.statements(s.List, may)
	case *ast.IfStmt:
		var otherwise []ast.Stmt
		if s.Else != nil {
			otherwise = []ast.Stmt{s.Else}
		}
		c.branch(s, otherwise, may)
	case *ast.RangeStmt:
		c.loop(c.scalar(s.X), func(counter *node) {
			if name, named := s.Key.(*ast.Ident); named {
				c.define(c.TypesInfo.Defs[name], counter)
			}
			c.statements(s.Body.List, token.CONTINUE)
		})
	case *ast.BranchStmt:
		if s.Tok != may || s.Label != nil {
			c.refuse(early, s.Tok)
		}
	case *ast.ReturnStmt:
		if may != token.RETURN {
			c.refuse(early, token.RETURN)
		}
		if len(s.Results) > 0 {
			c.leaveWith(c.value(s.Results[0]))
		}
	default:
		c.refuse("a vector kernel cannot have this statement")
	}
}

func (c *compiler) variables(declaration *ast.GenDecl) {
	for _, spec := range declaration.Specs {
		if declaration.Tok == token.CONST {
			return
		}
		names, ok := spec.(*ast.ValueSpec)
		if !ok || names.Values != nil || !isReal(c.TypesInfo.TypeOf(names.Type)) {
			c.refuse("a vector kernel's var is a float64 that starts from zero")
		}
		for _, name := range names.Names {
			c.define(c.TypesInfo.Defs[name], c.constant(0))
		}
	}
}

func (c *compiler) leaveWith(result value) {
	switch {
	case c.arms == 0:
		c.result = result
	case c.results == nil: // nothing is there yet that the other lanes need
		first := c.declare(c.signature.Results().At(0).Type())
		if !isReal(first.of) && first.members() == nil {
			first.mask = c.entryMask // so that an integer that differs between the lanes is refused
		}
		c.store(first, result)
		first.mask, c.results = c.entryMask, &first
	default:
		c.store(*c.results, result)
	}
}

func (c *compiler) assign(s *ast.AssignStmt) {
	for k, target := range s.Lhs {
		name, _ := target.(*ast.Ident)
		switch {
		case s.Tok == token.DEFINE && c.TypesInfo.Defs[name] != nil && len(s.Lhs) == len(s.Rhs):
			c.define(c.TypesInfo.Defs[name], c.value(s.Rhs[k]))
		case len(s.Lhs) > 1:
			c.refuse("a vector kernel assigns one value at a time")
		case s.Tok == token.ASSIGN:
			c.store(c.place(target), c.value(s.Rhs[0]))
		default:
			c.store(c.place(target), c.binary(target, s.Tok-token.ADD_ASSIGN+token.ADD, s.Rhs[0]))
		}
	}
}

func (c *compiler) branch(s *ast.IfStmt, otherwise []ast.Stmt, may leaving) {
	if s.Init != nil {
		c.statement(s.Init, neverLeaves)
	}
	condition := c.scalar(s.Cond)
	c.arm(condition, s.Body.List, may)
	if len(otherwise) > 0 {
		c.arm(c.not(condition), otherwise, may)
	}
}

// arm runs statements where a condition holds. If they are long, it jumps over them when no lane needs them.
func (c *compiler) arm(condition *node, list []ast.Stmt, may leaving) {
	outer, after := c.mask, c.newLabel()
	if condition.vector && outer != nil {
		condition = c.apply("VANDPD", condition, outer)
	}
	if condition.vector {
		c.mask = condition
	}
	skips := !condition.vector || hasCall(list)
	if skips {
		c.skipUnless(condition, after)
	}
	c.arms++
	c.statements(list, may)
	c.arms--
	if skips {
		c.label(after)
	}
	c.mask = outer
}

func hasCall(list []ast.Stmt) bool {
	for n := range ast.Preorder(&ast.BlockStmt{List: list}) {
		if _, ok := n.(*ast.CallExpr); ok {
			return true
		}
	}
	return false
}
