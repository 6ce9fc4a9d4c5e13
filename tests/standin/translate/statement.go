package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// statement is one instruction as C++, with what liveness needs to know of it.
type statement struct {
	kernel *kernel
	instruction
	err error // the first fault in an operand

	text          string
	reads, writes []string
	target        string // the label that it may jump to
	ends          bool   // unless guarded, the next statement does not follow it
	yields        bool   // the thread stops here, and resumes when others have caught up
}

var (
	memoryMnemonic = regexp.MustCompile(`^(ld\.global\.nc|(?:ld|st)\.(?:global|shared))(?:\.v([24]))?$`)
	atomicMnemonic = regexp.MustCompile(`^(atom|red)\.global\.(\w+)$`)
)

func newStatement(k *kernel, in instruction) (*statement, error) {
	s := &statement{kernel: k, instruction: in}
	if !s.translate() {
		s.err = errors.New("unknown instruction")
	}
	if register, negated := strings.CutPrefix(in.guard, "!"); register != "" {
		s.text = fmt.Sprintf("if (%s == %t) { %s }", s.value("pred", register), !negated, s.text)
	}
	if s.err != nil {
		return nil, fmt.Errorf("line %d: %s %s: %w", in.line, in.mnemonic, strings.Join(in.operands, ", "), s.err)
	}
	return s, nil
}

func among(list, word string) bool { return slices.Contains(strings.Fields(list), word) }

// translate sets the text, and reports whether the instruction is known with these many operands.
func (s *statement) translate() bool {
	dot := strings.LastIndex(s.mnemonic, ".")
	stem, suffix := s.mnemonic[:max(dot, 0)], s.mnemonic[dot+1:]
	count := len(s.operands)
	switch {
	case s.mnemonic == "ret" && count == 0:
		s.text, s.ends = "return thread.exit();", true
	case among("bra bra.uni", s.mnemonic) && count == 1:
		s.jump()
	case s.mnemonic == "bar.sync" && slices.Equal(s.operands, []string{"0"}):
		s.text, s.yields = fmt.Sprintf("return thread.waitForBlock(%d); resume%[1]d:;", s.line), true
	case stem == "ld.param" && among("u32 u64 f64", suffix) && count == 2:
		s.parameter(suffix)
	case s.mnemonic == "mov.b64" && count == 2 && strings.Contains(s.operands[0]+s.operands[1], "{"):
		return s.halves()
	case exchanges[s.mnemonic].kind != "":
		return s.exchange()
	case memoryMnemonic.MatchString(stem) && among(words, suffix) && count == 2:
		return s.access(memoryMnemonic.FindStringSubmatch(stem), suffix)
	case atomicMnemonic.MatchString(stem):
		return s.atomic(atomicMnemonic.FindStringSubmatch(stem), suffix)
	default:
		return s.compute(formulas[stem], suffix)
	}
	return true
}

func (s *statement) jump() {
	s.target, s.ends = s.operands[0], true
	place, known := s.kernel.labels[s.target]
	if !known {
		s.fail("unknown label %s", s.target)
	}
	s.text = fmt.Sprintf("goto at%d;", place)
}

func (s *statement) parameter(as string) {
	place, known := s.kernel.parameters[strings.Trim(s.operands[1], "[]")]
	if !known {
		s.fail("unknown parameter %s", s.operands[1])
	}
	s.text = s.assign(as, s.operands[0], converted(fmt.Sprintf("thread.arguments[%d]", place), "u64", as))
}

func (s *statement) compute(f formula, suffix string) bool {
	types := strings.Fields(strings.ReplaceAll(f.signature, "T", suffix))
	if !among(f.types, suffix) || len(types) != len(s.operands) {
		return false
	}
	replacements := []string{"$line", fmt.Sprint(s.line)}
	for k := 1; k < len(types); k++ {
		replacements = append(replacements, fmt.Sprint("$", k), s.value(types[k], s.operands[k]))
	}
	s.text = s.assign(types[0], s.operands[0], strings.NewReplacer(replacements...).Replace(f.expression))
	return true
}

// halves splits a 64-bit register into two, or joins them.
func (s *statement) halves() bool {
	to, from := elements(s.operands[0]), elements(s.operands[1])
	switch {
	case len(to) == 2 && len(from) == 1:
		whole := s.value("b64", from[0])
		s.text = s.assign("b32", to[0], whole) + s.assign("b32", to[1], whole+" >> 32")
	case len(to) == 1 && len(from) == 2:
		s.text = s.assign("b64", to[0],
			fmt.Sprintf("%s | b64(%s) << 32", s.value("b32", from[0]), s.value("b32", from[1])))
	}
	return s.text != ""
}

func (s *statement) exchange() bool {
	form := exchanges[s.mnemonic]
	types := strings.Fields(form.operands)
	if len(s.operands) != 1+len(types) {
		return false
	}
	var values []string
	for k, operand := range s.operands[1:] {
		values = append(values, s.value(types[k], operand))
	}
	last := len(values) - 1 // the mask, which comes first in an Offer
	s.text = fmt.Sprintf("return thread.waitForWarp(%d, {%s, %s, %s}); resume%[1]d: ",
		s.line, form.kind, values[last], strings.Join(values[:last], ", "))
	result, inRange, both := strings.Cut(s.operands[0], "|")
	s.text, s.yields = s.text+s.assign("b32", result, "thread.received"), true
	if both {
		s.text += s.assign("pred", inRange, "thread.sourceInRange")
	}
	return true
}

// access takes a match of memoryMnemonic.
func (s *statement) access(parts []string, suffix string) bool {
	verb, space, _ := strings.Cut(parts[1], ".")
	space = map[string]string{"global": "Global", "global.nc": "ReadOnly", "shared": "Shared"}[space]
	registers, address := elements(s.operands[0]), s.operands[1]
	if verb == "st" {
		registers, address = elements(s.operands[1]), s.operands[0]
	}
	if len(registers) != map[string]int{"": 1, "2": 2, "4": 4}[parts[2]] {
		return false
	}
	call := fmt.Sprintf("<%s, %s, %d>(thread, %d, %s",
		space, suffix, len(registers), s.line, s.address(address, space == "Shared"))
	var each []string
	for k, register := range registers {
		if verb == "st" {
			each = append(each, s.value(suffix, register))
		} else {
			each = append(each, s.assign(suffix, register, fmt.Sprintf("loaded[%d]", k)))
		}
	}
	if verb == "st" {
		s.text = fmt.Sprintf("store%s, {%s});", call, strings.Join(each, ", "))
	} else {
		s.text = fmt.Sprintf("{ const auto loaded = load%s); %s }", call, strings.Join(each, ""))
	}
	return true
}

// atomic takes a match of atomicMnemonic.
func (s *statement) atomic(parts []string, suffix string) bool {
	update, results := updates[parts[2]], map[string]int{"atom": 1, "red": 0}[parts[1]]
	if !among(update.types, suffix) || len(s.operands) != results+2 {
		return false
	}
	call := fmt.Sprintf("atomically(thread, %d, %s, %s, %s)",
		s.line, s.address(s.operands[results], false), s.value(suffix,
			s.operands[results+1]), strings.ReplaceAll(update.function, "T", suffix))
	s.text = call + ";"
	if results == 1 {
		s.text = s.assign(suffix, s.operands[0], call)
	}
	return true
}
