// Package outfile writes results so that a file is never left cut short.
package outfile

import (
	"bufio"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

// Frames is a file that grows by whole frames. The zero value is ready.
type Frames struct {
	file *os.File
}

// Write adds a frame to the file at path, which is opened when it differs from
// the last one. A frame that fails is cut off again.
func (f *Frames) Write(path string, keepContents bool, frame func(io.Writer) error) (err error) {
	if f.file == nil || f.file.Name() != path {
		flags := os.O_WRONLY | os.O_CREATE | os.O_APPEND
		if !keepContents {
			flags |= os.O_TRUNC
		}
		if err := f.Close(); err != nil {
			return err
		}
		if f.file, err = os.OpenFile(path, flags, 0o666); err != nil {
			return err
		}
	}
	before, err := f.file.Stat()
	if err != nil {
		return err
	}
	if err = encode(f.file, path, frame); err != nil && before.Mode().IsRegular() {
		err = errors.Join(err, f.file.Truncate(before.Size()))
	}
	return err
}

// Close closes the file, if one is open.
func (f *Frames) Close() error {
	file := f.file
	if f.file = nil; file == nil {
		return nil
	}
	return file.Close()
}

// Replace writes a whole file, or leaves the old one as it was.
func Replace(path string, contents func(io.Writer) error) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		var stream Frames // a pipe, device or link, which a rename would destroy
		return errors.Join(stream.Write(path, false, contents), stream.Close())
	}
	pending, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return err
	}
	if err = encode(pending, path, contents); err == nil {
		err = pending.CloseAtomicallyReplace()
	}
	if err != nil {
		err = &os.PathError{Op: "write", Path: path, Err: err}
	}
	return errors.Join(err, pending.Cleanup())
}

// encode buffers what contents writes. For a .gz name it makes one complete gzip member.
func encode(file io.Writer, path string, contents func(io.Writer) error) error {
	buffered := bufio.NewWriter(file)
	write := contents
	if strings.HasSuffix(path, ".gz") {
		write = func(out io.Writer) error {
			zipped, _ := gzip.NewWriterLevel(out, gzip.BestSpeed) // fails only for an unknown level
			if err := contents(zipped); err != nil {
				return err
			}
			return zipped.Close()
		}
	}
	if err := write(buffered); err != nil {
		return err
	}
	return buffered.Flush()
}
