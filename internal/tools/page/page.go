// Package page gives the HTML reports and the lab one look. All that is added to a Body stays text.
package page

import (
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/tools/figure"
)

var (
	//go:embed page.html
	source string
	//go:embed page.css
	style string

	parts = template.Must(template.New("page").Parse(source))
)

// Style returns the style sheet.
func Style() template.CSS { return template.CSS(style) }

// Body is the parts of a page, from the top. The zero value is ready.
type Body struct{ html strings.Builder }

func (b *Body) add(part string, contents any) {
	fault.Raise(parts.ExecuteTemplate(&b.html, part, contents))
}

// Verdict comes first in a report: what was found, and what to do about it.
func (b *Body) Verdict(finding, action string) {
	b.add("verdict", struct{ Finding, Action string }{finding, action})
}

func (b *Body) Heading(text string) { b.add("heading", text) }

// These leave out an empty text.

func (b *Body) Paragraphs(texts ...string) { b.add("paragraphs", texts) }
func (b *Body) Muted(text string)          { b.add("muted", text) }
func (b *Body) Note(text string)           { b.add("note", text) }
func (b *Body) Warning(text string)        { b.add("warning", text) }
func (b *Body) Code(text string)           { b.add("code", text) }

// List leaves out its heading too, if there are no items.
func (b *Body) List(heading string, items []string) {
	b.add("list", map[string]any{"Heading": heading, "Items": items})
}

// Figures leaves out those that are nil.
func (b *Body) Figures(figures ...*figure.Figure) { b.add("figures", figures) }

// Terms has the definitions of words, such as a table's headings.
type Terms map[string]string

type definition struct{ Term, Meaning string }

// Table has its headings in the first row, and is followed by the definition of each. It leaves out one with no rows.
func (b *Body) Table(title string, rows [][]string, terms Terms) {
	if len(rows) < 2 {
		return
	}
	var definitions []definition
	words := slices.Clone(rows[0])
	for _, row := range rows[1:] {
		words = append(words, row[0])
	}
	for k, word := range words {
		own := definition{word, terms[word]}
		if own.Meaning == "" && k < len(rows[0]) {
			fault.Raisef("the column %q has no definition", word)
		} else if own.Meaning != "" && !slices.Contains(definitions, own) {
			definitions = append(definitions, own)
		}
	}
	b.add("table", map[string]any{"Title": title, "Headings": rows[0], "Rows": rows[1:], "Terms": definitions})
}

// Line is a line of a script, with what a report says about it.
type Line struct {
	Number  int
	Text    string
	Shade   float64 // from 0 to 1, by its cost
	Notes   []string
	Rewrite string // may have several lines
}

// Listing shows a script.
func (b *Body) Listing(path string, lines []Line) {
	b.add("listing", map[string]any{"Path": path, "Lines": lines})
}

// HTML returns the parts, for a page that has more around them.
func (b *Body) HTML() template.HTML { return template.HTML(b.html.String()) }

// Write writes a whole page, which needs no network and has no script. build may raise a fault.
func Write(out io.Writer, title string, build func(*Body)) (err error) {
	defer fault.Catch(&err)
	var b Body
	build(&b)
	return parts.Execute(out, map[string]any{"Title": title, "Style": Style(), "Body": b.HTML()})
}
