package check

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/words"
)

// inputDifferences returns the lines that only one run's record has, after a - for REF or a + for NEW.
func inputDifferences(a, b *summary.Summary) []string {
	const headerLines, mostListed = 3, 2 * fault.MaxListed
	differences := []string{}
	for _, recorded := range []func(*summary.Summary) []byte{flagsOf, inputOf} {
		lines := strings.Split(string(diff.Diff("REF", recorded(a), "NEW", recorded(b))), "\n")
		for _, line := range lines[min(headerLines, len(lines)):] {
			if strings.HasPrefix(line, "-") || strings.HasPrefix(line, "+") {
				differences = append(differences, words.Printable(fmt.Sprintf("%c %.200s", line[0], line[1:])))
			}
		}
	}
	if more := len(differences) - mostListed; more > 0 {
		differences = append(differences[:mostListed], fmt.Sprintf("and %d more", more))
	}
	return differences
}

// flagsOf lists how a run was made.
func flagsOf(s *summary.Summary) (text []byte) {
	line := func(name string, value any) { text = fmt.Appendf(text, "%s %v\n", name, value) }
	line("mdsync", s.Version)
	for _, assignment := range s.Input.Set {
		line("--set", assignment)
	}
	for _, assignment := range s.Input.Var {
		line("--var", assignment)
	}
	line("--device", s.Device)
	line("kernels", s.Kernel)
	line("--machine", s.Machine)
	line("--ranks", s.Ranks)
	line("--precision", s.Precision)
	line("--sync", s.Sync)
	line("--halo", s.Halo.Mode)
	for _, flag := range []struct {
		name string
		on   bool
	}{{"--gpu-aware", s.Halo.GPUAware}, {"--overlap", s.Halo.Overlap}, {"--barrier", s.Barrier}} {
		if flag.on {
			line(flag.name, "on")
		}
	}
	return text
}

var tableHeading = regexp.MustCompile(`^\[\[?([\w.]+)\]\]?$`)

// inputOf returns a script's lines, or TOML's with each key's table before it.
func inputOf(s *summary.Summary) (text []byte) {
	table := ""
	for line := range strings.Lines(s.Input.Resolved) {
		line = strings.Join(strings.Fields(line), " ")
		if heading := tableHeading.FindStringSubmatch(line); heading != nil {
			table = heading[1] + "."
		} else if line != "" {
			text = fmt.Appendf(text, "%s%s\n", table, line)
		}
	}
	return text
}
