package report

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/mdsync/mdsync/internal/summary"
)

//go:embed page.html
var pageText string

type page struct {
	First  *summary.Summary
	Note   string
	Cases  []pageCase
	Sweep  template.URL
	Energy template.URL
}

type pageCase struct {
	Sweep    string
	Verdict  []string
	Table    string
	Timeline *timeline
	Bytes    []bytesBar
}

type bytesBar struct {
	Label, Total, Detail string
	Width, Unread        float64 // percentages of the longest bar, and of this one
}

// HTML writes one page that needs no network.
func HTML(out io.Writer, runs []*summary.Summary) (err error) {
	p := page{First: runs[0], Note: ModelNote(runs[0])}
	for _, group := range cases(runs) {
		c := pageCase{Sweep: sweepOf(group[0]), Table: Footer(group[0]), Timeline: newTimeline(group), Bytes: bytesBars(group)}
		if group[0].Comparison != nil {
			c.Verdict, c.Table = verdict(group), table(group)
		}
		p.Cases = append(p.Cases, c)
	}
	if p.Energy, err = energyPlot(cases(runs)[0]); err != nil {
		return err
	}
	if len(p.Cases) > 1 {
		if p.Sweep, err = sweepPlot(cases(runs)); err != nil {
			return err
		}
	}
	return template.Must(template.New("page").Parse(pageText)).Execute(out, p)
}

func bytesBars(runs []*summary.Summary) (bars []bytesBar) {
	var most int64 = 1
	for _, run := range runs {
		most = max(most, run.TotalOutputBytes())
	}
	for _, run := range runs {
		var fields []string
		for _, name := range slices.Sorted(maps.Keys(run.OutputBytes)) {
			if run.OutputBytes[name] > 0 {
				fields = append(fields, name+" "+Bytes(run.OutputBytes[name]))
			}
		}
		total := run.TotalOutputBytes()
		bars = append(bars, bytesBar{run.Sync, Bytes(total), strings.Join(fields, " · "), 100 * float64(total) / float64(most), 100 * float64(run.UnreadBytes) / float64(max(total, 1))})
	}
	return bars
}

// energyPlot draws each run's total energy, or else the first energy or temperature that thermo has.
func energyPlot(runs []*summary.Summary) (template.URL, error) {
	for _, keyword := range []string{"etotal", "pe", "epair", "temp"} {
		var lines []any
		for _, run := range runs {
			var points plotter.XYs
			for _, row := range run.Thermo {
				if value, ok := row[keyword]; ok {
					points = append(points, plotter.XY{X: row["step"], Y: value})
				}
			}
			if points != nil {
				lines = append(lines, run.Sync, points)
			}
		}
		if lines != nil {
			p := plot.New()
			p.X.Label.Text, p.Y.Label.Text = "step", keyword
			return picture(p, plotutil.AddLines(p, lines...))
		}
	}
	return "", nil
}

func sweepPlot(groups [][]*summary.Summary) (template.URL, error) {
	p := plot.New()
	var lines []any
	var values []string
	for strategy, run := range groups[0] {
		var points plotter.XYs
		for k, group := range groups {
			points = append(points, plotter.XY{X: float64(k), Y: group[strategy].FOM})
		}
		lines = append(lines, runLabel(&summary.Summary{Sync: run.Sync, Modelled: run.Modelled}), points)
	}
	for _, group := range groups {
		key, value, _ := strings.Cut(sweepOf(group[0]), "=")
		p.X.Label.Text, values = key, append(values, value)
	}
	err := plotutil.AddLinePoints(p, lines...)
	p.NominalX(values...)
	p.Y.Label.Text, p.Y.Min = "Matom-steps/s", 0
	return picture(p, err)
}

func picture(p *plot.Plot, err error) (template.URL, error) {
	if err != nil {
		return "", err
	}
	canvas := vgsvg.New(380, 240)
	p.Draw(draw.New(canvas))
	var svg bytes.Buffer
	_, err = canvas.WriteTo(&svg)
	return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg.Bytes())), err
}
