package textfile

import (
	"fmt"
	"regexp"
	"strings"
)

// otherKinds are the files that get given in place of an input, and how each one starts.
var otherKinds = []struct {
	start        *regexp.Regexp
	kind, remedy string
}{
	{regexp.MustCompile(`^mdsync restart \d`), "a restart file", "name it in a script's read_restart"},
	{regexp.MustCompile(`\x00`), "a binary or compressed file", "of those, only gzip is read"},
	{
		regexp.MustCompile(`^(LAMMPS \(\d|mdsync \d\S*: )|(?m:^(Per MPI rank memory|Loop time of \d))`), "a log",
		"give the script that made it, or use mdsync check",
	},
	{regexp.MustCompile(`(?m)^\s*\d+\s+atom\s+types\b`), "a data file", "name it in a script's read_data"},
	{
		regexp.MustCompile(`^(ITEM: | *\d+ *\n.*\n( *\w+( +-?[\d.]\S*){3}.*\n){2})`), "a dump",
		"give the script that made it, or use mdsync check",
	},
	{regexp.MustCompile(`^\s*(\[\s*)?\{\s*"`), "JSON", "a summary has its input under input.resolved"},
	{regexp.MustCompile(`(?m)^\[(lattice|data|pair)\]`), "a TOML input", "its name must end in .toml"},
	{
		regexp.MustCompile(`(?m)^[ \t]*\d+[ \t]+[\d.eE+-]+[ \t]+\d+([ \t]+[\d.eE+-]+){2}[ \t]*$`), "a potential file",
		"name it in a script's pair_coeff",
	},
}

// Mistaken says what a text that failed as a script seems to be, or returns nil.
func Mistaken(path, text string) error {
	if strings.HasSuffix(strings.ToLower(path), ".toml") {
		return nil
	}
	for _, other := range otherKinds {
		if other.start.MatchString(text[:min(len(text), 4096)]) {
			return fmt.Errorf("%s seems to be %s, not a script: %s", path, other.kind, other.remedy)
		}
	}
	return nil
}
