package potential

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/mdsync/mdsync/internal/engine/atom"
)

// A table holds F/r and E as cubics in r², so that a kernel needs no root and no division.
// It finds a row in the bits of
//
//	u = r²·Scale + Offset
//
// whose exponent and first Bits digits are the row's number, and whose other digits are the fraction of that row.
// With no offset, each halving of r² has as many rows as the one before, which suits a steep core. With u kept
// from 1 to 2, the rows are evenly spaced, as LAMMPS's own are.

// MaxRows limits the rows of one pair style's tables.
const MaxRows = 1 << 22

// Row is a cubic in the fraction of one table interval, highest power first.
type Row = [4]float64

// RowBytes returns rows as pair kernels read them: in float64, or else in float32.
func RowBytes(exact []Row, double bool) []byte {
	if double {
		return atom.Bytes(exact)
	}
	rows := make([][4]float32, len(exact))
	for k, row := range exact {
		rows[k] = [4]float32{float32(row[0]), float32(row[1]), float32(row[2]), float32(row[3])}
	}
	return atom.Bytes(rows)
}

// Table is any function of the distance, for each pair of types.
type Table struct {
	Bits int
	// Narrow rounds u to float32 in double precision too, as LAMMPS does for a bitmap.
	Narrow bool
	// Row 0 is zero, for pairs that do not interact.
	Force, Energy []Row
	Curves        [][]Curve
	Begins        float64 // the longest distance below which a curve has no value
}

// Curve is one function's place in a table.
type Curve struct {
	Scale, Offset float64
	Lowest        float64 // the u at which its first row begins. That row also takes all that lies below
	First         int32
}

// Base returns what is added to the leading bits of u, in float64 or else in float32, to make a row's number.
// The sum wraps around.
func (t *Table) Base(c Curve, double bool) int32 {
	if double {
		return c.First - int32(math.Float64bits(c.Lowest)>>(52-t.Bits))
	}
	return c.First - int32(math.Float32bits(float32(c.Lowest))>>(23-t.Bits))
}

// Rounding returns what is added to the bits of u, and which of them are then kept.
func (t *Table) Rounding(double bool) (half, kept uint64) {
	if t.Narrow && double {
		half = 1 << (52 - 23 - 1)
		return half, -(2 * half)
	}
	return 0, math.MaxUint64
}

func (*Table) work() Work { return Pairs }

// NewTable starts one with so many Bits.
func NewTable(digits int) *Table {
	return &Table{Bits: digits, Force: []Row{{}}, Energy: []Row{{}}}
}

// Pieces is a function in rows, from the innermost on.
type Pieces struct {
	Force, Energy []Row
	Inner, Outer  float64 // the distances that they span
	// Level lets the first values hold for any distance below.
	Level bool
}

// Add appends a function whose first row begins at u = start, a power of two.
func (t *Table) Add(p Pieces, start, scale, offset float64) (Curve, error) {
	if len(t.Force)+len(p.Force) > MaxRows {
		return Curve{}, fmt.Errorf("its tables exceed the limit of %d rows", MaxRows)
	}
	curve := Curve{
		Scale: scale, Offset: offset, Lowest: start - math.Ldexp(start, -t.Bits-1), First: int32(len(t.Force)),
	}
	if !p.Level {
		t.Begins = max(t.Begins, p.Inner)
	}
	// One row before them takes what is too close, and one after them what rounding puts past the cutoff.
	fenced := func(table, rows []Row) []Row {
		below, last := Row{3: math.NaN()}, rows[len(rows)-1]
		if p.Level {
			below[3] = rows[0][3]
		}
		return append(append(append(table, below), rows...), Row{3: Cubic(last, 1)})
	}
	t.Force, t.Energy = fenced(t.Force, p.Force), fenced(t.Energy, p.Energy)
	return curve, nil
}

// Cubic evaluates a row.
func Cubic(row Row, t float64) float64 { return ((row[0]*t+row[1])*t+row[2])*t + row[3] }

// NewEvenTable starts one for functions that each have so many rows, evenly spaced in r².
func NewEvenTable(rows int) *Table { return NewTable(bits.Len(uint(rows))) }

// AddEven takes such a function.
func (t *Table) AddEven(p Pieces) (Curve, error) {
	scale := math.Ldexp(float64(len(p.Force)), -t.Bits) / (p.Outer*p.Outer - p.Inner*p.Inner)
	return t.Add(p, 1, scale, 1-p.Inner*p.Inner*scale)
}
