package main

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

var (
	specialRegisters = map[string]string{
		"%tid.x": "thread.index", "%ctaid.x": "thread.block", "%ntid.x": "thread.blockThreads",
	}
	integerPattern = regexp.MustCompile(`^-?(0|[1-9]\d*)$`)
	floatPattern   = regexp.MustCompile(`^0(f[0-9A-F]{8}|d[0-9A-F]{16})$`)
	addressPattern = regexp.MustCompile(`^\[([%\w]+)(?:\+(-?\d+))?\]$`)
)

func (s *statement) fail(format string, args ...any) {
	s.err = cmp.Or(s.err, fmt.Errorf(format, args...))
}

// typeOf returns a register's declared type, or "" for what is no register.
func (k *kernel) typeOf(register string) string {
	return k.registers[strings.TrimRight(register, "0123456789")]
}

// variable returns a register's name in C++, where f32 is taken.
func variable(register string) string { return strings.Replace(register, "%", "_", 1) }

// value returns an expression that reads an operand as the given type.
func (s *statement) value(as, operand string) string {
	offset, isShared := s.kernel.shared[operand]
	switch {
	case s.kernel.typeOf(operand) != "":
		s.reads = append(s.reads, operand)
		return converted(variable(operand), s.kernel.typeOf(operand), as)
	case specialRegisters[operand] != "":
		return fmt.Sprintf("std::bit_cast<%s>(%s)", as, specialRegisters[operand])
	case isShared:
		return fmt.Sprintf("%s(%d)", as, offset)
	case integerPattern.MatchString(operand) && !among(floats, as):
		return fmt.Sprintf("%s(%sull)", as, operand)
	case floatPattern.MatchString(operand):
		return fmt.Sprintf("std::bit_cast<%s>(b%d(0x%s))", as, 4*len(operand[2:]), operand[2:])
	}
	s.fail("unknown operand %s", operand)
	return ""
}

// assign returns a statement that converts an expression to a type, and puts its bits in a register.
func (s *statement) assign(as, register, expression string) string {
	declared := s.kernel.typeOf(register)
	if declared == "" {
		s.fail("unknown register %s", register)
	}
	s.writes = append(s.writes, register)
	return fmt.Sprintf("%s = %s; ", variable(register), converted(as+"("+expression+")", as, declared))
}

// converted keeps an expression's bits. A load or store may use a wider integer register, which extends or cuts them.
func converted(expression, from, to string) string {
	if among(integers+" "+bits, from) && among(integers+" "+bits, to) {
		return fmt.Sprintf("%s(%s)", to, expression)
	}
	return fmt.Sprintf("std::bit_cast<%s>(%s)", to, expression)
}

func (s *statement) address(operand string, shared bool) string {
	parts := addressPattern.FindStringSubmatch(operand)
	if parts == nil {
		s.fail("unknown address %s", operand)
		return ""
	}
	width := "u64"
	if shared {
		width = "u32"
	}
	return s.value(width, parts[1]) + " + " + s.value(width, cmp.Or(parts[2], "0"))
}

// elements returns the registers of a vector, or the one operand that is none.
func elements(operand string) []string {
	return strings.FieldsFunc(operand, func(r rune) bool { return strings.ContainsRune("{}, ", r) })
}
