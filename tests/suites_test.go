package tests

import (
	"go/build/constraint"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// declaredTests returns each test's name as suites.txt has it, and which tags build it.
func declaredTests() map[string]constraint.Expr {
	tests := map[string]constraint.Expr{}
	for _, path := range must(filepath.Glob(filepath.Join(root, "tests", "*_test.go"))) {
		line := "//go:build linux"
		if first, _, _ := strings.Cut(read(path), "\n"); constraint.IsGoBuild(first) {
			line = first
		}
		for _, found := range regexp.MustCompile(`(?m)^func ((?:Test|Fuzz)\w*)\(`).
			FindAllStringSubmatch(read(path), -1) {
			tests[strings.TrimPrefix(found[1], "Test")] = must(constraint.Parse(line))
		}
	}
	delete(tests, "Main")
	return tests
}

func builds(needs constraint.Expr, flags string) bool {
	has := strings.FieldsFunc(flags+",linux", func(r rune) bool { return strings.ContainsRune("-=,", r) })
	return needs.Eval(func(tag string) bool { return slices.Contains(has, tag) })
}

func TestEveryTestHasItsSuites(t *testing.T) {
	t.Parallel()
	tests, flags := declaredTests(), map[string]string{}
	callers := read(filepath.Join(root, ".ci/run")) + read(filepath.Join(root, ".ci/full")) +
		read(filepath.Join(root, "scripts/gpu-check"))
	for line := range strings.Lines(read(filepath.Join(root, "tests", "suites.txt"))) {
		words := of(line)
		switch {
		case len(words) == 0 || words[0] == "#":
		case words[0] == "suite":
			flags[words[1]] = strings.Join(words[2:], "")
			if !regexp.MustCompile(`(?m)(^ *suite|tests/select) ` + words[1] + ` `).MatchString(callers) {
				t.Errorf("no script runs the suite %s", words[1])
			}
		case tests[words[0]] == nil:
			t.Errorf("suites.txt: %s is no test, or comes twice", words[0])
		default:
			checkSuites(t, words[0], tests[words[0]], words[1:], flags)
			delete(tests, words[0])
		}
	}
	for name := range tests {
		t.Errorf("%s has no line in suites.txt: add one, with openmpi and mpich if it should run over MPI", name)
	}
}

func checkSuites(t *testing.T, name string, needs constraint.Expr, entries []string, flags map[string]string) {
	if len(entries) == 0 && !builds(needs, "") {
		t.Errorf("%s needs %v, and is in no suite", name, needs)
	}
	for _, entry := range entries {
		suite, _, _ := strings.Cut(strings.TrimPrefix(entry, "+"), "/")
		if own, known := flags[suite]; !known || !builds(needs, own) {
			t.Errorf("%s needs %v, and no suite %s builds it", name, needs, suite)
		}
	}
}

func TestSelectGivesASuiteItsTests(t *testing.T) {
	t.Parallel()
	flags := func(suite, full string) outcome {
		return newFolder(t, "MDSYNC_FULL="+full).try(filepath.Join(root, "tests", "select"), suite)
	}
	quick, whole := flags("standin", "").stdout, flags("standin", "1").stdout
	wantText(t, quick, "-tags=cuda,standin,peers\n-run=^Test", "|^TestRanksMatchLAMMPS$/^(tiny|slab)|")
	wantText(t, whole, "|^TestRanksMatchLAMMPS$|")
	if strings.Contains(quick, "ConservesEnergy") || strings.Contains(flags("hosts", "").stdout, "Device") {
		t.Errorf("too many are chosen: %s", quick)
	}
	if o := flags("none", ""); o.status == 0 {
		t.Errorf("an unknown suite gives %q", o.stdout)
	}
}
