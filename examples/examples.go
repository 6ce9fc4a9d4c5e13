// Package examples bundles some of this folder's LAMMPS scripts, so that the command can use them anywhere.
package examples

import (
	"embed"
	"strings"
)

//go:embed cooling.lmp csvr.lmp water.lmp
var files embed.FS

// Names lists the bundled scripts.
func Names() (names []string) {
	entries, _ := files.ReadDir(".") // embedded, so it is there
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".lmp"))
	}
	return names
}

// Text returns a bundled script. Its first line is a comment that describes it.
func Text(name string) (text string, found bool) {
	data, err := files.ReadFile(name + ".lmp")
	return string(data), err == nil
}
