package outfile

import (
	"bufio"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// A Layout reads the rest of the frame that a line starts, and returns its step. For any other line it returns NoStep.
type Layout func(first string, rest *Scanner) (step int64)

// Lines is the layout of a file whose lines do not tell their step.
func Lines(string, *Scanner) int64 { return NoStep }

// Scanner reads the lines of a file that may stop anywhere.
type Scanner struct {
	in     *bufio.Reader
	offset int64
	err    error
}

// Line returns the next one. Of a long line, that is only the start.
func (s *Scanner) Line() (line string) {
	for more := s.err == nil; more; {
		piece, err := s.in.ReadSlice('\n')
		s.offset += int64(len(piece))
		if line == "" {
			line = string(piece)
		}
		more = errors.Is(err, bufio.ErrBufferFull)
		if !more {
			s.err = err
		}
	}
	return strings.TrimSpace(line)
}

// Skip passes over some lines.
func (s *Scanner) Skip(lines int64) {
	for ; lines > 0 && s.err == nil; lines-- {
		s.Line()
	}
}

// ending is where a file's part to keep ends: after some of its bytes, and then some text of a gzip member.
type ending struct{ step, bytes, text int64 }

// findEnd also keeps the lines of no frame that follow the last frame to keep.
func findEnd(path string, last int64, layout Layout) (end ending, err error) {
	file, err := os.Open(path)
	if err != nil {
		return end, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	var text io.Reader = file
	zipped := newMembers(file)
	if strings.HasSuffix(path, ".gz") {
		text = zipped
	}
	s, past := &Scanner{in: bufio.NewReaderSize(text, 1<<16)}, false
	end.step = NoStep
	for s.err == nil {
		switch step := layout(s.Line(), s); {
		case s.err != nil:
		case step > last:
			past = true
		case step != NoStep:
			end.step, end.bytes, past = step, s.offset, false
		case !past:
			end.bytes = s.offset
		}
	}
	if _, unreadable := errors.AsType[*fs.PathError](s.err); unreadable { // any other error is the text's own
		return end, s.err
	}
	if text == zipped {
		end.bytes, end.text = zipped.locate(end.bytes)
	}
	return end, nil
}

// members decompresses a gzip file, and notes where each member starts.
type members struct {
	file    *os.File
	in      *bufio.Reader
	current gzip.Reader
	inside  bool
	text    int64
	starts  []ending
}

func newMembers(file *os.File) *members { return &members{file: file, in: bufio.NewReader(file)} }

func (m *members) Read(to []byte) (n int, err error) {
	for n == 0 && err == nil {
		if !m.inside {
			if err := m.start(); err != nil {
				return 0, err
			}
		}
		n, err = m.current.Read(to)
		m.text += int64(n)
		if errors.Is(err, io.EOF) {
			m.inside, err = false, nil
		}
	}
	return n, err
}

func (m *members) start() error {
	read, err := m.file.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	m.starts = append(m.starts, ending{bytes: read - int64(m.in.Buffered()), text: m.text})
	err = m.current.Reset(m.in)
	m.current.Multistream(false)
	m.inside = true
	return err
}

// locate returns the start of the member that a place in the text is in, and the place within that member.
func (m *members) locate(text int64) (bytes, within int64) {
	for _, start := range slices.Backward(m.starts) {
		if start.text <= text {
			return start.bytes, text - start.text
		}
	}
	return 0, 0
}
