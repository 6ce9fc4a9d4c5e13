package report

import (
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
)

// Each colour has one meaning in every figure, and they stay apart for colour-blind readers.
const (
	computeColour = "#d5dae0"
	haloColour    = "#9fd0f0"
	copyColour    = "#e8590c"
	unreadColour  = "#f9c3a3" // copied for nothing
	waitColour    = "#2b3a8f"
	writeColour   = "#009e73"
	speedColour   = "#55606c"
	spreadColour  = "#e6b800"
)

// drawing has positions across in percent, so that it fits any width without shrinking its text.
type drawing struct {
	Name, Title string
	Height      int
	Shapes      []shape
	Labels      []label
}

type shape struct {
	X, Width  float64
	Y, Height int
	Colour    string
	Tip       string
}

type label struct {
	X      float64
	Y      int
	Text   string
	Weight string
	Anchor string
}

// gutter is the width of the labels on the left.
const gutter = 17.0

func (d *drawing) text(x float64, text, weight, anchor string) {
	d.Labels = append(d.Labels, label{x, d.Height + 14, text, weight, anchor})
}

// legend takes colours and their meanings in turn.
func (d *drawing) legend(keys ...string) {
	const across = 3
	for k := 0; k < len(keys); k += 2 {
		if k > 0 && k/2%across == 0 {
			d.Height += 20
		}
		x := 1 + float64(k/2%across)*33
		d.Shapes = append(d.Shapes, shape{x, 3, d.Height + 3, 13, keys[k], keys[k+1]})
		d.text(x+4, keys[k+1], "normal", "start")
	}
	d.Height += 28
}

// bar is one row of a chart. Its last part has another colour.
type bar struct {
	label, caption string
	value, part    float64
	least, most    float64 // of the repeats, if there are several
}

func (d *drawing) bars(rows []bar, colour, partColour string) {
	longest := 1e-300
	for _, row := range rows {
		longest = max(longest, row.value, row.most)
	}
	scale := (99 - gutter) / longest
	for _, row := range rows {
		d.text(1, row.label, "bold", "start")
		d.text(gutter, row.caption, "normal", "start")
		d.Shapes = append(d.Shapes, shape{gutter, max(scale*row.value, 0.15), d.Height + 19, 14, colour, row.caption})
		if row.part > 0 {
			d.Shapes = append(d.Shapes, shape{
				gutter + scale*(row.value-row.part), scale * row.part, d.Height + 19, 14, partColour, row.caption,
			})
		}
		if row.most > 0 {
			width := max(scale*(row.most-row.least), 0.15)
			d.Shapes = append(d.Shapes,
				shape{gutter + scale*row.least, width, d.Height + 24, 4, spreadColour, row.caption})
		}
		d.Height += 40
	}
}

//go:embed drawing.svg
var drawingText string

// figure is a picture on the page, with a link that saves it.
type figure struct {
	Name, Title, Caption string
	Inline               template.HTML // or else it is shown from File
	File                 template.URL
}

func svgURL(svg string) template.URL {
	return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString([]byte(svg)))
}

func (d *drawing) figure(caption string) *figure {
	var svg strings.Builder
	fault.Raise(template.Must(template.New("drawing").Parse(drawingText)).Execute(&svg, d))
	return &figure{
		Name: d.Name, Title: d.Title, Caption: caption, Inline: template.HTML(svg.String()), File: svgURL(svg.String()),
	}
}

func (s shape) Place() string { return fmt.Sprintf("%.2f%%", s.X) }
func (s shape) Span() string  { return fmt.Sprintf("%.2f%%", s.Width) }
