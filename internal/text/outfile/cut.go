package outfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// Cut is what a file was left with, so that a job can go on in it.
type Cut struct {
	Last  int64  // the step of its last frame, or NoStep
	Aside string // the file that has what was cut off, if anything was
}

// CutAt ends a file at a mark that fits it.
func CutAt(path string, mark *Mark) (Cut, error) {
	aside, err := cutOff(path, mark.Bytes)
	return Cut{mark.Step, aside}, err
}

// CutAfter ends a file with its last whole frame up to a step. One that does not exist is left so.
func CutAfter(path string, step int64, layout Layout) (Cut, error) {
	if info, err := os.Stat(path); err != nil || info.Size() == 0 || IsStream(path) {
		return Cut{Last: NoStep}, nil //nolint:nilerr // opening it will name any fault
	}
	end, err := findEnd(path, step, layout)
	if err != nil {
		return Cut{}, err
	}
	aside, err := cutOff(path, end.bytes)
	if err == nil && end.text > 0 {
		err = takeBack(path, aside, end.text)
	}
	return Cut{end.step, aside}, err
}

// cutOff moves all that follows a file's first bytes to a new file, which is whole before anything is removed.
func cutOff(path string, bytes int64) (aside string, err error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil || info.Size() <= bytes {
		return "", err
	}
	aside = unusedBeside(path)
	err = replaceBytes(aside, func(out io.Writer) error {
		_, err := io.Copy(out, io.NewSectionReader(file, bytes, info.Size()-bytes))
		return err
	})
	if err != nil {
		return "", err
	}
	return aside, file.Truncate(bytes)
}

// takeBack is for a cut inside a gzip member. It compresses the first bytes of that member's text anew.
func takeBack(path, aside string, text int64) error {
	source, err := os.Open(aside)
	if err != nil {
		return err
	}
	var file Frames
	err = file.Write(path, true, func(out io.Writer) error {
		_, err := io.CopyN(out, newMembers(source), text)
		return err
	})
	return errors.Join(err, file.Close(), source.Close())
}

// MoveAside gives a file the name that a piece cut from it would have, and returns that name.
func MoveAside(path string) (aside string, err error) {
	if info, err := os.Lstat(path); err == nil && info.Mode()&os.ModeSymlink != 0 {
		path = Resolve(path) // a link stays a link
	}
	aside = unusedBeside(path)
	return aside, os.Rename(path, aside)
}

// unusedBeside returns NAME.cut-1, or the next such name that is free. A .gz stays last.
func unusedBeside(path string) string {
	stem := strings.TrimSuffix(path, ".gz")
	for number := 1; ; number++ {
		name := fmt.Sprintf("%s.cut-%d%s", stem, number, path[len(stem):])
		if _, err := os.Lstat(name); err != nil {
			return name
		}
	}
}
