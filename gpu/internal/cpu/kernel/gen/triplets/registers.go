package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
)

// stackRegister holds the start of the frame, rounded up to a cache line.
const stackRegister = "SI"

// vectors is how many nodes fit in the registers. In AVX-512, the second register of a node is so many further on.
const vectors = 16

// allocator gives the nodes registers. avo's cannot spill, which these kernels need.
//
// Whatever outlives a jump is spilled before it, and no register keeps its node past a label.
// So only straight code is left to allocate, where the node to evict is the one that is needed last.
type allocator struct {
	*code
	out       strings.Builder
	registers map[bool][]string // by node.vector
	holding   map[string]*node
}

// text returns the function in Go's assembly.
func (c *code) text(name string) string {
	a := &allocator{code: c, holding: map[string]*node{}}
	a.registers = map[bool][]string{false: strings.Fields("AX BX CX DX DI R8 R9 R10 R11 R12 R13")}
	for k := range vectors {
		a.registers[true] = append(a.registers[true], fmt.Sprint(map[bool]string{false: "Y", true: "Z"}[c.wide], k))
	}
	for _, in := range c.instructions {
		a.write(in)
	}
	const layout = "\nTEXT ·%s(SB), $%d-8\n\tLEAQ 63(SP), %s\n\tANDQ $-64, %[3]s\n%s\tVZEROUPPER\n\tRET\n"
	return fmt.Sprintf(layout, name, c.stackBytes+64, stackRegister, &a.out)
}

func (a *allocator) write(in instruction) {
	if in.jumps || in.label {
		for _, register := range slices.Concat(a.registers[false], a.registers[true]) {
			a.spill(a.holding[register])
			if in.label {
				a.release(a.holding[register])
			}
		}
	}
	var names []string
	for k, source := range in.sources {
		if source.register == "" {
			a.take(source, in.sources)
			a.move(source, source.spilled, source.register)
		}
		names = append(names, fmt.Sprintf("{%d}", k), source.register)
	}
	for _, source := range in.sources {
		source.uses = source.uses[1:]
	}
	if in.inPlace {
		names[len(names)-1] = a.overwrite(in)
	}
	for _, source := range in.sources {
		if len(source.uses) == 0 {
			a.release(source)
		}
	}
	if in.result != nil && !in.inPlace {
		a.take(in.result, in.sources)
		names = append(names, "{d}", in.result.register)
	}
	text := strings.NewReplacer(names...).Replace(in.text)
	switch {
	case in.label:
		a.out.WriteString(text + "\n")
	case in.jumps && len(names) > 0:
		a.lines(strings.ReplaceAll(text, "{second}", secondRegisters(names[1])))
	default:
		a.emit(text)
	}
	if in.result != nil && len(in.result.uses) == 0 {
		a.release(in.result)
	}
}

// overwrite gives the result its last source's register, or a copy if that source is needed again.
func (a *allocator) overwrite(in instruction) (register string) {
	last := in.sources[len(in.sources)-1]
	if len(last.uses) > 0 {
		a.take(in.result, in.sources)
		a.move(last, last.register, in.result.register)
		return in.result.register
	}
	in.result.register, last.register = last.register, ""
	a.holding[in.result.register] = in.result
	return in.result.register
}

func (a *allocator) take(n *node, keep []*node) {
	var victim *node
	for _, register := range a.registers[n.vector] {
		held := a.holding[register]
		if held == nil {
			n.register, a.holding[register] = register, n
			return
		}
		if !slices.Contains(keep, held) && (victim == nil || held.uses[0] > victim.uses[0]) {
			victim = held
		}
	}
	a.spill(victim)
	a.release(victim)
	a.take(n, keep)
}

func (a *allocator) spill(n *node) {
	if n != nil && n.spilled == "" {
		bytes := map[bool]int{false: 8, true: a.bytes()}[n.vector]
		n.spilled = fmt.Sprintf("%d{+}(%s)", a.reserve(bytes), stackRegister)
		a.move(n, n.register, n.spilled)
	}
}

func (a *allocator) release(n *node) {
	if n != nil {
		delete(a.holding, n.register)
		n.register = ""
	}
}

func (a *allocator) move(n *node, from, to string) {
	a.emit(map[bool]string{false: "MOVQ ", true: "VMOVUPD "}[n.vector] + from + ", " + to)
}

var wideRegister = regexp.MustCompile(`\bZ\d+`)

func secondRegisters(text string) string {
	return wideRegister.ReplaceAllStringFunc(text, func(name string) string {
		return fmt.Sprint("Z", vectors+fault.Must(strconv.Atoi(name[1:])))
	})
}

// emit writes an instruction of AVX-512 for both of its registers.
func (a *allocator) emit(text string) {
	a.lines(strings.ReplaceAll(text, "{+}", ""))
	if wideRegister.MatchString(text) {
		a.lines(strings.ReplaceAll(secondRegisters(text), "{+}", "+64"))
	}
}

func (a *allocator) lines(text string) {
	a.out.WriteString("\t" + strings.ReplaceAll(text, "; ", "\n\t") + "\n")
}
