// Package examples bundles some of this folder's LAMMPS scripts, so that the command can use them anywhere.
package examples

import (
	"embed"

	"github.com/mdsync/mdsync/internal/text/textfile"
)

//go:embed cooling.lmp csvr.lmp water.lmp
var files embed.FS

var bundle = textfile.Bundle{Files: files, Suffix: ".lmp"}

// Names lists the bundled scripts.
func Names() (names []string) { return bundle.Names() }

// Text returns a bundled script. Its first line is a comment that describes it.
func Text(name string) (text string, found bool) { return bundle.Text(name) }
