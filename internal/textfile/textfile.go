// Package textfile is the one place where input files become lines and numbers.
package textfile

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxLine limits a line's length in bytes.
const MaxLine = 1 << 20

// Open returns a file's text. A name that ends in .gz is decompressed.
func Open(path string) (io.ReadCloser, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	var raw io.Reader = file
	if strings.HasSuffix(path, ".gz") {
		if raw, err = gzip.NewReader(file); err != nil {
			return nil, errors.Join(fmt.Errorf("%s: %w", path, err), file.Close())
		}
	}
	return struct {
		io.Reader
		io.Closer
	}{transform.NewReader(raw, unicode.BOMOverride(transform.Nop)), file}, nil
}

// ReadAll returns the text of a file of at most limit bytes.
func ReadAll(path string, limit int64) (string, error) {
	return Parse(path, func(text io.Reader, _ string) (string, error) {
		data, err := io.ReadAll(io.LimitReader(text, limit+1))
		switch {
		case err != nil:
			return "", fmt.Errorf("%s: %w", path, err)
		case int64(len(data)) > limit:
			return "", fmt.Errorf("%s: larger than the limit of %d bytes", path, limit)
		}
		return string(data), nil
	})
}

// Parse opens a file and hands its text and name to parse.
func Parse[T any](path string, parse func(text io.Reader, name string) (T, error)) (T, error) {
	text, err := Open(path)
	if err != nil {
		var none T
		return none, err
	}
	defer func() { _ = text.Close() }() // it was only read
	return parse(text, path)
}

// Lines reads text line by line, and knows where it is.
type Lines struct {
	Name    string
	Number  int
	scanner *bufio.Scanner
}

// NewLines reads text that errors will call name.
func NewLines(text io.Reader, name string) *Lines {
	scanner := bufio.NewScanner(text)
	scanner.Buffer(make([]byte, 1<<16), MaxLine)
	return &Lines{Name: name, scanner: scanner}
}

// Next returns the next line. After the last one, see Err.
func (l *Lines) Next() (string, bool) {
	if !l.scanner.Scan() {
		return "", false
	}
	l.Number++
	return l.scanner.Text(), true
}

// Words returns the words of the next line that has any, and its # comment.
// At the end it returns none.
func (l *Lines) Words() (words []string, comment string) {
	for {
		line, ok := l.Next()
		line, comment, _ = strings.Cut(line, "#")
		if words = strings.Fields(line); len(words) > 0 || !ok {
			return words, strings.TrimSpace(comment)
		}
	}
}

// Err returns what stopped the reading, unless it was the end of the text.
func (l *Lines) Err() error {
	err := l.scanner.Err()
	if errors.Is(err, bufio.ErrTooLong) {
		err = fmt.Errorf("the line is longer than the limit of %d bytes", MaxLine)
	}
	if err != nil {
		return fmt.Errorf("%s:%d: %w", l.Name, l.Number+1, err)
	}
	return nil
}

// Errorf describes a fault on the current line. A failed read comes first, since it is the cause.
func (l *Lines) Errorf(format string, args ...any) error {
	if err := l.Err(); err != nil {
		return err
	}
	return fmt.Errorf("%s:%d: %w", l.Name, max(l.Number, 1), fmt.Errorf(format, args...))
}

// Beside returns path if it exists, or else the same path beside the input file, if that exists.
func Beside(input, path string) string {
	other := filepath.Join(filepath.Dir(input), path)
	if _, err := os.Stat(path); err != nil && !filepath.IsAbs(path) {
		if _, err := os.Stat(other); err == nil {
			return other
		}
	}
	return path
}
