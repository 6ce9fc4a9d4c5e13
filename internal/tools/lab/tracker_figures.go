package lab

import (
	"fmt"
	"math"

	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/tools/figure"
	"github.com/mdsync/mdsync/internal/tools/report"
	"github.com/mdsync/mdsync/md"
)

// The columns of sides, in per cent.
const sideWidth, hostAt, gpuAt, rowHeight = 25.0, 13.0, 74.0, 26

// sides has the host and the GPU next to each other, with a row for each field and the copies between them.
func sides(e event) *figure.Figure {
	f := &figure.Figure{Name: "tracker", Title: "The fields after this operation"}
	f.Bold(hostAt+sideWidth/2, "Host", figure.Middle)
	f.Bold(gpuAt+sideWidth/2, "GPU", figure.Middle)
	f.Height += 22
	for field := range atom.Each(e.present) {
		f.Bold(1, field.String(), figure.Start)
		addCell(f, hostAt, e, gpu.Host, field)
		addCell(f, gpuAt, e, gpu.Device, field)
		addCopies(f, e, field.String())
	}
	f.Bold(1, "sums", figure.Start)
	addCopies(f, e, "sums")
	f.Caption = "id numbers the atoms, mask has their groups, image counts their trips around the box, " +
		"and pe is each one's potential energy. The sums are a few totals over all atoms, and no field."
	return f
}

func addCell(f *figure.Figure, x float64, e event, side gpu.Side, field md.Field) {
	state, fill := "✗ stale", figure.Stale
	switch {
	case e.valid[side]&field != 0 && e.side == side && e.writes&field != 0:
		state, fill = "✓ written", figure.Valid
	case e.valid[side]&field != 0:
		state, fill = "✓ valid", figure.Valid
	case e.valid.Computed()&field == 0:
		f.Text(x+sideWidth/2, "not computed", figure.Middle)
		return
	}
	f.Boxes = append(f.Boxes, figure.Box{X: x, Width: sideWidth, Y: f.Height - 2, Height: rowHeight - 4, Fill: fill})
	f.Text(x+sideWidth/2, state, figure.Middle)
}

// addCopies ends a row.
func addCopies(f *figure.Figure, e event, what string) {
	arrow := func(up bool, text string) string {
		return map[bool]string{false: "⟵ " + text, true: text + " ⟶"}[up]
	}
	var bytes int64
	label := ""
	for _, move := range e.copies {
		if move.What == what {
			bytes += move.Bytes
			label = arrow(move.Upload, report.Bytes(bytes))
		}
	}
	for _, read := range e.skipped {
		if read.What == what {
			label = arrow(read.Upload, "forgotten!")
		}
	}
	if label != "" {
		const from, to = hostAt + sideWidth + 1, gpuAt - 1
		f.Boxes = append(f.Boxes, figure.Box{X: from, Width: to - from, Y: f.Height + 18, Height: 3, Fill: figure.Copy})
		f.Bold((from+to)/2, label, figure.Middle)
	}
	f.Height += rowHeight
}

// temperatures has what thermo printed, and beside it the truth if a sync is forgotten.
func temperatures(run, truth watched, step int64) *figure.Figure {
	curve := func(name string, of watched) figure.Curve {
		c := figure.Curve{Name: name}
		for _, row := range of.Thermo {
			c.Points = append(c.Points, [2]float64{row["step"], row["temp"]})
		}
		return c
	}
	f := &figure.Figure{Name: "temperature", Title: "The temperature", Caption: "The upright line is the present step."}
	curves := []figure.Curve{curve("as thermo printed it", run)}
	if run.Wrong != "" {
		curves = append(curves, curve("true, with every sync", truth))
		last := len(run.Thermo) - 1
		printed, right := run.Thermo[last]["temp"], truth.Thermo[last]["temp"]
		f.Caption += fmt.Sprintf(" At step %d thermo prints %.4g, and the true temperature is %.4g. Nothing crashed.",
			watchedSteps, printed, right)
		if math.Abs(printed-right) < 1e-9 {
			f.Caption = "The two agree: the temperature does not depend on that sync here. " +
				"Try v under selective, or a host-only fix that writes the field."
		}
	}
	f.Plot(figure.Plot{
		X: figure.Axis{Label: "step"}, Y: figure.Axis{Label: "temperature, in Lennard-Jones units"}, Curves: curves,
		Headroom: 0.1, Cursor: new(float64(step)),
	})
	return f
}
