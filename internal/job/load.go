package job

import (
	"errors"
	"slices"
	"strings"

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
	text, bundled := inputs.Text(name)
	text, bundled = config.FileOrBundled(name, text, bundled, "input", inputs.Names())
	switch {
	case !bundled && !strings.HasSuffix(strings.ToLower(name), ".toml"):
		return lammps.Program(text, name, set, variables)
	case len(variables) > 0:
		return nil, errors.New("--var is for LAMMPS scripts: use --set with a TOML input")
	case bundled && slices.ContainsFunc(set, changesResults):
		set = append([]string{"expect={}"}, set...) // they were for the input as it is bundled
	}
	return config.FromTOML(text, name, set)
}

func changesResults(assignment string) bool {
	table := strings.TrimSpace(assignment[:strings.IndexAny(assignment+"=", ".=")])
	return !slices.Contains([]string{"expect", "link", "processors", "payload", "dump", "restart"}, table)
}
