package dump

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/md"
)

// Shape is the words of dump_modify that only shape the text. The zero value is LAMMPS's default.
type Shape struct {
	// A column's own format comes first, then that of its kind, and then its part of the line's.
	// Each is a C format, with any text around it.
	ColumnFormats map[int]string // by place, from 0
	IntFormat     string
	LineFormat    string
	Renamed       map[int]string // the headings

	SortBy                int // a column's place from 1, negative for a falling order, or 0 for the id
	Pad                   int // the fewest digits of the step in a file's name
	NoHeader, Time, Units bool
}

// format prints one column's value, with the space or other text before it.
type format struct {
	before, after string
	verb          string // for fmt, or empty for a plain whole number or name
	real          textfile.Format
}

// verb matches a C conversion, or an escaped %.
var verb = regexp.MustCompile(`%%|%([-+ 0]*\d{0,2}(?:\.\d{1,2})?)l{0,2}([diefgEGs])`)

// verbsIn returns where each conversion starts and ends.
func verbsIn(text string) [][]int {
	return slices.DeleteFunc(verb.FindAllStringIndex(text, -1), func(at []int) bool { return text[at[0]+1] == '%' })
}

// lineParts cuts the line's format into one for each column. As in LAMMPS, each of a custom dump's is one word.
func (s *Settings) lineParts(count int) (parts []string) {
	if s.LineFormat == "" {
		return make([]string, count)
	}
	if s.Labels != nil {
		parts = strings.Fields(s.LineFormat)
		for k := 1; k < len(parts); k++ {
			parts[k] = " " + parts[k]
		}
	} else if verbs := verbsIn(s.LineFormat); len(verbs) == count {
		start := 0
		for _, at := range verbs[:count-1] {
			parts, start = append(parts, s.LineFormat[start:at[1]]), at[1]
		}
		parts = append(parts, s.LineFormat[start:])
	}
	if len(parts) < count {
		fault.Raisef("format line: %.80q does not have a format for each of the %d columns", s.LineFormat, count)
	}
	return parts
}

func (s *Settings) formats(columns []column) (formats []format) {
	line := s.lineParts(len(columns))
	for k, c := range columns {
		space, ofKind := " "[:min(k, 1)], map[byte]string{'I': s.IntFormat, 'R': s.Format}[c.kind]
		if ofKind == "%g" { // which is the default
			ofKind = ""
		}
		text := cmp.Or(line[k], space+map[byte]string{'I': "%d", 'R': "%g", 'S': "%s"}[c.kind])
		if own := cmp.Or(s.ColumnFormats[k], ofKind); own != "" {
			text = space + own
		}
		formats = append(formats, parseFormat(text, c.kind, s.Columns[k]))
	}
	return formats
}

func parseFormat(text string, kind byte, name string) format {
	verbs, letters := verbsIn(text), map[byte]string{'I': "di", 'R': "gefEG", 'S': "s"}[kind]
	if len(verbs) != 1 || strings.Contains(verb.ReplaceAllString(text, ""), "%") ||
		strings.IndexByte(letters, text[verbs[0][1]-1]) < 0 {
		fault.Raisef("%.40q does not suit the column %s, which needs one format such as %%%c",
			strings.TrimSpace(text), name, letters[0])
	}
	start, end, plain := verbs[0][0], verbs[0][1], strings.NewReplacer("%%", "%")
	f, flags := format{before: plain.Replace(text[:start]), after: plain.Replace(text[end:])},
		verb.FindStringSubmatch(text[start:end])[1]
	if kind == 'R' {
		f.real = fault.Must(textfile.ParseFormat("%" + flags + text[end-1:end]))
	} else if flags != "" {
		f.verb = "%" + flags + letters[:1]
	}
	return f
}

func (f format) bind(c column, frame md.Frame, elements []string) cell {
	value := c.values(frame)
	return func(text []byte, i int) []byte {
		text = append(text, f.before...)
		switch {
		case c.kind == 'R':
			text = f.real.Append(text, value(i))
		case c.kind == 'S':
			text = fmt.Appendf(text, cmp.Or(f.verb, "%s"), elements[int(value(i))-1])
		case f.verb == "":
			text = strconv.AppendInt(text, int64(value(i)), 10)
		default:
			text = fmt.Appendf(text, f.verb, int64(value(i)))
		}
		return append(text, f.after...)
	}
}

// sortByColumn comes after sort, so that equal values stay in the order of their ids.
func (w *Writer) sortByColumn(frame md.Frame) {
	by := w.settings.SortBy
	if by == 0 {
		return
	}
	value := w.columns[max(by, -by)-1].values(frame)
	slices.SortStableFunc(w.order, func(a, b uint64) int {
		return by * cmp.Compare(value(int(uint32(a))), value(int(uint32(b))))
	})
}

func (w *Writer) headings() []string {
	headings := slices.Clone(w.settings.Labels)
	if headings == nil {
		headings = slices.Clone(w.settings.Columns)
	}
	for k := range headings {
		headings[k] = cmp.Or(w.settings.Renamed[k], headings[k])
	}
	return headings
}
