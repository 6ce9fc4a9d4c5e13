package outfile

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Claims finds, before anything is written, the outputs that would overwrite an input or each other.
type Claims struct {
	// Each maps a file's identity to its use.
	inputs  map[string]string
	open    map[string]string
	written map[string]string // by any output so far, even one that has ended
	series  []*Series
}

// NewClaims starts with none.
func NewClaims() *Claims {
	return &Claims{inputs: map[string]string{}, open: map[string]string{}, written: map[string]string{}}
}

// Reads notes an input, and refuses one that an earlier output would have overwritten.
func (c *Claims) Reads(path, kind string) error {
	id := identity(path)
	if use := c.written[id]; use != "" {
		return fmt.Errorf("%s is also the file of %s, and would be overwritten", path, use)
	}
	if earlier := c.inputs[id]; earlier != "" && earlier != kind {
		kind = earlier + " and " + kind
	}
	c.inputs[id] = kind
	return nil
}

// Written reports whether any output so far has claimed a file by its own name.
func (c *Claims) Written(path string) bool { return c.written[identity(path)] != "" }

// Open claims an output until Close.
func (c *Claims) Open(path, use string) error {
	err := c.Write(path, use, "")
	if err == nil && (path == Stdout || !IsStream(path)) {
		c.open[identity(path)] = use
	}
	return err
}

// Close lets later outputs replace a file.
func (c *Claims) Close(path string) { delete(c.open, identity(path)) }

// Write claims an output that is written at once. It may replace an input of the given kind.
func (c *Claims) Write(path, use, replaceable string) error {
	return c.write(path, use, replaceable, nil)
}

func (c *Claims) write(path, use, replaceable string, own *Series) error {
	id, resolved := identity(path), Resolve(path)
	if info, err := os.Stat(path); err == nil && info.IsDir() && path != Stdout {
		return fmt.Errorf("%s: %s is a folder", use, path)
	} else if err == nil && !info.Mode().IsRegular() {
		return nil // any number of outputs may go to /dev/null
	}
	if folder, err := os.Stat(filepath.Dir(resolved)); err != nil || !folder.IsDir() {
		return fmt.Errorf("%s: cannot write %s: there is no folder %s", use, path, filepath.Dir(resolved))
	}
	other := c.open[id]
	for _, s := range c.series {
		if s != own && !s.ended && s.writes(resolved) {
			other = s.use + " " + s.pattern
		}
	}
	if other != "" {
		other = "the file of " + other
	} else if c.inputs[id] != replaceable {
		other = c.inputs[id]
	}
	if other != "" {
		return fmt.Errorf("%s: %s is also %s, and would be overwritten", use, path, other)
	}
	c.written[id] = cmp.Or(c.written[id], use)
	return nil
}

// OpenSeries starts the claim of a pattern with a *. Extend adds each run's files.
func (c *Claims) OpenSeries(pattern, use string, digits, ranks int) *Series {
	c.series = append(slices.DeleteFunc(c.series, func(s *Series) bool { return s.ended }),
		newSeries(pattern, use, digits, ranks))
	return c.series[len(c.series)-1]
}

// Extend claims a series' files for the steps of a run.
func (c *Claims) Extend(s *Series, run Steps) error {
	// Only these can clash: the files that exist, the other open outputs, and those of other series.
	paths := s.add(run)
	for id := range c.open {
		if s.writes(id) {
			paths = append(paths, id)
		}
	}
	for _, other := range c.series {
		if step, found := other.firstShared(run); found {
			paths = append(paths, PaddedName(s.pattern, s.Digits, step, 0))
		}
	}
	for _, path := range paths {
		if err := c.write(path, s.use, "", s); err != nil {
			return err
		}
	}
	return nil
}

// Writable finds out now whether a file could be written later: in place, or whole and by renaming.
func Writable(path, use string, inPlace bool) error {
	if IsStream(path) {
		return nil
	}
	refusal := func(err error) error { return fmt.Errorf("%s: cannot write %s: %w", use, path, errors.Unwrap(err)) }
	if _, err := os.Stat(path); err == nil && inPlace {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return refusal(err)
		}
		return file.Close()
	}
	folder, err := TempDir(filepath.Dir(Resolve(path)))
	if err != nil {
		return refusal(err)
	}
	return os.Remove(folder)
}
