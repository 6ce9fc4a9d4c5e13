// Package kernels holds the one source of the GPU's kernels, and prepares it for CUDA's or OpenCL's compiler.
//
// A .cl file in source/ has kernels that a run needs together. A line such as
//
//	// Variants: Plain|Tally Mixed|Double
//
// makes a program of it for each combination of those choices. The program for Tally and Mixed has WITH_TALLY and
// WITH_MIXED defined as 1 and the others as 0, and its kernels' names end in TallyMixed.
// source/common.h describes the language.
package kernels

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mdsync/mdsync/internal/fault"
)

//go:embed source
var files embed.FS

// Backend is a compiler of the kernels.
type Backend struct {
	header string
	// WarpThreads is the adjacent threads that vote together, and whose lists and SNAP tables are interleaved.
	WarpThreads int
}

var (
	CUDA = Backend{"cuda.h", 32}
	// OpenCL's warps meet in local memory, so any hardware can run them. AMD's is the widest, and sets their size.
	OpenCL = Backend{"opencl.h", 64}
)

// Program is one variant of a file, and what a compiler takes at once.
type Program struct {
	File    string
	Variant []string
	Kernels []Kernel
	choices []string // of all the file's variants
}

// Kernel is one of a program's.
type Kernel struct {
	Family     string // its name in the source
	Name       string // with the variant's
	Parameters string
}

var (
	variantsLine = regexp.MustCompile(`(?m)^// Variants: (.+)$`)
	kernelHead   = regexp.MustCompile(`KERNEL\((\w+)\)\(([^{]+)\) \{`)
)

func read(name string) string { return string(fault.Must(files.ReadFile("source/" + name))) }

func glob(pattern string) []string { return fault.Must(fs.Glob(files, pattern)) }

// Programs lists all of them.
var Programs = sync.OnceValue(func() (programs []*Program) {
	for _, path := range slices.Concat(glob("source/*.cl"), glob("source/styles/*.cl")) {
		programs = append(programs, variantsOf(strings.TrimPrefix(path, "source/"))...)
	}
	return programs
})

func variantsOf(file string) (programs []*Program) {
	text, variants := read(file), [][]string{nil}
	var choices []string
	if line := variantsLine.FindStringSubmatch(text); line != nil {
		for group := range strings.FieldsSeq(line[1]) {
			var longer [][]string
			for choice := range strings.SplitSeq(group, "|") {
				choices = append(choices, choice)
				for _, start := range variants {
					longer = append(longer, append(slices.Clone(start), choice))
				}
			}
			variants = longer
		}
	}
	heads := kernelHead.FindAllStringSubmatch(text, -1)
	for _, variant := range variants {
		p := &Program{File: file, Variant: variant, choices: choices}
		for _, head := range heads {
			p.Kernels = append(p.Kernels, Kernel{head[1], head[1] + strings.Join(variant, ""), head[2]})
		}
		programs = append(programs, p)
	}
	return programs
}

// ProgramOf returns the program that has a kernel.
func ProgramOf(kernel string) *Program {
	for _, p := range Programs() {
		if slices.ContainsFunc(p.Kernels, func(k Kernel) bool { return k.Name == kernel }) {
			return p
		}
	}
	fault.Raise(Missing(kernel))
	return nil
}

// Missing is the error for a kernel that no program has.
func Missing(kernel string) error {
	return fmt.Errorf("there is no GPU kernel %s: run go generate ./internal/style", kernel)
}

// Digest changes whenever any kernel does.
var Digest = sync.OnceValue(func() string {
	hash := sha256.New()
	for _, path := range slices.Concat(glob("source/*.*"), glob("source/styles/*")) {
		hash.Write(fault.Must(files.ReadFile(path)))
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
})

// String names the program for a message.
func (p *Program) String() string { return strings.Join(append([]string{p.File}, p.Variant...), " ") }

// Source returns the program's whole text. It leaves no choice defined, so another program may follow it.
func (p *Program) Source(backend Backend) string {
	var text, ending strings.Builder
	define := func(name string, value any) {
		fmt.Fprintf(&text, "#define %s %v\n", name, value)
		fmt.Fprintf(&ending, "#undef %s\n", name)
	}
	define("warpThreads", backend.WarpThreads)
	define("VARIANT", strings.Join(p.Variant, ""))
	for _, choice := range p.choices {
		define("WITH_"+strings.ToUpper(choice), map[bool]int{true: 1}[slices.Contains(p.Variant, choice)])
	}
	backend.expand(&text, p.File, map[string]bool{})
	return text.String() + ending.String()
}

// expand writes a file with what it includes, each once, since a driver's compiler cannot read our files.
func (b Backend) expand(text *strings.Builder, file string, included map[string]bool) {
	if file == "backend.h" {
		file = b.header
	}
	if included[file] {
		return
	}
	included[file] = true
	fmt.Fprintf(text, "#line 1 %q\n", file)
	number := 0
	for line := range strings.Lines(read(file)) {
		number++
		if name, includes := strings.CutPrefix(line, "#include "); includes {
			b.expand(text, strings.Trim(name, "\"\r\n"), included)
			line = fmt.Sprintf("#line %d %q\n", number+1, file)
		}
		text.WriteString(line)
	}
}
