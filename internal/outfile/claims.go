package outfile

import (
	"fmt"
	"os"
	"path/filepath"
)

// Claims finds, before anything is written, the outputs that cannot be written
// or that would overwrite an input or each other. It maps each path to its use.
type Claims map[string]string

// Reserve notes a file that must not be overwritten.
func (c Claims) Reserve(path, use string) { c[identity(path)] = use }

// Release forgets a path.
func (c Claims) Release(path string) { delete(c, identity(path)) }

// Use returns what a path is claimed for, if anything.
func (c Claims) Use(path string) string { return c[identity(path)] }

// Claim checks an output and reserves it.
func (c Claims) Claim(path, use string) error {
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		return fmt.Errorf("%s: %s is a folder", use, path)
	}
	if err == nil && !info.Mode().IsRegular() {
		return nil // any number of outputs may go to /dev/null
	}
	if folder, err := os.Stat(filepath.Dir(path)); err != nil || !folder.IsDir() {
		return fmt.Errorf("%s: cannot write %s: there is no folder %s", use, path, filepath.Dir(path))
	}
	if other := c.Use(path); other != "" {
		return fmt.Errorf("%s: %s is also %s, and would be overwritten", use, path, other)
	}
	c.Reserve(path, "the file of "+use)
	return nil
}

func identity(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return path
}
