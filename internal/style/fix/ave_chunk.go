package fix

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/style/algebra"
	"github.com/mdsync/mdsync/internal/text/outfile"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{
	Name: "ave/chunk",
	Arguments: "`vx` to `fz`, `density/number`, `density/mass`, `mass`, `temp`, per-atom computes or atom-style " +
		"variables; `norm`, `ave`, `bias`, `adof`, `cdof`, `file`, `append`, `overwrite`, `format`, " +
		"`title1` to `title3`",
	Values: "A table: each chunk's place, its atoms and its averages",
}.RegisterFix(newAveChunk)

// aveChunk averages per-atom values over the atoms of each chunk, and over time. Only the chunks' sums cross.
type aveChunk struct {
	averager
	compute           string
	names             []string
	norm              string
	bias              string  // a temperature compute, or empty
	perAtom, perChunk float64 // degrees of freedom

	chunker           style.Chunker
	coordinates, rows int
	inputs            []func(*style.Step) // nil for the number density
	began             int64               // the step of the first sample, or −1
	// Each has a row for each chunk: its atoms, and then the values. The table's rows start with the coordinates.
	sums, table []float64
}

func newAveChunk(d *style.Definition) style.Fix {
	f := &aveChunk{
		averager: readAverager(d), compute: d.Word("a compute chunk/atom"), norm: "all", began: -1,
		perAtom: float64(d.Space().Dimensions()),
	}
	f.names = d.Expand(d.References(
		"vx", "vy", "vz", "fx", "fy", "fz", "density/number", "density/mass", "mass", "temp"), true)
	options := f.options(d)
	options["norm"] = func() { f.norm = d.OneOf("all", "sample", "none") }
	options["bias"] = func() { f.bias = d.Thermometer() }
	options["adof"] = func() { f.perAtom = d.Float("the degrees of freedom of an atom") }
	options["cdof"] = func() { f.perChunk = d.Float("the degrees of freedom of a chunk") }
	d.Options(options)
	chunker := d.Chunker(f.compute)
	f.coordinates, f.rows = chunker.Coordinates(), chunker.Count(d.Box())
	columns := slices.Concat([]string{"Coord1", "Coord2", "Coord3"}[:f.coordinates], []string{"Ncount"}, f.names)
	f.create(d, []string{
		fmt.Sprintf("# Chunk-averaged data for fix %s and group %s", d.ID, d.GroupName),
		"# Timestep Number-of-chunks Total-count", "# Chunk " + strings.Join(columns, " "),
	}, skipChunks)
	d.SavesList(f.save, f.restore)
	return f
}

func (f *aveChunk) width() int { return 1 + len(f.names) }

func (f *aveChunk) Start(s *style.Resolver) {
	if f.resume(s.Number) {
		f.sums = nil
	}
	f.chunker = s.Chunker(f.compute)
	_, assign := s.Column("c_" + f.compute)
	if f.chunker.Coordinates() != f.coordinates {
		fault.Raisef("compute %s has been replaced by one with other coordinates", f.compute)
	}
	f.inputs, f.rows = []func(*style.Step){assign}, max(f.rows, f.chunker.Count(s.Box()))
	for _, name := range f.names {
		f.inputs = append(f.inputs, f.input(s, name))
	}
	if f.bias != "" {
		s.NeedBias(f.bias)
	}
	if f.began >= 0 && (f.window != 1 || f.sums != nil) {
		f.hold(f.next)
	}
}

// input returns what writes a value to the Result. The temperature's is left to Apply.
func (f *aveChunk) input(s *style.Resolver, name string) func(*style.Step) {
	property := algebra.PropertyNamed(strings.TrimPrefix(name, "density/"))
	switch {
	case name == "density/number" || name == "temp":
		return nil
	case property != nil:
		return func(s *style.Step) { property(s, s.Group) }
	}
	_, evaluate := s.Column(name)
	return evaluate
}

