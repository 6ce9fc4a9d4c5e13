package job

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/inputs"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/lammps"
	"github.com/mdsync/mdsync/internal/text/textfile"
)

// Load reads a .toml file, a LAMMPS script (any other file) or a bundled input.
// set holds KEY=VALUE overrides, and variables NAME=VALUE pairs for a script.
func Load(name string, set, variables []string) (*config.Program, error) {
	program, err := read(name, set, variables)
	return program, fault.Input(err)
}

func read(name string, set, variables []string) (*config.Program, error) {
	text, bundled := inputs.Text(name)
	if info, err := os.Stat(name); !bundled || err == nil && !info.IsDir() {
		bundled = false
		text, err = textfile.ReadAll(name, config.MaxBytes)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fault.Inputf("%s is neither a file nor a bundled input (%s)",
				name, strings.Join(inputs.Names(), ", "))
		} else if err != nil {
			return nil, err
		}
	}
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
