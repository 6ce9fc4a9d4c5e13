package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// translate returns a C++ function for each kernel, and enrols them under the PTX's exact text.
func translate(ptx string) (string, error) {
	kernels, err := parse(ptx)
	if err != nil {
		return "", err
	}
	var functions, table strings.Builder
	for _, k := range kernels {
		var body []*statement
		for _, in := range k.code {
			s, err := newStatement(k, in)
			if err != nil {
				return "", err
			}
			body = append(body, s)
		}
		functions.WriteString(k.function(body))
		fmt.Fprintf(&table, "  {%q, %d, %d, %d, ptx::%[1]s},\n", k.name, len(k.parameters), k.maxThreads, k.sharedBytes)
	}
	const layout = "#include \"instructions.h\"\nnamespace ptx {\n%s}\n" +
		"static const bool %sEnrolled = enrol(R\"ptx(%s)ptx\", {\n%s});\n"
	return fmt.Sprintf(layout, &functions, kernels[0].name, ptx, &table), nil
}

// function runs one thread until it returns or must wait for others. The registers
// that outlive a wait are kept in the thread, and the rest are left to the compiler.
func (k *kernel) function(body []*statement) string {
	var kept, declarations, resumptions, code strings.Builder
	lasting, declared, targets := k.liveAcrossWaits(body), map[string]bool{}, slices.Collect(maps.Values(k.labels))
	for place, s := range body {
		for _, register := range slices.Concat(s.reads, s.writes) {
			switch {
			case declared[register]:
			case lasting[register]:
				fmt.Fprintf(&kept, "%s %s; ", k.typeOf(register), variable(register))
				fmt.Fprintf(&declarations, "  auto &%s = kept.%[1]s;\n", variable(register))
			default:
				fmt.Fprintf(&declarations, "  %s %s{};\n", k.typeOf(register), variable(register))
			}
			declared[register] = true
		}
		if s.yields {
			fmt.Fprintf(&resumptions, "case %d: goto resume%[1]d; ", s.line)
		}
		if slices.Contains(targets, place) {
			fmt.Fprintf(&code, "at%d:\n", place)
		}
		fmt.Fprintf(&code, "  %s\n", s.text)
	}
	const layout = "static void %s(Thread &thread) {\n  struct Kept { %s};\n" +
		"  Kept &kept = thread.registers<Kept>();\n%s  switch (thread.waitsAt) { %s}\n%s}\n"
	return fmt.Sprintf(layout, k.name, &kept, &declarations, &resumptions, &code)
}

// liveAcrossWaits finds the registers that some path from a wait reads before it writes them.
func (k *kernel) liveAcrossWaits(body []*statement) map[string]bool {
	before := make([][]int, len(body)+1) // the statements that may come just before each
	for place, s := range body {
		if !s.ends || s.guard != "" {
			before[place+1] = append(before[place+1], place)
		}
		if s.target != "" {
			before[k.labels[s.target]] = append(before[k.labels[s.target]], place)
		}
	}
	type need struct {
		register string
		place    int
	}
	lasting, live := map[string]bool{}, map[need]bool{}
	var trace func(need)
	trace = func(n need) {
		if live[n] {
			return
		}
		live[n] = true
		for _, earlier := range before[n.place] {
			if s := body[earlier]; s.guard != "" || !slices.Contains(s.writes, n.register) {
				lasting[n.register] = lasting[n.register] || s.yields
				trace(need{n.register, earlier})
			}
		}
	}
	for place, s := range body {
		for _, register := range s.reads {
			trace(need{register, place})
		}
	}
	return lasting
}