// hold keeps the chunks as they are for all the samples that are averaged with that of a step.
func (f *aveChunk) hold(step int64) {
	if f.window == 1 {
		last := step + f.left(step)
		f.chunker.Hold(last-f.span(), last)
	} else {
		f.chunker.Hold(f.began, style.MaxInterval)
	}
}

func (f *aveChunk) Apply(_ md.Hook, s *style.Step) {
	step := s.Number
	if f.began < 0 {
		f.began = step
	}
	f.advance(step)
	f.hold(step)
	chunks, units := f.chunker.Chunks(s), s.Units
	var heat style.Heat
	if f.bias != "" && slices.Contains(f.names, "temp") {
		heat = s.Heat(f.bias)()
	}
	s.Defer(func() func() {
		f.inputs[0](s)
		columns := []style.Later{s.Total(countInChunks{chunks.Count}.run(s, s.Group, chunks.Count))}
		k := sumInChunks{algebra.Keep(s), chunks.Count}
		for column, name := range f.names {
			if name == "density/number" {
				columns = append(columns, columns[0])
				continue
			}
			if name == "temp" {
				findHeat(s, heat)
			} else {
				f.inputs[1+column](s)
			}
			columns = append(columns, s.Total(k.run(s, s.Group, chunks.Count)))
		}
		s.Stacked = k.slot
		return func() { f.add(step, chunks, units, columns) }
	})
}

// findHeat writes each atom's m v² to the Result, with the bias taken off the atoms of its compute.
func findHeat(s *style.Step, bias style.Heat) {
	thermalEnergy{}.run(s, s.Group)
	if bias.Group != 0 {
		thermalEnergy{bias.Drift, bias.Ignored}.run(s, bias.Group)
	}
}

func (f *aveChunk) add(step int64, chunks style.Chunks, units md.Units, columns []style.Later) {
	sample := make([]float64, chunks.Count*f.width())
	for column, sums := range columns {
		for chunk, sum := range sums() {
			sample[chunk*f.width()+column] = sum
		}
	}
	if f.norm != "all" {
		f.normalize(sample, chunks, units)
	}
	if len(f.sums) != len(sample) {
		f.sums = make([]float64, len(sample))
	}
	floats.Add(f.sums, sample)
	if f.left(step) != 0 {
		return
	}
	for k := range f.sums {
		f.sums[k] /= float64(f.repeats)
	}
	if f.norm == "all" {
		f.normalize(f.sums, chunks, units)
	}
	f.endPeriod(f.sums)
	f.sums = nil
	f.report(step, chunks)
}

// normalize turns the sums over each chunk's atoms into its values.
func (f *aveChunk) normalize(rows []float64, chunks style.Chunks, units md.Units) {
	for chunk := range chunks.Count {
		atoms, values := rows[chunk*f.width()], rows[chunk*f.width()+1:]
		for k, name := range f.names {
			switch {
			case atoms == 0:
			case name == "temp":
				values[k] *= units.ToEnergy / ((f.perChunk + float64(f.perAtom*atoms)) * units.Boltzmann)
			case name == "density/number":
				values[k] /= chunks.Volume(chunk)
			case name == "density/mass":
				values[k] *= units.ToDensity / chunks.Volume(chunk)
			case f.norm != "none":
				values[k] /= atoms
			}
		}
	}
}

func (f *aveChunk) report(step int64, chunks style.Chunks) {
	f.table = nil
	atoms := 0.0
	for chunk := range chunks.Count {
		f.table, atoms = append(f.table, chunks.Centre(chunk)...), atoms+f.totals[chunk*f.width()]
		for _, total := range f.totals[chunk*f.width():][:f.width()] {
			f.table = append(f.table, total/float64(f.periods))
		}
	}
	if f.file == nil {
		return
	}
	text := fmt.Append(nil, step, chunks.Count, " "+strconv.FormatFloat(atoms, 'f', -1, 64))
	for chunk, row := range slices.Collect(slices.Chunk(f.table, f.coordinates+f.width())) {
		text = fmt.Append(text, "\n  ", chunk+1)
		for _, value := range row[:f.coordinates+1] {
			text = fmt.Appendf(text, " %.6g", value)
		}
		for _, value := range row[f.coordinates+1:] {
			text = f.appendValue(text, value)
		}
	}
	f.write(step, text)
}

