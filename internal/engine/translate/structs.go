package main

import (
	"fmt"
	"go/ast"
	exact "go/constant"
	"go/types"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/tools/go/packages"
)

// A stride lets adjacent threads keep their elements side by side.
const sliceMacro = "#define ELEMENT(slice, k) (slice).first[(k) * (slice).stride]\n"

// basicTypes are those that a struct may hold. Code has only the scalarTypes.
var basicTypes = map[string]string{
	"float64": "double", "float32": "float", "int": "Count", "int64": "Count", "int32": "int", "uint64": "Word",
	"uint32": "unsigned", "bool": "bool",
}

// Every processor that mdsync runs on lays structs out alike.
var sizes = types.SizesFor("gc", "amd64")

// structs writes Go's types in C. Each is defined at its first use, which puts it after those that it holds.
type structs struct {
	source
	defined     map[string]bool
	alignment   map[string]int64
	interleaved map[types.Type]bool
	text        strings.Builder
}

func newStructs(pkg *packages.Package) *structs {
	return &structs{
		source: source{pkg}, defined: map[string]bool{}, alignment: map[string]int64{},
		interleaved: map[types.Type]bool{},
	}
}

// layoutOf translates a package's constants and types.
func layoutOf(pkg *packages.Package) (constants, definitions string) {
	s := newStructs(pkg)
	for _, file := range pkg.Syntax {
		for _, declaration := range file.Decls {
			group, ok := declaration.(*ast.GenDecl)
			if !ok {
				s.refuse(declaration, "a layout has no functions")
			}
			for _, spec := range group.Specs {
				switch spec := spec.(type) {
				case *ast.ValueSpec:
					constants += s.constants(spec)
				case *ast.TypeSpec:
					s.alignment[spec.Name.Name] = alignmentOf(group)
					s.typeName(spec, pkg.TypesInfo.TypeOf(spec.Name))
				}
			}
		}
	}
	return constants, strings.TrimPrefix(s.text.String(), "\n")
}

func alignmentOf(group *ast.GenDecl) (bytes int64) {
	if group.Doc != nil {
		_, _ = fmt.Sscanf(group.Doc.List[len(group.Doc.List)-1].Text, "//mdsync:align %d", &bytes) // else 0
	}
	return bytes
}

func (s *structs) constants(spec *ast.ValueSpec) (text string) {
	for _, name := range spec.Names {
		value, ok := s.TypesInfo.Defs[name].(*types.Const)
		switch {
		case !ok:
			s.refuse(name, "a layout has no variables")
		case value.Type() == types.Typ[types.Float64]:
			text += fmt.Sprintf("#define %s %s\n", lowerCamel(name.Name), floatLiteral(value.Val()))
		default:
			text += fmt.Sprintf("enum { %s = %s };\n", lowerCamel(name.Name), value.Val())
		}
	}
	return text
}

func floatLiteral(value exact.Value) string {
	number, _ := exact.Float64Val(value)
	return strconv.FormatFloat(number, 'e', -1, 64)
}

// lowerCamel turns Go's names into C's: ID becomes id, PerUnit perUnit, and RPhi rPhi.
func lowerCamel(name string) string {
	capitals := strings.IndexFunc(name+"0", func(r rune) bool { return !unicode.IsUpper(r) })
	if capitals > 1 && capitals < len(name) && unicode.IsLower(rune(name[capitals])) {
		capitals-- // the last one starts the next word
	}
	return strings.ToLower(name[:capitals]) + name[capitals:]
}

func (s *structs) typeName(at ast.Node, of types.Type) string {
	switch of := types.Default(of).(type) {
	case *types.Basic:
		if basicTypes[of.Name()] != "" {
			return basicTypes[of.Name()]
		}
	case *types.TypeParam: // Real, which each program defines
		return of.Obj().Name()
	case *types.Slice:
		element := s.typeName(at, of.Elem())
		if !s.defined[element+"Slice"] {
			s.defined[element+"Slice"] = true
			fmt.Fprintf(&s.text, "\ntypedef struct {\n  GLOBAL %s *first;\n  int count;\n  Count stride;\n} %sSlice;\n",
				s.deviceType(at, of.Elem()), element)
		}
		return element + "Slice"
	case interface {
		types.Type
		Obj() *types.TypeName
	}:
		return s.define(at, of.Obj().Name(), of)
	}
	s.refuse(at, "GPU code cannot use the type %s", of)
	return ""
}

// define wraps a named array in a struct, so that C copies it as Go does.
func (s *structs) define(at ast.Node, name string, of types.Type) string {
	name = strings.ToUpper(name[:1]) + name[1:]
	if s.defined[name] {
		return name
	}
	var members string
	switch underlying := of.Underlying().(type) {
	case *types.Struct:
		for member := range underlying.Fields() {
			members += s.member(at, lowerCamel(member.Name()), member.Type())
		}
	case *types.Array:
		members = s.member(at, "at", underlying)
	default:
		return s.typeName(at, underlying)
	}
	s.defined[name] = true
	aligned := ""
	if s.alignment[name] > 0 {
		aligned = fmt.Sprintf("ALIGNED(%d) ", s.alignment[name])
	}
	fmt.Fprintf(&s.text, "\ntypedef struct %s{\n%s} %s;\n", aligned, members, name)
	if !strings.Contains(members, "  bool ") { // whose size OpenCL leaves open, so it cannot be shared
		fmt.Fprintf(&s.text, "typedef char %sHasItsSizeInGo[sizeof(%[1]s) == %s ? 1 : -1];\n", name, s.size(name, of))
	}
	return name
}

func (s *structs) member(at ast.Node, name string, of types.Type) string {
	if array, ok := of.(*types.Array); ok {
		return fmt.Sprintf("  %s %s[%d];\n", s.typeName(at, array.Elem()), name, array.Len())
	}
	return fmt.Sprintf("  %s %s;\n", s.typeName(at, of), name)
}

// size returns the bytes from one element to the next, as a C expression. The host pads up to the alignment.
func (s *structs) size(name string, of types.Type) string {
	padded := func(of types.Type) int64 {
		unit := max(s.alignment[name], 1)
		return (sizes.Sizeof(of) + unit - 1) / unit * unit
	}
	if generic, ok := of.(*types.Named); ok && generic.TypeParams().Len() > 0 {
		with := func(real types.BasicKind) int64 {
			instance, _ := types.Instantiate(nil, of, []types.Type{types.Typ[real]}, false) // only validation fails
			return padded(instance)
		}
		return fmt.Sprintf("(sizeof(Real) == 4 ? %d : %d)", with(types.Float32), with(types.Float64))
	}
	return fmt.Sprint(padded(of))
}
