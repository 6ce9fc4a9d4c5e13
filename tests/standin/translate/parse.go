package main

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

type kernel struct {
	name        string
	maxThreads  int
	parameters  map[string]int    // each one's place
	registers   map[string]string // each family's type, as in %rd: b64
	shared      map[string]int    // each variable's offset
	sharedBytes int
	labels      map[string]int // indexes into code
	code        []instruction
}

type instruction struct {
	line     int
	guard    string // a predicate, perhaps after a !
	mnemonic string
	operands []string
}

var (
	ignoredLine = regexp.MustCompile(
		`^(|[{})]|\.version .*|\.target .*|\.address_size 64|\.minnctapersm \d+|\.pragma "nounroll";)$`,
	)
	entryLine       = regexp.MustCompile(`^\.visible \.entry (\w+)\($`)
	parameterLine   = regexp.MustCompile(`^\.param \.[uf]64 (\w+),?$`)
	maxThreadsLine  = regexp.MustCompile(`^\.maxntid (\d+), 1, 1$`)
	registerLine    = regexp.MustCompile(`^\.reg \.(pred|[bf]32|[bf]64) (%[a-z]+)(?:<\d+>)?;$`)
	sharedLine      = regexp.MustCompile(`^\.shared \.align (\d+) \.b8 (\w+)\[(\d+)\];$`)
	labelLine       = regexp.MustCompile(`^(\$\w+):$`)
	instructionLine = regexp.MustCompile(`^(?:@(!?%\w+) )?([a-z][\w.]*) ?([^;]*);$`)
	operandPattern  = regexp.MustCompile(`\{[^}]*\}|[^, ]+`)
)

// parse reads PTX as nvcc lays it out, with one statement on each line.
func parse(ptx string) ([]*kernel, error) {
	var kernels []*kernel
	for index, line := range strings.Split(ptx, "\n") {
		line, _, _ = strings.Cut(line, "//")
		line = strings.Join(strings.Fields(line), " ")
		if entry := entryLine.FindStringSubmatch(line); entry != nil {
			kernels = append(kernels, newKernel(entry[1]))
		} else if !ignoredLine.MatchString(line) && (kernels == nil || !kernels[len(kernels)-1].add(line, index+1)) {
			return nil, fmt.Errorf("line %d: unknown statement %q", index+1, line)
		}
	}
	if kernels == nil {
		return nil, errors.New("there is no kernel")
	}
	return kernels, nil
}

func newKernel(name string) *kernel {
	return &kernel{
		name: name, maxThreads: 1024, parameters: map[string]int{}, registers: map[string]string{},
		shared: map[string]int{}, labels: map[string]int{},
	}
}

// add takes one statement of the kernel, and reports whether it has a known form.
func (k *kernel) add(statement string, line int) bool {
	var parts []string
	is := func(form *regexp.Regexp) bool {
		parts = form.FindStringSubmatch(statement)
		return parts != nil
	}
	number := func(part int) int {
		value, _ := strconv.Atoi(parts[part]) // the pattern took only digits
		return value
	}
	switch {
	case is(parameterLine):
		k.parameters[parts[1]] = len(k.parameters)
	case is(maxThreadsLine):
		k.maxThreads = number(1)
	case is(registerLine):
		k.registers[parts[2]] = parts[1]
	case is(sharedLine):
		alignment := number(1)
		k.shared[parts[2]] = (k.sharedBytes + alignment - 1) / alignment * alignment
		k.sharedBytes = k.shared[parts[2]] + number(3)
	case is(labelLine):
		k.labels[parts[1]] = len(k.code)
	case is(instructionLine):
		k.code = append(k.code, instruction{line, parts[1], parts[2], operandPattern.FindAllString(parts[3], -1)})
	default:
		return false
	}
	return true
}
