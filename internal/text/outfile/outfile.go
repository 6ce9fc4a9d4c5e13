// Package outfile writes results so that a file is never left cut short, and nothing else is lost.
package outfile

import (
	"bufio"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"
)

// Frames is a file that grows by whole frames. The zero value is ready.
type Frames struct {
	file *os.File
	path string // the last one opened, which a log opens again for each line
	destination
}

// Open starts the file at path, unless it is the one already open.
func (f *Frames) Open(path string, keepContents bool) (err error) {
	if f.file != nil && f.path == path {
		return nil
	}
	if err := f.Close(); err != nil {
		return err
	}
	if path != f.path {
		f.path, f.destination = path, destinationOf(path)
	}
	if f.stream && f.fd >= 0 {
		fd, err := syscall.Dup(f.fd)
		if err != nil {
			return &os.PathError{Op: "open", Path: path, Err: err}
		}
		f.file = os.NewFile(uintptr(fd), path)
		return nil
	}
	flags := os.O_WRONLY | os.O_CREATE | os.O_APPEND
	if !keepContents && !f.stream {
		flags |= os.O_TRUNC
	}
	f.file, err = os.OpenFile(path, flags, 0o666)
	return err
}

// Write opens the file and adds a frame. A frame that fails is cut off again.
func (f *Frames) Write(path string, keepContents bool, frame func(io.Writer) error) error {
	if err := f.Open(path, keepContents); err != nil {
		return err
	}
	before, err := f.file.Stat()
	if err != nil {
		return err
	}
	if err = encode(f.file, path, frame); err != nil && !f.stream {
		err = errors.Join(err, f.file.Truncate(before.Size()))
	}
	return err
}

// Close closes the file, if one is open.
func (f *Frames) Close() error {
	file := f.file
	f.file = nil
	if file == nil {
		return nil
	}
	info, err := file.Stat()
	if err == nil && !f.stream && info.Size() == 0 {
		err = encode(file, file.Name(), func(io.Writer) error { return nil }) // no bytes at all are not valid gzip
	}
	return errors.Join(err, file.Close())
}

// Replace writes a whole file, or leaves the old one as it was. A link to it stays a link.
func Replace(path string, contents func(io.Writer) error) error {
	if IsStream(path) {
		var stream Frames
		return errors.Join(stream.Write(path, false, contents), stream.Close())
	}
	return replaceBytes(path, func(out io.Writer) error { return encode(out, path, contents) })
}

func replaceBytes(path string, contents func(io.Writer) error) (err error) {
	target := Resolve(path)
	folder, err := TempDir(filepath.Dir(target))
	if err != nil {
		return &os.PathError{Op: "write", Path: path, Err: errors.Unwrap(err)}
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	pending, err := renameio.NewPendingFile(target, renameio.WithTempDir(folder),
		renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return err
	}
	if err = contents(pending); err == nil {
		err = pending.CloseAtomicallyReplace()
	}
	if err != nil {
		err = &os.PathError{Op: "write", Path: path, Err: err}
	}
	return errors.Join(err, pending.Cleanup())
}

// SetAside renames an earlier result to its name plus ".stale", so that it cannot pass for
// the coming one if that is never written. Call superseded once the new one is.
func SetAside(path string) (superseded func() error, err error) {
	old, missing := os.Stat(path)
	if missing != nil || IsStream(path) {
		return func() error { return nil }, nil //nolint:nilerr // there is nothing to set aside
	}
	target := Resolve(path)
	stale := target + ".stale"
	return func() error { return errors.Join(os.Chmod(target, old.Mode()), os.Remove(stale)) }, os.Rename(target, stale)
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
