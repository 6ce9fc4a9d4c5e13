// Package inputs holds the bundled inputs.
package inputs

import (
	"embed"

	"github.com/mdsync/mdsync/internal/text/textfile"
)

//go:embed *.toml
var files embed.FS

var bundle = textfile.Bundle{Files: files, Suffix: ".toml"}

// Names lists the bundled inputs.
func Names() (names []string) { return bundle.Names() }

// Text returns a bundled input's TOML. Its first line is a comment that describes it.
func Text(name string) (text string, found bool) { return bundle.Text(name) }
