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
		f.file, err = duplicate(f.fd, path)
		if err != nil {
			return &os.PathError{Op: "open", Path: path, Err: err}
		}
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
	if f.stream {
		return encode(f.file, path, frame)
	}
	before, err := f.file.Stat()
	if err != nil {
		return err
	}
	if err = encode(f.file, path, frame); err != nil {
		err = errors.Join(err, truncate(f.file, before.Size()))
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
	if f.stream {
		return file.Close()
	}
	info, err := file.Stat()
	if err == nil && info.Size() == 0 {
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

func replaceBytes(path string, contents func(io.Writer) error) error {
	if err := Atomically(Resolve(path), 0o666, contents); err != nil {
		return &os.PathError{Op: "write", Path: path, Err: err}
	}
	return nil
}

// Atomically writes a file in a folder of its own, and then renames it. A file that it replaces keeps its mode.
func Atomically(path string, mode os.FileMode, contents func(io.Writer) error) (err error) {
	folder, err := TempDir(filepath.Dir(path))
	if err != nil {
		return errors.Unwrap(err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	pending, err := os.OpenFile(filepath.Join(folder, "pending"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if old, missing := os.Stat(path); missing == nil {
		err = pending.Chmod(old.Mode().Perm())
	}
	if err == nil {
		err = contents(pending)
	}
	if err == nil {
		err = pending.Sync() // or a crash could leave the new name on a file that is cut short
	}
	if err = errors.Join(err, pending.Close()); err != nil {
		return err
	}
	return os.Rename(pending.Name(), path)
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
