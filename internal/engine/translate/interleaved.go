package main

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// A struct that is marked //mdsync:interleaved, and each struct in it, has another layout in device memory: every
// 8-byte word is followed by that word of the warp's other threads. A warp's load or store of a member then touches
// adjacent bytes, where whole structs side by side would put each thread in a cache line of its own.

// interleaveMarked defines that form of the marked structs.
func (s *structs) interleaveMarked() {
	for _, file := range s.Syntax {
		for _, declaration := range file.Decls {
			if group, ok := declaration.(*ast.GenDecl); ok && hasMark(group.Doc, "interleaved") {
				s.interleave(group, s.TypesInfo.TypeOf(group.Specs[0].(*ast.TypeSpec).Name))
			}
		}
	}
}

// interleave also writes the functions that load and store a whole value.
func (s *structs) interleave(at ast.Node, of types.Type) (name string) {
	name = s.typeName(at, of)
	if s.interleaved[of] {
		return name
	}
	s.interleaved[of] = true
	fields := slices.Collect(of.Underlying().(*types.Struct).Fields())
	offsets := append(sizes.Offsetsof(fields), sizes.Sizeof(of))
	var members, loads, stores []string
	for k, field := range fields {
		member := lowerCamel(field.Name())
		if _, nested := field.Type().Underlying().(*types.Struct); nested {
			inner := s.interleave(at, field.Type())
			members = append(members, fmt.Sprintf("Interleaved%s %s;", inner, member))
			loads = append(loads, fmt.Sprintf("load%s(&at->%s)", inner, member))
			stores = append(stores, fmt.Sprintf("store%s(&at->%s, value.%[2]s);", inner, member))
			continue
		}
		members = append(members, fmt.Sprintf("%s %s;", s.typeName(at, field.Type()), member))
		if offsets[k+1]%8 == 0 {
			members = append(members, fmt.Sprintf("Word %sOfOthers[warpThreads - 1];", member))
		}
		loads, stores = append(loads, "at->"+member), append(stores, fmt.Sprintf("at->%s = value.%[1]s;", member))
	}
	fmt.Fprintf(&s.text, interleavedForm, name, strings.Join(members, "\n  "), sizes.Sizeof(of),
		strings.Join(loads, ", "), strings.Join(stores, "\n  "))
	return name
}

const interleavedForm = `
typedef struct {
  %[2]s
} Interleaved%[1]s;
typedef char Interleaved%[1]sHasItsSizeInGo[sizeof(Interleaved%[1]s) == %[3]d * warpThreads ? 1 : -1];

HELPER %[1]s load%[1]s(GLOBAL const Interleaved%[1]s *at) {
  return MAKE(%[1]s){%[4]s};
}

HELPER void store%[1]s(GLOBAL Interleaved%[1]s *at, %[1]s value) {
  %[5]s
}
`

// deviceType returns the name of a type's form in device memory.
func (s *structs) deviceType(at ast.Node, of types.Type) string {
	if s.interleaved[of] {
		return "Interleaved" + s.typeName(at, of)
	}
	return s.typeName(at, of)
}

// interleavedType returns the type's name if a place is a whole struct in that form, and else nothing.
func (t *translator) interleavedType(place ast.Expr) string {
	if t.kernel != nil || !t.library.interleaved[t.TypesInfo.TypeOf(place)] || t.isPrivate(place) {
		return ""
	}
	return t.library.typeName(place, t.TypesInfo.TypeOf(place))
}
