// Package inputs holds the bundled inputs.
package inputs

import (
	"embed"
	"strings"
)

//go:embed *.toml
var files embed.FS

// Names lists the bundled inputs.
func Names() (names []string) {
	entries, _ := files.ReadDir(".") // embedded, so it is there
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".toml"))
	}
	return names
}

// Text returns a bundled input's TOML. Its first line is a comment that describes it.
func Text(name string) (text string, found bool) {
	data, err := files.ReadFile(name + ".toml")
	return string(data), err == nil
}
