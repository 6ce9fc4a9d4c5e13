package pair

import (
	"math"

	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/words"
)

// A function from a file. LAMMPS lays a spline through the file's points, and samples that at N points that are evenly
// spaced in r². Our rows are exactly its pieces between those, so a coarse table is coarse in the same way.
func init() {
	about := About{Name: "table", Coefficients: "a file, a keyword, [cutoff]"}
	about.Settings = "`lookup`, `linear`, `spline` or `bitmap`, and N"
	about.register(func() style { return &table{} })
}

type table struct {
	between string // how values between the points are found
	points  int    // or for a bitmap, their bits
	uses    map[Types]tableUse
}

type tableUse struct {
	*section
	cutoff float64
}

func (t *table) settings(args *words.List) {
	*t = table{between: args.OneOf("lookup", "linear", "spline", "bitmap"), uses: map[Types]tableUse{}}
	t.points = int(args.Int("the table's size", 2,
		map[bool]int64{false: MaxPoints, true: maxBitmapBits}[t.between == "bitmap"]))
}

func (t *table) coeff(c *Context, pairs []Types, args *words.List) []Types {
	name, keyword := args.Word("a table file"), args.Word("a section's keyword")
	s := load(c, name, "table "+keyword, func(f file) *section { return readSection(f, keyword) })
	use := tableUse{s, s.outer}
	if args.More() {
		use.cutoff = args.Float("a cutoff")
	}
	if use.cutoff <= s.inner || use.cutoff > s.outer {
		fault.Raisef("the cutoff, %v, is outside the table, which runs from %v to %v", use.cutoff, s.inner, s.outer)
	}
	if s.bits != 0 && (t.between != "bitmap" || t.points != s.bits || use.cutoff != s.outer) {
		fault.Raisef("that section is a bitmap, so it needs pair_style table bitmap %d and its own cutoff", s.bits)
	}
	for _, pair := range pairs {
		t.uses[pair] = use
	}
	return pairs
}

func (t *table) parts(c *Context, _ modifiers, acts func(a, b int) bool) []potential.Part {
	form, curves := potential.NewEvenTable(t.points-1), map[tableUse]potential.Curve{}
	add := func(use tableUse) (potential.Curve, error) { return form.AddEven(t.pieces(use)) }
	if t.between == "bitmap" {
		form = potential.NewTable(0)
		form.Narrow = true
		for _, use := range t.uses {
			form.Bits = max(form.Bits, newBitmap(t.points, use.inner, use.cutoff).digits)
		}
		add = func(use tableUse) (potential.Curve, error) {
			pieces, start := use.bitmapPieces(t.points, form.Bits)
			return form.Add(pieces, start, 1, 0)
		}
	}
	cutoffs := potential.ByTypes(c.types(), func(a, b int) float64 {
		use, given := t.uses[ordered(a, b)]
		if !acts(a, b) {
			return 0
		} else if !given {
			lacks(ordered(a, b))
		}
		if _, made := curves[use]; !made {
			curves[use] = fault.Must(add(use))
		}
		return use.cutoff
	})
	form.Curves = potential.ByTypes(c.types(), func(a, b int) potential.Curve { return curves[t.uses[ordered(a, b)]] })
	return []potential.Part{{Form: form, Cutoffs: cutoffs}}
}

func (t *table) pieces(use tableUse) potential.Pieces {
	p := potential.Pieces{Inner: use.inner, Outer: use.cutoff}
	width, offset := (p.Outer*p.Outer-p.Inner*p.Inner)/float64(t.points-1), 0.0
	if t.between == "lookup" { // a row's value is that at its middle
		offset = 0.5
	}
	squares, energies, forces := make([]float64, t.points), make([]float64, t.points), make([]float64, t.points)
	for k := range squares {
		squares[k] = p.Inner*p.Inner + (float64(k)+offset)*width
		energies[k], forces[k] = use.energy.at(math.Sqrt(squares[k])), use.perDistance(squares[k])
	}
	row := func(values []float64) func(k int) potential.Row {
		return func(k int) potential.Row {
			if t.between == "lookup" {
				return potential.Row{3: values[k]}
			}
			return potential.Row{2: values[k+1] - values[k], 3: values[k]}
		}
	}
	energyRow, forceRow := row(energies), row(forces)
	if t.between == "spline" {
		first, last := use.endSlopes(width)
		energyRow = newSpline(squares, energies, -forces[0]/2, -forces[t.points-1]/2).row
		forceRow = newSpline(squares, forces, first, last).row
	}
	for k := range t.points - 1 {
		p.Energy, p.Force = append(p.Energy, energyRow(k)), append(p.Force, forceRow(k))
	}
	return p
}

// perDistance returns F/r for a squared distance.
func (use tableUse) perDistance(square float64) float64 {
	return use.force.at(math.Sqrt(square)) / math.Sqrt(square)
}

// endSlopes returns those of F/r by r²: from the file if it has them, and else over a tenth of a row.
func (use tableUse) endSlopes(width float64) (first, last float64) {
	slope := func(r, step float64, given int) float64 {
		if use.forceSlopes != nil && (given == 0 || r == use.outer) {
			return (use.forceSlopes[given] - use.perDistance(r*r)) / (2 * r * r)
		}
		return (use.perDistance(r*r+step) - use.perDistance(r*r)) / step
	}
	return slope(use.inner, width/10, 0), slope(use.cutoff, -width/10, 1)
}