// Table has zeros in the rows that there is no chunk for, as in LAMMPS.
func (f *aveChunk) Table() (int, style.Series) {
	columns := f.coordinates + f.width()
	length := f.rows * columns
	return columns, style.Series{Length: length, Sample: func(s *style.Step) style.Later {
		s.FlushOutput()
		return func() []float64 {
			if len(f.table) < length {
				f.table = append(f.table, make([]float64, length-len(f.table))...)
			}
			return f.table
		}
	}}
}

// signature tells this definition from others, whose averages must not go on in it.
func (f *aveChunk) signature() float64 {
	return float64(crc32.ChecksumIEEE(fmt.Append(nil, f.spacing, f.repeats, f.period, f.window, f.names, f.norm)))
}

// save lists the signature, three counts, and then each list of values after its length.
func (f *aveChunk) save() []float64 {
	saved := []float64{f.signature(), float64(f.next), float64(f.began), float64(f.periods)}
	for _, list := range append([][]float64{f.sums, f.table, f.totals}, f.history...) {
		saved = append(append(saved, float64(len(list))), list...)
	}
	return saved
}

func (f *aveChunk) restore(saved []float64) bool {
	const counts, fixedLists = 4, 3
	if len(saved) < counts || saved[0] != f.signature() {
		return false
	}
	var lists [][]float64
	for rest := saved[counts:]; len(rest) > 0; {
		length := int(rest[0])
		if length < 0 || length >= len(rest) || len(lists) >= fixedLists && length != len(lists[fixedLists-1]) {
			return false
		}
		lists, rest = append(lists, append([]float64(nil), rest[1:1+length]...)), rest[1+length:]
	}
	if len(lists) < fixedLists {
		return false
	}
	f.next, f.began, f.periods = int64(saved[1]), int64(saved[2]), int(saved[3])
	f.sums, f.table, f.totals, f.history = lists[0], lists[1], lists[2], lists[fixedLists:]
	return true
}

// skipChunks is the outfile.Layout of the fix's file.
func skipChunks(first string, rest *outfile.Scanner) (step int64) {
	var chunks int64
	if _, err := fmt.Sscanf(first, "%d %d", &step, &chunks); err != nil || step < 0 {
		return outfile.NoStep
	}
	rest.Skip(chunks)
	return step
}

type countInChunks struct{ count int }

//mdsync:kernel
func (k countInChunks) Atom(chunk peratom.Result, atoms peratom.Histogram) {
	if chunk >= 1 && chunk <= float64(k.count) {
		atoms.Count(int(chunk) - 1)
	}
}

// sumInChunks finds each atom's chunk at a place of the stack.
type sumInChunks struct{ slot, count int }

//mdsync:kernel
func (k sumInChunks) Atom(stack peratom.Stack, value peratom.Result, sums peratom.BinSums) {
	chunk := 0.0
	for slot := range atom.StackDepth {
		if k.slot == slot {
			chunk = stack[slot]
		}
	}
	if chunk >= 1 && chunk <= float64(k.count) {
		sums.Add(int(chunk)-1, value)
	}
}

type thermalEnergy struct {
	drift   md.Vec
	ignored [3]bool
}

//mdsync:kernel
func (k thermalEnergy) Atom(m peratom.Mass, v peratom.Velocity, out *peratom.Operand) {
	square := 0.0
	for a := range 3 {
		if !k.ignored[a] {
			square += (v[a] - k.drift[a]) * (v[a] - k.drift[a])
		}
	}
	*out = m * square
}
