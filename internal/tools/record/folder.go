// Package record runs a LAMMPS job with a small Kokkos tool loaded, which measures its copies.
// The tool's source is in library, and package recording reads what it writes.
package record

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/tools/recording"
)

const (
	// DefaultFolder is where a recording goes unless --dir says.
	DefaultFolder = "mdsync-recording"
	libraryFile   = "libmdsync-record.so"
	toolsVariable = "KOKKOS_TOOLS_LIBS"
)

// Folder is where a job will be recorded. The library lies in it, and writes beside itself.
type Folder struct {
	Path     string // as it was given
	library  string // an absolute path
	compiler []string
	made     bool

	log       string    // as the command names it
	logBefore time.Time // when an earlier job wrote that
}

// Check refuses what would keep any rank from recording. It writes nothing.
func Check(path string) *Folder {
	f := &Folder{Path: path, library: filepath.Join(fault.Must(filepath.Abs(path)), libraryFile)}
	switch {
	case runtime.GOOS != "linux":
		fault.Raisef("recording needs Linux, though mdsync advise reads a recording anywhere")
	case path == "":
		fault.Raisef("--dir needs a folder's name")
	case strings.Contains(f.library, ";"):
		fault.Raisef("Kokkos cannot load a library from a path with a semicolon, such as %s: give --dir another",
			filepath.Dir(f.library))
	}
	for _, variable := range []string{toolsVariable, "KOKKOS_PROFILE_LIBRARY"} {
		if tool := os.Getenv(variable); tool != "" && tool != f.library {
			fault.Raisef("%s already names another Kokkos tool, %s, and Kokkos loads only one: unset it to record",
				variable, tool)
		}
	}
	f.compiler = fault.Must(findCompiler())
	return f
}

func (f *Folder) refuseAsUsed() {
	fault.Raisef("%s already holds a recording: move it away, or give --dir another folder", f.Path)
}

// create makes the folder, which must hold nobody else's files, and lets the caller refuse its other outputs.
func (f *Folder) create(joining bool, checkOutputs func()) {
	entries, err := os.ReadDir(f.Path)
	f.made = errors.Is(err, fs.ErrNotExist)
	if f.made {
		err = os.MkdirAll(f.Path, 0o777)
	}
	fault.Raise(err)
	ranks, _ := recording.RanksIn(f.Path)
	if ranks != nil && !joining {
		f.refuseAsUsed()
	}
	for _, entry := range entries {
		own := strings.HasPrefix(entry.Name(), libraryFile) || entry.Name() == recording.CommandFile
		if !own && ranks == nil {
			fault.Raisef("%s holds other files, such as %s: give --dir a new or empty folder", f.Path, entry.Name())
		}
	}
	if err := fault.Try(checkOutputs); err != nil {
		f.Discard()
		fault.Raise(err)
	}
}

// Prepare makes the folder, and builds the library into it. checkOutputs may raise a fault.
func (f *Folder) Prepare(checkOutputs func()) {
	f.create(false, checkOutputs)
	if err := f.install(os.Rename); err != nil {
		f.Discard()
		fault.Raise(err)
	}
}

// Join is Prepare for the other ranks, where a launcher starts this command for each. They wait for rank 0's library.
// If it does not come, they do as rank 0 did, and so refuse what it has refused.
func (f *Folder) Join(rank int, checkOutputs func()) {
	const patience, pause = 10 * time.Second, 100 * time.Millisecond
	if _, err := os.Stat(filepath.Join(f.Path, recording.RankFile(rank))); err == nil {
		f.refuseAsUsed()
	}
	for start := time.Now(); time.Since(start) < patience; time.Sleep(pause) {
		if _, err := os.Stat(f.library); err == nil {
			return
		}
	}
	f.create(true, checkOutputs)
	// A link, unlike a rename, cannot take away a library that another host has loaded.
	if err := f.install(os.Link); !errors.Is(err, fs.ErrExist) {
		fault.Raise(err)
	}
}

func (f *Folder) install(publish func(from, to string) error) error {
	library, err := compile(f.compiler)
	if err != nil {
		return err
	}
	host, _ := os.Hostname() // it only makes the name unique
	part := fmt.Sprintf("%s.%s.%d", f.library, host, os.Getpid())
	err = os.WriteFile(part, library, 0o777)
	if err == nil {
		err = publish(part, f.library)
	}
	_ = os.Remove(part) // a rename has taken it already
	if err != nil {
		return fmt.Errorf("cannot write to %s: %w", f.Path, errors.Unwrap(err))
	}
	return nil
}

// Discard takes back what Prepare did, when nothing was recorded.
func (f *Folder) Discard() {
	// What cannot be removed does not keep the folder from being used again.
	_ = os.Remove(f.library)
	_ = os.Remove(filepath.Join(f.Path, recording.CommandFile))
	if f.made {
		_ = os.Remove(f.Path)
	}
}

// Exports is what a job script needs before its launcher.
func (f *Folder) Exports() string { return "export " + toolsVariable + "=" + quote(f.library) + "\n" }
