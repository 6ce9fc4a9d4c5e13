// Package figure draws the charts of every report and of the lab, as SVG.
//
// Positions across are in per cent and those down in pixels, so a figure fits any width without shrinking its text.
package figure

import (
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
)

// Fill has one meaning in every figure. Those that meet differ in pattern or in lightness too, and not only in hue.
type Fill struct {
	Name, Colour string
	Pattern, Ink string // a path that repeats every 8 pixels, and its colour
}

const (
	rising  = "M-2 2l4-4M0 8l8-8M6 10l4-4"
	falling = "M-2 6l4 4M0 0l8 8M6-2l4 4"
	dots    = "M1 2h2M5 6h2"
)

var (
	Compute = Fill{Name: "compute", Colour: "#d5dae0"}
	Halo    = Fill{"halo", "#9fd0f0", dots, "#1d5f8f"}
	Copy    = Fill{Name: "copy", Colour: "#e8590c"}
	Unread  = Fill{"unread", "#fde3d3", falling, "#e8590c"} // copied for nothing
	Wait    = Fill{"wait", "#2b3a8f", rising, "#aab4ea"}
	Write   = Fill{"write", "#009e73", rising + falling, "#c9f2e5"}
	Speed   = Fill{Name: "speed", Colour: "#55606c"}
	Spread  = Fill{Name: "spread", Colour: "#e6b800"}
	Valid   = Fill{Name: "valid", Colour: "#c4ebd9"}
	Stale   = Fill{"stale", "#f6f7f9", falling, "#dde1e6"}
)

// Figure grows downwards as things are added to it. Height is where the next one goes.
type Figure struct {
	Name           string // of its file, and its class
	Title, Caption string
	Height         int

	Boxes  []Box
	Rules  []Rule
	Traces []trace
	Marks  []mark
	Labels []Label
}

// Box is a rectangle. Tip is shown to someone who points at it.
type Box struct {
	X, Width  float64
	Y, Height int
	Fill      Fill
	Faded     float64 // from 0 to 1
	Tip       string
}

// Rule is a thin straight line.
type Rule struct {
	X1, X2 float64
	Y1, Y2 int
	Colour string
}

// Label is a line of text. Y is its baseline.
type Label struct {
	X      float64
	Y      int
	Text   string
	Anchor Anchor
	Bold   bool
}

// Anchor is the part of a text that stands at its position.
type Anchor string

const (
	Start  Anchor = "start"
	Middle Anchor = "middle"
	End    Anchor = "end"
)

// Gutter is the width of the labels on the left, and Right is where bars and axes end.
const Gutter, Right = 19.0, 99.0

// Text writes on the present line.
func (f *Figure) Text(x float64, text string, anchor Anchor) {
	f.Labels = append(f.Labels, Label{x, f.Height + 14, text, anchor, false})
}

// Bold is Text for a heading.
func (f *Figure) Bold(x float64, text string, anchor Anchor) {
	f.Labels = append(f.Labels, Label{x, f.Height + 14, text, anchor, true})
}

// Key is an entry of a legend.
type Key struct {
	Fill    Fill
	Meaning string
}

// Legend has up to three keys on a line, and two if any is long.
func (f *Figure) Legend(keys ...Key) {
	const fitsAThird = 11 // letters, on a phone
	across := 3
	if slices.ContainsFunc(keys, func(key Key) bool { return len(key.Meaning) > fitsAThird }) {
		across = 2
	}
	for line := range slices.Chunk(keys, across) {
		for k, key := range line {
			x := 1 + 99*float64(k)/float64(across)
			f.Boxes = append(f.Boxes,
				Box{X: x, Width: 4, Y: f.Height + 3, Height: 13, Fill: key.Fill, Tip: key.Meaning})
			f.Text(x+5, key.Meaning, Start)
		}
		f.Height += 20
	}
	f.Height += 8
}

// Patterns lists the fills in use that have one.
func (f *Figure) Patterns() (fills []Fill) {
	for _, box := range f.Boxes {
		if box.Fill.Pattern != "" && !slices.Contains(fills, box.Fill) {
			fills = append(fills, box.Fill)
		}
	}
	return fills
}

//go:embed figure.svg
var source string

var drawing = template.Must(template.New("figure").Funcs(template.FuncMap{
	"across":  func(x float64) string { return fmt.Sprintf("%.2f%%", x) },
	"opacity": func(faded float64) string { return fmt.Sprintf("%.2f", 1-faded) },
}).Parse(source))

// SVG is a whole file, which may also stand within a page.
func (f *Figure) SVG() template.HTML {
	var svg strings.Builder
	fault.Raise(drawing.Execute(&svg, f))
	return template.HTML(svg.String()) // the template has escaped it
}

// File is a link that holds the SVG.
func (f *Figure) File() template.URL {
	return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString([]byte(f.SVG())))
}
