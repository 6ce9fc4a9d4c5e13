// Package thermo is the observer that prints the thermodynamic table. It asks
// only for sums, never for a per-atom field.
package thermo

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/formula"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/internal/text/words"
	"github.com/mdsync/mdsync/md"
)

// Settings are the commands thermo, thermo_style and thermo_modify.
type Settings struct {
	Every   int64
	Columns []string
	Format  string
	PerAtom bool // extensive values are divided by the number of atoms
	// Temp, Press and PE name the computes that give those values, where the frame's own sums do not.
	Temp, Press, PE string
	FixEnergy       bool // some fix adds to the potential energy
}

// The names, among a frame's values, of the energy that fixes have taken from
// the system, and of what they add to its potential.
const Coupling, FixEnergy = "coupling energy", "fix energy"

// Table prints one run's rows.
type Table struct {
	settings Settings
	formulas map[string]formula.Formula
	// The samples of each one's scalar and tensor, or nil where they are made from the frame's own sums.
	thermometer, barometer []string
	format                 textfile.Format
	sums                   md.Sum
	samples                []string
	log                    io.Writer
	started                bool
	lastRow                moment

	// Preamble goes just before the headings.
	Preamble string
	// Record, if set, gets each row at full precision, by keyword.
	Record func(row map[string]float64)
}

// New makes a table that prints to log. It raises a fault for a column that it does not know.
func New(settings Settings, scope formula.Scope, log io.Writer) *Table {
	// The potential energy is always summed, so that a run that has blown up stops.
	t := &Table{settings: settings, log: log, sums: md.Potential, formulas: map[string]formula.Formula{}}
	t.thermometer, t.barometer = samplesOf(settings.Temp), samplesOf(settings.Press)
	fault.Within("thermo.float_format", func() { t.format = fault.Must(textfile.ParseFormat(settings.Format)) })
	for _, name := range settings.Columns {
		keywords := []string{name}
		if strings.HasPrefix(name, "v_") {
			t.formulas[name] = scope.Compile(name)
			keywords = t.formulas[name].Keywords
		}
		for _, keyword := range keywords {
			sums, samples, err := t.Inputs(keyword)
			if err != nil {
				fault.Raisef("thermo.columns: %w", err)
			}
			t.sums, t.samples = t.sums|sums, append(t.samples, samples...)
		}
	}
	slices.Sort(t.samples)
	t.samples = slices.Compact(t.samples)
	return t
}

func samplesOf(compute string) []string {
	if compute == "" {
		return nil
	}
	names := []string{"c_" + compute}
	for k := range 6 {
		names = append(names, fmt.Sprintf("c_%s[%d]", compute, k+1))
	}
	return names
}

// Inputs returns the sums and the samples that a keyword is made from.
func (t *Table) Inputs(keyword string) (sums md.Sum, samples []string, err error) {
	c, known := columns[keyword]
	switch {
	case formula.IsReference(keyword) || formula.IsCall(keyword):
		return 0, []string{keyword}, nil
	case !known:
		return 0, nil, words.OneOf(keyword, slices.Sorted(maps.Keys(columns))...)
	case c.coupled:
		samples = []string{Coupling}
	}
	if c.fixed && t.settings.PE != "" {
		samples = append(samples, "c_"+t.settings.PE)
	} else if c.fixed && t.settings.FixEnergy {
		samples = append(samples, FixEnergy)
	}
	switch {
	case t.barometer == nil:
	case c.sums&md.Virial != 0:
		samples = append(samples, t.barometer[0])
	case c.sums&md.VirialTensor != 0:
		samples = append(samples, t.barometer[1:]...)
	}
	if c.sums&md.Kinetic != 0 && t.thermometer != nil {
		return c.sums &^ md.Kinetic, append(samples, t.thermometer...), nil
	}
	return c.sums, samples, nil
}

// Titles maps each keyword to its heading in a log.
func Titles() map[string]string {
	titles := map[string]string{}
	for keyword, c := range columns {
		titles[keyword] = c.title
	}
	return titles
}

// IsClock reports whether a keyword depends on the wall clock, and so differs from run to run and from rank to rank.
func IsClock(keyword string) bool { return columns[keyword].clock }

// Name implements md.Observer.
func (t *Table) Name() string { return "thermo" }

// Samples implements md.Sampler.
func (t *Table) Samples() (global, perAtom []string) { return t.samples, nil }

// Needs implements md.Observer. A run adds its first and last step, with the needs of step 0.
func (t *Table) Needs(step int64) md.Needs {
	if step == 0 || t.settings.Every > 0 && step%t.settings.Every == 0 {
		return md.Needs{Sums: t.sums}
	}
	return md.Needs{}
}

// Observe implements md.Observer.
func (t *Table) Observe(frame md.Frame) (err error) {
	var header, line []byte
	row := map[string]float64{}
	for _, name := range t.settings.Columns {
		row[name], err = t.cell(name, frame)
		if err != nil {
			return err
		}
		title, text, width := name, t.format.Append(nil, row[name]), 15
		if c, ok := columns[name]; ok {
			title = c.title
			if c.whole {
				text, width = fmt.Append(nil, int64(row[name])), 9
			}
		}
		header, line = fmt.Appendf(header, "%-*s ", width, title), fmt.Appendf(line, "%-*s ", width, text)
	}
	text := strings.TrimRight(string(line), " ") + "\n"
	if !t.started {
		t.started = true
		text = t.Preamble + strings.TrimRight(string(header), " ") + "\n" + text
	}
	t.lastRow = moment{float64(frame.Step() - frame.Run().FirstStep), frame.Elapsed()}
	row["step"] = float64(frame.Step())
	if t.Record != nil {
		t.Record(row)
	}
	_, err = io.WriteString(t.log, text)
	return err
}

func (t *Table) cell(name string, frame md.Frame) (float64, error) {
	if compiled, ok := t.formulas[name]; ok {
		return compiled.Eval(func(keyword string) float64 { return t.Value(keyword, frame) })
	}
	value := t.value(name, state{frame, t, t.lastRow})
	if frame.Extensive(name) && t.settings.PerAtom {
		value /= float64(max(frame.Atoms(), 1))
	}
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, fmt.Errorf("%s is not a finite number", name)
	}
	return value, nil
}

// Value returns a keyword as a formula sees it. As in LAMMPS, only thermo's own are per atom there.
func (t *Table) Value(keyword string, frame md.Frame) float64 {
	return t.value(keyword, state{Frame: frame, table: t})
}

func (t *Table) value(keyword string, frame state) float64 {
	c, own := columns[keyword]
	if !own {
		return frame.Value(keyword)
	}
	value := c.value(frame)
	if c.extensive && t.settings.PerAtom {
		value /= float64(max(frame.Atoms(), 1))
	}
	return value
}
