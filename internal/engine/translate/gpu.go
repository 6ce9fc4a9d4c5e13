package main

import (
	"fmt"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/atom"
)

var gpuFunctions = map[string]string{
	"math.Sqrt": "sqrt", "math.Abs": "fabs", "math.Floor": "floor", "math.Float64bits": "bitsOf",
	"math.Float64frombits": "fromBits",
}

// gpu is the C that gpu/internal/kernels/source/common.h describes.
type gpu struct{}

func (gpu) declare(name, goType, value string) string {
	return fmt.Sprintf("%s %s = %s", basicTypes[goType], name, value)
}

func (gpu) convert(to, from, value string) string {
	if saturating := map[string]string{"int": "toCount", "int32": "toInt"}[to]; saturating != "" && from == "float64" {
		return saturating + "(" + value + ")"
	}
	return "((" + basicTypes[to] + ")" + value + ")"
}

func (gpu) round(product string) string                   { return product } // the compiler is told to fuse none
func (gpu) function(name string) string                   { return gpuFunctions[name] }
func (gpu) member(name string) string                     { return lowerCamel(name) }
func (gpu) leave() string                                 { return "break" }
func (gpu) add(total string, _ bool, value string) string { return total + " = " + value }

func (gpu) count(bin string) string           { return "countIn(partials, " + bin + ")" }
func (gpu) addIn(arguments string) string     { return "addIn(partials, " + arguments + ")" }
func (gpu) slot(slot string, axis int) string { return fmt.Sprintf("allX[%s].at[%d]", slot, axis) }

func (gpu) repeat(times string) (head, tail string) {
	return "#pragma unroll 1\nfor (Count left = " + times + "; left > 0; left--) {", "}"
}

// countedLoop counts in 32 bits, as a slice's length does.
func countedLoop(counter, times string) (head, tail string) {
	return fmt.Sprintf("#pragma unroll 1\nfor (int %s = 0, end = %s; %[1]s < end; %[1]s++) {", counter, times), "}"
}

func (gpu) neighbors(name string) (head, tail string) {
	return "{\nSearch search = {0, 0, 0};\nNeighbor " + name + ";\n#pragma unroll 1\n" +
		"while (nextNeighbor(&search, &" + name + ", i, NEAR_PARAMETERS, allX, allType, allMask)) {", "}\n}"
}

func (gpu) access(p parameter, index int) string {
	switch p.kind {
	case "Within":
		return "(!marked || allResult[i] != 0)"
	case "Mass", "ByType":
		return p.name + "_table[allType[i]]"
	case "PerAtomState", "PerAtomScalar":
		return fmt.Sprintf("allPerAtomState[i * stateWidth + %s_offset + %d]", p.name, max(index, 0))
	}
	text := "all" + fields[fieldOf[p.kind]].accessor + "[i]"
	if index >= 0 {
		text += fmt.Sprintf(".at[%d]", index)
	}
	return text
}

func (k *kernel) gpuName() string { return k.Package.Name + "_" + k.name }

// gpuParameters lists them in the order in which the GPU device's Run passes them.
func (k *kernel) gpuParameters() string {
	parameters := []string{"Count owned", "Count group", "Count stateWidth"}
	for _, c := range k.constants {
		word := basicTypes[c.goType]
		if c.goType == "bool" || c.goType == "int32" {
			word = "Count" // every argument is 8 bytes
		}
		parameters = append(parameters, word+" "+c.name)
	}
	if k.Bounded {
		parameters = append(parameters, "Count marked")
	}
	if k.UsesNeighbors {
		parameters = append(parameters, "NEAR_ARGUMENTS")
	}
	for _, p := range k.tables {
		parameters = append(parameters, "ARRAY(const double) "+p.name+"_table")
	}
	for one := range atom.Each(k.Fields()) {
		constness := map[bool]string{true: "const "}[(k.Out|k.InOut)&one == 0]
		parameters = append(parameters,
			fmt.Sprintf("ARRAY(%s%s) all%s", constness, fields[one].gpuType, fields[one].accessor))
	}
	return strings.Join(append(parameters, "ARRAY(double) partials"), ",\n       ")
}

func (k *kernel) gpuSource() string {
	totals := k.totals()
	text := fmt.Sprintf("KERNEL(%s)(%s) {\nconst Count i = threadIndex();\n", k.gpuName(), k.gpuParameters())
	for place, total := range totals {
		text += fmt.Sprintf("double %s = emptyTotal(%t);\n", total, place < len(k.sums))
	}
	// A thread that is done with its atom must still reach the tile's barrier.
	text += "do {\nif (i >= owned) break;\n"
	if k.Out&atom.Result != 0 {
		text += "allResult[i] = 0;\n"
	}
	text += "if (allMask && !(allMask[i] & group)) break;\n" + k.body(gpu{}) + "} while (false);\n"
	if totals != nil {
		text += fmt.Sprintf("SHARED double tile[%d * tileRow];\n", len(totals))
		for place, total := range totals {
			text += fmt.Sprintf("tile[%d * tileRow + placeInBlock()] = %s;\n", place, total)
		}
		text += fmt.Sprintf("sumTile(owned, tile, %d, %d, partials);\n", len(totals), len(k.sums))
	}
	includes := "#include \"tiles.h\"\n"
	if k.UsesNeighbors {
		includes += "#include \"near.h\"\n"
	}
	return includes + "\n" + indented(text+"}\n")
}

func indented(code string) (text string) {
	depth := 0
	for line := range strings.Lines(code) {
		if strings.HasPrefix(line, "}") {
			depth--
		}
		text += strings.Repeat("  ", depth) + line
		if strings.HasSuffix(line, "{\n") {
			depth++
		}
	}
	return text
}
