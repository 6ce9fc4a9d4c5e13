package tests

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestEveryHelpHasExamplesThatRun(t *testing.T) {
	t.Parallel()
	listing := newFolder(t).exec(binary(), "--help").stdout
	_, listing, _ = strings.Cut(listing, "Available Commands:")
	commands := [][]string{nil}
	for _, found := range regexp.MustCompile(`(?m)^  (\w+) `).FindAllStringSubmatch(listing, -1) {
		if found[1] != "help" {
			commands = append(commands, found[1:])
		}
	}
	if len(commands) < 10 {
		t.Fatalf("only these were found: %q", commands)
	}
	for _, command := range commands {
		f := newFolder(t, onPath(filepath.Dir(binary())))
		help := f.exec(append(append([]string{binary()}, command...), "--help")...).stdout
		_, examples, _ := strings.Cut(help, "\nExamples:\n")
		lines := regexp.MustCompile(`(?m)^  (mdsync .*)`).FindAllStringSubmatch(examples, -1)
		if lines == nil {
			t.Errorf("mdsync %s --help has no example", command)
		}
		for _, line := range lines {
			// These need a real LAMMPS, or never end, so only their flags are read.
			before, _, hasJob := strings.Cut(line[1], " -- ")
			if strings.HasPrefix(before, "mdsync lab") || strings.HasPrefix(before, "mdsync record") && hasJob {
				line[1] = before + " --help"
			}
			f.exec("sh", "-c", line[1])
		}
	}
}
