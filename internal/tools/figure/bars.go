package figure

// Bar is one row of a bar chart. Its caption has the figures, so that none must be read off a length.
type Bar struct {
	Label, Caption string
	Parts          []Part
	Least, Most    float64 // of the repeats, if there are several
}

// Part is a length within a bar.
type Part struct {
	Fill  Fill
	Value float64
}

// thinnest keeps a bar visible, however small its value is.
const thinnest = 0.15

// Bars draws them all to one scale.
func (f *Figure) Bars(bars []Bar) {
	longest := 1e-300
	for _, bar := range bars {
		total := 0.0
		for _, part := range bar.Parts {
			total += part.Value
		}
		longest = max(longest, total, bar.Most)
	}
	scale := (Right - Gutter) / longest
	for _, bar := range bars {
		f.Bold(1, bar.Label, Start)
		f.Text(Gutter, bar.Caption, Start)
		x := Gutter
		for k, part := range bar.Parts {
			if k == 0 || part.Value > 0 {
				f.Boxes = append(f.Boxes, Box{
					X: x, Width: max(scale*part.Value, thinnest), Y: f.Height + 19, Height: 14, Fill: part.Fill,
					Tip: bar.Caption,
				})
			}
			x += scale * part.Value
		}
		if bar.Most > 0 {
			f.Boxes = append(f.Boxes, Box{
				X: Gutter + scale*bar.Least, Width: max(scale*(bar.Most-bar.Least), thinnest), Y: f.Height + 24,
				Height: 4, Fill: Spread, Tip: bar.Caption,
			})
		}
		f.Height += 40
	}
}
