package main

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/packages"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/md"
)

// field says how each language reaches a per-atom array.
type field struct {
	constant, accessor, gpuType string
	writable                    bool
}

var fields = map[md.Field]field{
	md.ID:             {"md.ID", "ID", "int", false},
	md.Type:           {"md.Type", "Type", "int", false},
	md.Mask:           {"md.Mask", "Mask", "unsigned", false},
	md.Image:          {"md.Image", "Image", "Image", false},
	md.X:              {"md.X", "X", "Vec", true},
	md.V:              {"md.V", "V", "Vec", true},
	md.F:              {"md.F", "F", "Vec", true},
	md.Energy:         {"md.Energy", "Energy", "double", false},
	atom.Virial:       {"atom.Virial", "Virial", "Tensor", false},
	atom.PerAtomState: {"atom.PerAtomState", "PerAtomState", "double", true},
	atom.Result:       {"atom.Result", "Result", "double", true},
	atom.Stack:        {"atom.Stack", "Stack", "Stack", true},
}

// fieldOf gives the field behind each of peratom's parameter types.
var fieldOf = map[string]md.Field{
	"ID": md.ID, "Image": md.Image, "Position": md.X, "Velocity": md.V, "Force": md.F, "Energy": md.Energy,
	"Virial": atom.Virial, "Result": atom.Result, "Mass": md.Type, "ByType": md.Type, "PerAtomState": atom.PerAtomState,
	"PerAtomScalar": atom.PerAtomState, "Type": md.Type, "Operand": atom.Result, "Stack": atom.Stack,
	"NewStack": atom.Stack,
}

// parameter is one of a kernel's.
type parameter struct {
	name, kind string // kind is the type's name in peratom
	pointer    bool
}

// constant is one scalar that a launch passes.
type constant struct {
	name, goType string
	source       string // its value in the launcher
}

// kernel is one //mdsync:kernel method.
type kernel struct {
	*ast.FuncDecl
	source
	peratom.Kernel // its fields and flags

	name         string
	parameters   map[types.Object]parameter
	extras       []parameter // those that are arguments of the launcher
	constants    []constant
	tables       []parameter
	sums, maxima []string
}

func kernelsIn(pkg *packages.Package) (kernels []*kernel) {
	for _, file := range pkg.Syntax {
		for _, declaration := range file.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok && hasMark(function.Doc, "kernel") {
				kernels = append(kernels, newKernel(source{pkg}, function))
			}
		}
	}
	return kernels
}

func newKernel(from source, function *ast.FuncDecl) *kernel {
	k := &kernel{FuncDecl: function, source: from, parameters: map[types.Object]parameter{}}
	k.readReceiver()
	for _, group := range function.Type.Params.List {
		for _, name := range group.Names {
			k.readParameter(name, group.Type)
		}
	}
	if k.Counts && k.totals() != nil {
		k.refuse(k, "a kernel with a Histogram has no other totals")
	}
	return k
}

// scalarName names a variable, or one element of it. No name of the generator's own has an underscore.
func scalarName(name string, index int) string {
	if index < 0 {
		return name + "_"
	}
	return fmt.Sprint(name, "_", index)
}

// elements returns the indexes of an array, or just −1 for a scalar, and their type.
func elements(t types.Type) (indexes []int, element types.Type) {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	array, ok := t.Underlying().(*types.Array)
	if !ok {
		return []int{-1}, t
	}
	for index := range int(array.Len()) {
		indexes = append(indexes, index)
	}
	return indexes, array.Elem()
}

var scalarTypes = []string{"float64", "int", "int32", "uint64", "bool"}

func (s source) scalarType(node ast.Node, t types.Type) string {
	name := types.Default(t).Underlying().String()
	if !slices.Contains(scalarTypes, name) {
		s.refuse(node, "GPU code cannot use the type %s", t)
	}
	return name
}

func (k *kernel) readReceiver() {
	var constants *types.Struct
	if k.Recv != nil && k.Type.Results == nil {
		constants, _ = k.TypesInfo.TypeOf(k.Recv.List[0].Type).Underlying().(*types.Struct)
	}
	if constants == nil {
		k.refuse(k, "a kernel is a method of a struct, not of a pointer, and returns nothing")
		return
	}
	k.name = types.ExprString(k.Recv.List[0].Type)
	for member := range constants.Fields() {
		indexes, element := elements(member.Type())
		for _, index := range indexes {
			source := "k." + member.Name()
			if index >= 0 {
				source += fmt.Sprintf("[%d]", index)
			}
			k.constants = append(k.constants, constant{
				scalarName("k_"+member.Name(), index), k.scalarType(k.Recv, element), source,
			})
		}
	}
}

func (k *kernel) readParameter(name *ast.Ident, written ast.Expr) {
	p := parameter{name: name.Name}
	if star, ok := written.(*ast.StarExpr); ok {
		written, p.pointer = star.X, true
	}
	array, isArray := written.(*ast.ArrayType)
	if isArray {
		written = array.Elt
	}
	if selector, ok := written.(*ast.SelectorExpr); ok {
		p.kind = selector.Sel.Name
	}
	k.parameters[k.TypesInfo.Defs[name]] = p

	switch field := fieldOf[p.kind]; {
	case p.pointer && (p.kind == "Sum" || p.kind == "Max"):
		totals := map[string]*[]string{"Sum": &k.sums, "Max": &k.maxima}[p.kind]
		indexes, _ := elements(k.TypesInfo.TypeOf(name))
		for _, index := range indexes {
			*totals = append(*totals, scalarName(p.name, index))
		}
	case isArray || field == 0 && launcherTypes[p.kind] == "" && p.kind != "Slots" ||
		p.pointer && !fields[field].writable:
		k.refuse(name, "a kernel cannot take %s like that: see package peratom", p.name)
	case p.pointer && (p.kind == "Result" || p.kind == "NewStack"):
		k.Out |= field
	case p.pointer:
		k.InOut |= field
	default:
		k.In |= field
	}
	switch p.kind {
	case "Mass", "ByType":
		k.tables = append(k.tables, p)
	case "PerAtomState", "PerAtomScalar":
		k.constants = append(k.constants, constant{p.name + "_offset", "int", p.name + ".Offset"})
	case "Within":
		k.Bounded = true
	case "Neighbors":
		k.UsesNeighbors = true
	case "Histogram", "BinSums":
		k.Counts, k.Weighted = true, p.kind == "BinSums"
	}
	if launcherTypes[p.kind] != "" {
		k.extras = append(k.extras, p)
	}
}

func (k *kernel) totals() []string { return slices.Concat(k.sums, k.maxima) }
