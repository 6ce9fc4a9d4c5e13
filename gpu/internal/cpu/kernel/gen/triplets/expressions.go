package main

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
)

func isPointer(t types.Type) bool {
	_, ok := t.(*types.Pointer)
	return ok
}

// takesAddress reports whether a selector is a method with a pointer receiver, of something that is no pointer.
func (c *compiler) takesAddress(e *ast.SelectorExpr) bool {
	method, ok := c.TypesInfo.Uses[e.Sel].(*types.Func)
	return ok && method.Signature().Recv() != nil && isPointer(method.Signature().Recv().Type()) &&
		!isPointer(c.TypesInfo.TypeOf(e.X))
}

// inMemory reports whether an expression has a place.
func (c *compiler) inMemory(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return c.changing[c.TypesInfo.Uses[e]]
	case *ast.SelectorExpr:
		return isPointer(c.TypesInfo.TypeOf(e.X)) || c.inMemory(e.X)
	case *ast.IndexExpr:
		return true
	}
	return false
}

func (c *compiler) place(e ast.Expr) place {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if p, own := c.places[c.TypesInfo.Uses[e]]; own {
			return p
		}
	case *ast.SelectorExpr:
		if isPointer(c.TypesInfo.TypeOf(e.X)) {
			return c.value(e.X).(place).members()[c.memberOf(e)]
		}
		return c.place(e.X).members()[c.memberOf(e)]
	case *ast.IndexExpr:
		if elements, ok := c.value(e.X).(slice); ok {
			return c.element(elements, c.scalar(e.Index))
		}
	}
	c.refuse("a vector kernel cannot reach %s", types.ExprString(e))
	return place{}
}

func (c *compiler) memberOf(e *ast.SelectorExpr) int { return c.TypesInfo.Selections[e].Index()[0] }

func (c *compiler) scalar(e ast.Expr) *node { return c.value(e).(*node) }

func (c *compiler) value(e ast.Expr) value {
	if known := c.TypesInfo.Types[e]; known.Value != nil {
		return c.literal(known)
	}
	if c.inMemory(e) {
		return c.load(c.place(e))
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if v, own := c.values[c.TypesInfo.Uses[e]]; own {
			return v
		}
	case *ast.SelectorExpr:
		return c.value(e.X).([]value)[c.memberOf(e)]
	case *ast.CompositeLit:
		return c.each(e.Elts)
	case *ast.CallExpr:
		return c.called(e)
	case *ast.BinaryExpr:
		return c.binary(e.X, e.Op, e.Y)
	case *ast.UnaryExpr:
		switch {
		case e.Op == token.AND:
			return c.place(e.X)
		case e.Op == token.NOT:
			return c.not(c.scalar(e.X))
		case e.Op == token.SUB && isReal(c.TypesInfo.TypeOf(e)):
			return c.apply("VXORPD", c.scalar(e.X), c.bits(signBit))
		}
	}
	c.refuse("a vector kernel cannot compute %s", types.ExprString(e))
	return nil
}

func (c *compiler) each(list []ast.Expr) (values []value) {
	for _, e := range list {
		values = append(values, c.value(e))
	}
	return values
}

func (c *compiler) literal(known types.TypeAndValue) *node {
	if known.Value.Kind() == constant.Bool {
		return c.integer(map[bool]int{true: 1}[constant.BoolVal(known.Value)])
	}
	number, _ := constant.Float64Val(known.Value)
	if isReal(known.Type) {
		return c.constant(number)
	}
	return c.integer(int(number))
}

