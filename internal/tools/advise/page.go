package advise

import (
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/tools/page"
)

// Marks has what a page adds to the lines of some scripts.
type Marks map[Place]page.Line

// Note adds a paragraph under a line, and makes the line at least so dark.
func (m Marks) Note(at Place, shade float64, text string) {
	if mark := m[at]; len(mark.Notes) < fault.MaxListed {
		mark.Shade, mark.Notes = max(mark.Shade, shade), append(mark.Notes, text)
		m[at] = mark
	}
}

// List adds the scripts to a page, with their marks.
func (m Marks) List(b *page.Body, scripts []Text) {
	for _, s := range scripts {
		b.Listing(s.Path, m.lines(s))
	}
}

func (m Marks) lines(s Text) (lines []page.Line) {
	for k, text := range strings.Split(strings.TrimSuffix(s.Text, "\n"), "\n") {
		line := m[Place{s.Path, k + 1}]
		line.Number, line.Text = k+1, text
		lines = append(lines, line)
	}
	return lines
}
