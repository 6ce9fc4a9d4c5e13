package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// General registers are named by hand. These two serve in every kernel.
const (
	args = "R0"
	temp = "R11"
)

// register is a vector register that has no number yet. It is in use from one line to another.
type register struct{ first, last, number int }

// line has {0}, {1} and so on for the numbers of its registers.
type line struct {
	text      string
	registers []*register
}

// code is one function.
type code struct {
	lines      []line
	registers  []*register
	stackBytes int
	labels     int
}

func (c *code) newRegister() *register {
	c.registers = append(c.registers, &register{first: len(c.lines)})
	return c.registers[len(c.registers)-1]
}

func (c *code) add(text string, registers ...*register) {
	for _, r := range registers {
		r.last = len(c.lines)
	}
	c.lines = append(c.lines, line{text, registers})
}

// scalar adds instructions that use no vector.
func (c *code) scalar(format string, operands ...any) {
	for text := range strings.SplitSeq(fmt.Sprintf(format, operands...), "; ") {
		c.add(text)
	}
}

func (c *code) newLabel(name string) string {
	c.labels++
	return fmt.Sprint(name, c.labels)
}

func (c *code) label(name string) { c.add(name + ":") }

// loop repeats a body, which ends with a jump to its label. What it uses from before stays in use throughout.
func (c *code) loop(name string, body func(label string)) {
	start, label := len(c.lines), c.newLabel(name)
	c.label(label)
	body(label)
	for _, r := range c.registers {
		if r.first < start && r.last >= start {
			r.last = len(c.lines)
		}
	}
}

// repeat runs a body as often as a register says, which may be never.
func (c *code) repeat(name, count string, body func()) {
	done := c.newLabel("done")
	c.scalar("CBZ %s, %s", count, done)
	c.loop(name, func(label string) {
		body()
		c.scalar("SUBS $1, %s; BNE %s", count, label)
	})
	c.label(done)
}

// memory is an address.
type memory struct {
	base   string
	offset int
}

func at(base string, offset uintptr) memory { return memory{base, int(offset)} }
func (m memory) plus(bytes int) memory      { return memory{m.base, m.offset + bytes} }
func (m memory) String() string             { return fmt.Sprintf("%d(%s)", m.offset, m.base) }

// reserve returns a place on the stack, above the saved link register.
func (c *code) reserve(bytes int) memory {
	c.stackBytes = max(c.stackBytes, 8) + bytes
	return memory{"RSP", 8 + c.stackBytes - bytes}
}

// allocated numbers the registers, and reports whether there are enough.
func (c *code) allocated() (text string, fits bool) {
	var busyUntil [32]int
	for _, r := range c.registers {
		r.number = slices.IndexFunc(busyUntil[:], func(last int) bool { return last <= r.first })
		if r.number < 0 {
			return "", false
		}
		busyUntil[r.number] = max(r.last, r.first+1)
	}
	var out strings.Builder
	for _, l := range c.lines {
		for k, r := range l.registers {
			l.text = strings.ReplaceAll(l.text, fmt.Sprintf("{%d}", k), strconv.Itoa(r.number))
		}
		if !strings.HasSuffix(l.text, ":") {
			out.WriteString("\t")
		}
		out.WriteString(l.text + "\n")
	}
	return out.String(), true
}