func (c *compiler) called(e *ast.CallExpr) value {
	name, _ := e.Fun.(*ast.Ident)
	var receiver []value
	if method, ok := e.Fun.(*ast.SelectorExpr); ok {
		name = method.Sel
		if c.takesAddress(method) {
			receiver = []value{c.place(method.X)}
		} else if c.TypesInfo.Selections[method] != nil {
			receiver = []value{c.value(method.X)}
		}
	}
	switch called := c.TypesInfo.Uses[name].(type) {
	case *types.Func:
		return c.call(called, append(receiver, c.each(e.Args)...)...)
	case *types.TypeName:
		if isReal(called.Type()) == isReal(c.TypesInfo.TypeOf(e.Args[0])) {
			return c.value(e.Args[0])
		}
	case *types.Builtin:
		if elements, ok := c.value(e.Args[0]).(slice); ok && called.Name() == "len" && elements.count != nil {
			return elements.count
		}
	}
	c.refuse("a vector kernel cannot compute %s", types.ExprString(e))
	return nil
}

const signBit = 1 << 63

var (
	arithmetic = map[token.Token]string{
		token.ADD: "VADDPD", token.SUB: "VSUBPD", token.MUL: "VMULPD", token.QUO: "VDIVPD",
	}
	// Only != holds for a NaN, as in Go.
	predicates = map[token.Token]int{
		token.EQL: 0, token.NEQ: 4, token.LSS: 0x11, token.LEQ: 0x12, token.GTR: 0x1e, token.GEQ: 0x1d,
	}
	logic = map[token.Token]string{token.LAND: "VANDPD", token.LOR: "VORPD"}

	integerArithmetic = map[token.Token]string{
		token.ADD: "ADDQ", token.SUB: "SUBQ", token.MUL: "IMULQ", token.LAND: "ANDQ", token.LOR: "ORQ",
	}
	integerTests = map[token.Token]string{
		token.EQL: "EQ", token.NEQ: "NE", token.LSS: "LT", token.LEQ: "LE", token.GTR: "GT", token.GEQ: "GE",
	}
)

// binary evaluates both sides, even of && and ||.
func (c *compiler) binary(left ast.Expr, op token.Token, right ast.Expr) *node {
	if op == token.ADD || op == token.SUB {
		if a, b := c.factors(right); a != nil {
			return c.fused(map[token.Token]string{token.ADD: "VFMADD", token.SUB: "VFNMADD"}[op], a, b, c.scalar(left))
		}
		if a, b := c.factors(left); a != nil {
			return c.fused(map[token.Token]string{token.ADD: "VFMADD", token.SUB: "VFMSUB"}[op], a, b, c.scalar(right))
		}
	}
	a, b := c.scalar(left), c.scalar(right)
	predicate, compares := predicates[op]
	switch reals, integers := isReal(c.TypesInfo.TypeOf(left)), !a.vector && !b.vector; {
	case reals && compares:
		return c.compare(predicate, a, b)
	case reals:
		return c.apply(arithmetic[op], a, b)
	case integers && compares:
		return c.general("CMPQ {0}, {1}; SET"+integerTests[op]+" {d}; MOVBQZX {d}, {d}", a, b)
	case integers && integerArithmetic[op] != "":
		return c.overwriting(integerArithmetic[op]+" {0}, {1}", b, a)
	case logic[op] != "":
		return c.apply(logic[op], c.asMask(a), c.asMask(b))
	}
	c.refuse("a vector kernel cannot use %s here", op)
	return nil
}

// factors returns nothing unless an expression is a product of floats.
func (c *compiler) factors(e ast.Expr) (a, b *node) {
	product, ok := ast.Unparen(e).(*ast.BinaryExpr)
	if !ok || product.Op != token.MUL || !isReal(c.TypesInfo.TypeOf(e)) || c.TypesInfo.Types[e].Value != nil {
		return nil, nil
	}
	return c.scalar(product.X), c.scalar(product.Y)
}

func (c *compiler) not(condition *node) *node {
	if condition.vector {
		return c.apply("VXORPD", condition, c.bits(^uint64(0)))
	}
	return c.overwriting("XORQ $1, {0}", condition)
}

func (c *compiler) asMask(condition *node) *node {
	if condition.vector {
		return condition
	}
	word, _ := c.declare(types.Typ[types.Int64]).access()
	return c.vector("MOVQ {0}, "+word+"; NEGQ "+word+"; VBROADCASTSD "+word+", {d}", condition)
}
