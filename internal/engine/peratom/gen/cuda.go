package main

import (
	"fmt"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/peratom"
)

var (
	cudaTypes = map[string]string{
		"float64": "double", "int": "Count", "int32": "int", "uint64": "Word", "bool": "bool",
	}
	cudaFunctions = map[string]string{
		"math.Sqrt": "sqrt", "math.Abs": "fabs", "math.Floor": "floor", "math.Float64bits": "bitsOf",
		"math.Float64frombits": "fromBits",
	}
)

type cuda struct{}

func (cuda) declare(name, goType, value string) string {
	return fmt.Sprintf("%s %s = %s", cudaTypes[goType], name, value)
}
func (cuda) convert(goType, value string) string           { return cudaTypes[goType] + "(" + value + ")" }
func (cuda) round(product string) string                   { return product } // the compiler is told to fuse none
func (cuda) function(name string) string                   { return cudaFunctions[name] }
func (cuda) leave() string                                 { return "return" }
func (cuda) add(total string, _ bool, value string) string { return total + " = " + value }

func (cuda) count(bin string) string           { return "countIn(partials, " + bin + ")" }
func (cuda) slot(slot string, axis int) string { return fmt.Sprintf("allX[%s].at[%d]", slot, axis) }

func (cuda) repeat(times string) (head, tail string) {
	return "#pragma unroll 1\nfor (Count left = " + times + "; left > 0; left--) {", "}"
}

func (cuda) neighbors(name string) (head, tail string) {
	return "eachNeighbor(i, NEAR_PARAMETERS, allX, allType, allMask, [&](const Neighbor &" + name + ") {", "});"
}

func (cuda) access(p parameter, index int) string {
	switch p.kind {
	case "Within":
		return "(!marked || allResult[i] != 0)"
	case "Mass", "ByType":
		return p.name + "_table[allType[i]]"
	case "Kept", "KeptScalar":
		return fmt.Sprintf("allKept[i * keptWidth + %s_offset + %d]", p.name, max(index, 0))
	}
	text := "all" + fields[fieldOf[p.kind]].accessor + "[i]"
	if index >= 0 {
		text += fmt.Sprintf(".at[%d]", index)
	}
	return text
}

func (k *kernel) cudaName() string { return k.pkg + "_" + k.name }

// cudaParameters lists them in the order in which the CUDA device's Run passes them.
func (k *kernel) cudaParameters() string {
	parameters := []string{"Count owned", "Count group", "Count keptWidth"}
	for _, c := range k.constants {
		word := cudaTypes[c.goType]
		if c.goType == "bool" || c.goType == "int32" {
			word = "Count" // every argument is 8 bytes
		}
		parameters = append(parameters, word+" "+c.name)
	}
	if k.bounded {
		parameters = append(parameters, "Count marked")
	}
	if k.social {
		parameters = append(parameters, "NEAR_ARGUMENTS")
	}
	for _, p := range k.tables {
		parameters = append(parameters, "Array<const double> "+p.name+"_table")
	}
	for one := range atom.Each(
		(&peratom.Kernel{In: k.in, Out: k.out, InOut: k.inOut, Bounded: k.bounded, Social: k.social}).Fields(),
	) {
		constness := map[bool]string{true: "const "}[(k.out|k.inOut)&one == 0]
		parameters = append(parameters,
			fmt.Sprintf("Array<%s%s> all%s", constness, fields[one].cudaType, fields[one].accessor))
	}
	return strings.Join(append(parameters, "Array<double> partials"), ",\n       ")
}

func (k *kernel) cudaSource() string {
	lines := []string{"const Count i = threadIndex();"}
	for place, total := range k.totals() {
		lines = append(lines, fmt.Sprintf("double %s = %s;",
			total, map[bool]string{true: "0", false: "-INFINITY"}[place < len(k.sums)]))
	}
	lines = append(lines, "[&] {", "if (i >= owned) return;")
	if k.out&atom.Result != 0 {
		lines = append(lines, "allResult[i] = 0;")
	}
	lines = append(lines, "if (allMask && !(allMask[i] & group)) return;")
	lines = append(append(lines, strings.Split(strings.TrimSpace(k.body(cuda{})), "\n")...), "}();")
	if totals := k.totals(); totals != nil {
		lines = append(lines, fmt.Sprintf("__shared__ TileRow tile[%d];", len(totals)),
			fmt.Sprintf("sumTile({%s}, %d, tile, partials);", strings.Join(totals, ", "), len(k.sums)))
	}

	text, depth := fmt.Sprintf("\nKERNEL(%s, %s) {\n", k.cudaName(), k.cudaParameters()), 1
	for _, line := range lines {
		if strings.HasPrefix(line, "}") {
			depth--
		}
		text += strings.Repeat("  ", depth) + line + "\n"
		if strings.HasSuffix(line, "{") {
			depth++
		}
	}
	return text + "}\n"
}
