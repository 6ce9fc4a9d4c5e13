package advise

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
)

//go:embed page.html
var pageText string

type shownFile struct {
	Path  string
	Lines []listedLine
}

type listedLine struct {
	Number  int
	Text    string
	Shade   float64 // from 0 to 1, by its cost
	Notes   []string
	Rewrite string
}

// HTML writes one page that needs no network: the script, with its lines coloured by cost.
func (a *Advice) HTML(out io.Writer) error {
	const saturated = 150 // bytes: an every-step host fix
	marks := map[Place]listedLine{}
	for _, g := range a.grouped() {
		for _, c := range g.notable() {
			if shade := math.Sqrt(min(c.Bytes/saturated, 1)); shade > marks[c.Place].Shade {
				marks[c.Place] = listedLine{
					Shade:   shade,
					Notes:   []string{fmt.Sprintf("%.3g bytes a slot and step. %s", c.Bytes, c.Why), c.Instead},
					Rewrite: c.Rewrite,
				}
			}
		}
	}
	note := func(at Place, shade float64, text string) {
		if mark := marks[at]; len(mark.Notes) < fault.MaxListed {
			mark.Shade, mark.Notes = max(mark.Shade, shade), append(mark.Notes, text)
			marks[at] = mark
		}
	}
	for _, g := range a.grouped() {
		note(g.Place, 0, strings.TrimPrefix(g.heading(), g.Place.String()+": "))
		if g.Time != nil {
			note(g.Place, 0, g.Time.String())
		}
	}
	for _, refusal := range a.Refused {
		note(refusal.Place, 1, "LAMMPS-Kokkos stops here: "+refusal.Why)
	}
	var files []shownFile
	for _, s := range a.scripts {
		l := shownFile{Path: s.path}
		for k, text := range strings.Split(strings.TrimSuffix(s.text, "\n"), "\n") {
			line := marks[Place{s.path, k + 1}]
			line.Number, line.Text = k+1, text
			l.Lines = append(l.Lines, line)
		}
		files = append(files, l)
	}
	return template.Must(template.New("page").Parse(pageText)).Execute(out, map[string]any{
		"Name": a.name, "Lead": a.lead(), "Listings": files, "Advice": a,
	})
}
