package job

import (
	"errors"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/examples"
	"github.com/mdsync/mdsync/inputs"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/lammps"
)

// Load reads a .toml file, a LAMMPS script (any other file) or a bundled input.
// set holds KEY=VALUE overrides, and variables NAME=VALUE pairs for a script.
func Load(name string, set, variables []string) (_ *config.Program, err error) {
	defer func() { err = fault.Input(err) }()
	defer fault.Catch(&err)
	text, bundled := BundledText(name)
	text, bundled = config.FileOrBundled(name, text, bundled, "input", BundledNames())
	_, example := examples.Text(name)
	switch {
	case bundled && example, !bundled && !strings.HasSuffix(strings.ToLower(name), ".toml"):
		return lammps.Program(text, name, set, variables)
	case len(variables) > 0:
		return nil, errors.New("--var is for LAMMPS scripts: use --set with a TOML input")
	case bundled && slices.ContainsFunc(set, changesResults):
		set = append([]string{"expect={}"}, set...) // they were for the input as it is bundled
	}
	return config.FromTOML(text, name, set)
}

// BundledNames lists the TOML inputs that the program holds, and then the scripts.
func BundledNames() []string { return append(inputs.Names(), examples.Names()...) }

// BundledText returns one of those.
func BundledText(name string) (text string, found bool) {
	if text, found := inputs.Text(name); found {
		return text, true
	}
	return examples.Text(name)
}

func changesResults(assignment string) bool {
	table := strings.TrimSpace(assignment[:strings.IndexAny(assignment+"=", ".=")])
	return !slices.Contains([]string{"expect", "link", "processors", "payload", "dump", "restart"}, table)
}
