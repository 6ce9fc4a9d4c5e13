package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
)

// MaxLine limits a line's length in bytes.
const MaxLine = 1 << 20

// Lines reads text line by line, and knows where it is.
type Lines struct {
	Name    string
	Number  int
	scanner *bufio.Scanner
	unended bool // the current line has no line end
}

// NewLines reads text that errors will call name.
func NewLines(text io.Reader, name string) *Lines {
	l := &Lines{Name: name, scanner: bufio.NewScanner(text)}
	l.scanner.Buffer(make([]byte, 1<<16), MaxLine)
	l.scanner.Split(l.split)
	return l
}

// split ends a line at LF, CRLF or a lone CR.
func (l *Lines) split(data []byte, atEnd bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	switch {
	case !atEnd && (end < 0 || data[end] == '\r' && end+1 == len(data)), len(data) == 0:
		return 0, nil, nil
	case end < 0:
		l.unended = true
		return len(data), data, nil
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	}
	return end + 1, data[:end], nil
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
		words = strings.Fields(line)
		if len(words) > 0 || !ok {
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

// Failf raises that.
func (l *Lines) Failf(format string, args ...any) { fault.Raise(l.Errorf(format, args...)) }

// CutShort returns a warning if the file stops right after the current line's last value, which may then lack digits.
func (l *Lines) CutShort() (warnings []string) {
	line := l.scanner.Text()
	if !l.unended || strings.Contains(line, "#") || strings.TrimRight(line, " \t") != line {
		return nil
	}
	return []string{
		fmt.Sprintf("%s:%d: the last line has no end: if the file was cut off, its last number is wrong",
			l.Name, l.Number),
	}
}
