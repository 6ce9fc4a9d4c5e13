package textfile

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/mdsync/mdsync/internal/fault"
)

func TestFileAsPeopleSaveItGivesTheCleanText(t *testing.T) {
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	fault.Must(writer.Write([]byte("a\r\nb\r\n")))
	fault.Raise(writer.Close())
	for name, saved := range map[string]string{
		"crlf": "a\r\nb\r\n", "cr": "a\rb\r", "bom": "\ufeffa\nb\n", "utf-16": "\xff\xfea\x00\n\x00b\x00\n\x00",
		"gzip": zipped.String(),
	} {
		path := filepath.Join(t.TempDir(), name)
		fault.Raise(os.WriteFile(path, []byte(saved), 0o644))
		if got, err := ReadAll(path, 100); got != "a\nb\n" || err != nil {
			t.Errorf("%s: got %q: %v", name, got, err)
		}
		if _, err := ReadAll(path, 3); err == nil {
			t.Errorf("%s: the limit was passed", name)
		}
	}
}

// One byte at a time splits each CRLF between two reads.
func TestLinesKeepTheirNumbers(t *testing.T) {
	lines := NewLines(iotest.OneByteReader(strings.NewReader("a b # c\r\n\r\n# d\r\t1.5")), "file")
	var got []string
	for words, comment := lines.Words(); len(words) > 0; words, comment = lines.Words() {
		got = append(got, fmt.Sprint(lines.Errorf("%q %s", words, comment), len(lines.CutShort())))
	}
	if text := strings.Join(got, "; "); text != `file:1: ["a" "b"] c 0; file:4: ["1.5"]  1` {
		t.Errorf("got %s", text)
	}
}

func TestEndlessLineIsRefused(t *testing.T) {
	lines := NewLines(strings.NewReader("a\n"+strings.Repeat("b", MaxLine+1)), "file")
	lines.Next()
	if _, ok := lines.Next(); ok || !strings.HasPrefix(fmt.Sprint(lines.Err()), "file:2: the line is longer") {
		t.Errorf("got %v", lines.Err())
	}
}

func TestOnlyFiniteNumbersAreRead(t *testing.T) {
	if value, err := Float("\u22121.5e\u22122"); value != -0.015 || err != nil {
		t.Errorf("a typeset number is %v: %v", value, err)
	}
	for _, word := range []string{"", "nan", "inf", "1e999", "1,5", "1.5x"} {
		if _, err := Float(word); err == nil {
			t.Errorf("%q was accepted", word)
		}
	}
}

func TestFormatPrintsAsCDoes(t *testing.T) {
	for format, want := range map[string]string{
		"%g": "1234.57", "%.3e": "1.235e+03", "%lf": "1234.567800", "%10.1f": "    1234.6", "%-+9.2G": "+1.2E+03 ",
	} {
		if got := string(fault.Must(ParseFormat(format)).Append(nil, 1234.5678)); got != want {
			t.Errorf("%s gives %q, want %q", format, got, want)
		}
	}
	for _, format := range []string{"%d", "%s", "%g %g", "x%g", "%999f"} {
		if _, err := ParseFormat(format); err == nil {
			t.Errorf("%s was accepted", format)
		}
	}
}
