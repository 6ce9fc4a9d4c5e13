package check

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/summary"
	"github.com/mdsync/mdsync/internal/textfile"
	"github.com/mdsync/mdsync/thermo"
)

// Columns that say nothing of the physics.
var ignored = []string{"step", "cpu", "S/CPU", "T/CPU", "CPULeft"}

var listStart = regexp.MustCompile(`^\[\s*\{`)

// readThermo reads a summary, or makes one of the tables in a log.
func (c *comparer) readThermo(from source) (s summary.Summary) {
	switch start := from.start(); {
	case listStart.Match(start):
		fault.Raisef("%s: a list of summaries, as compare writes, is not one run", from.name)
	case bytes.HasPrefix(start, []byte("{")):
		if err := json.NewDecoder(from).Decode(&s); err != nil {
			fault.Raisef("%s: not a summary: %w", from.name, err)
		}
		if s.Schema < 1 || s.Schema > summary.Schema {
			fault.Raisef("%s: schema is %d, and this version reads 1 to %d", from.name, s.Schema, summary.Schema)
		}
	default:
		s.Thermo = readLog(textfile.NewLines(from, from.name))
	}
	if len(s.Thermo) == 0 {
		c.problem("%s is not a dump, and has no thermo rows (a table starts with a Step heading)", from.name)
	}
	return s
}

// number also reads C's "-nan".
func number(word string) (float64, bool) {
	value, err := strconv.ParseFloat(word, 64)
	if strings.EqualFold(word, "-nan") {
		return math.NaN(), true
	}
	return value, err == nil
}

func readLog(lines *textfile.Lines) (rows []map[string]float64) {
	keywords := map[string]string{"Dt": "dt"}
	for keyword, title := range thermo.Titles() {
		keywords[title] = keyword
	}
	var header []string
	for words, _ := lines.Words(); len(words) > 0; words, _ = lines.Words() {
		_, numeric := number(words[0])
		switch {
		case slices.Contains(words, "Step") && keywords[words[0]] != "":
			header = words
		case words[0] == "Loop":
			header = nil
		case header != nil && numeric: // other lines are warnings
			if len(words) != len(header) {
				fault.Raise(lines.Errorf("the row has %d values under %d headings", len(words), len(header)))
			}
			row := map[string]float64{}
			for k, title := range header {
				if row[cmp.Or(keywords[title], title)], numeric = number(words[k]); !numeric {
					fault.Raise(lines.Errorf("%.40q is not a number", words[k]))
				}
			}
			rows = append(rows, row)
		}
	}
	fault.Raise(lines.Err())
	return rows
}

// visit tells apart the rows of a step that several runs print.
type visit struct {
	step int64
	nth  int
}

func byVisit(rows []map[string]float64) (order []visit, found map[visit]map[string]float64) {
	found, seen := map[visit]map[string]float64{}, map[int64]int{}
	for _, row := range rows {
		v := visit{int64(row["step"]), seen[int64(row["step"])]}
		seen[v.step]++
		order, found[v] = append(order, v), row
	}
	return order, found
}

func (c *comparer) thermo(a, b summary.Summary) {
	orderA, rowsA := byVisit(a.Thermo)
	orderB, rowsB := byVisit(b.Thermo)
	c.missingSteps(orderA, rowsB, "NEW")
	c.missingSteps(orderB, rowsA, "REF")
	for _, v := range orderA {
		either := maps.Clone(rowsA[v])
		maps.Copy(either, rowsB[v])
		for _, keyword := range slices.Sorted(maps.Keys(either)) {
			valueA, inA := rowsA[v][keyword]
			valueB, inB := rowsB[v][keyword]
			if math.IsNaN(either[keyword]) || inA && inB && !slices.Contains(ignored, keyword) {
				c.values(v.step, func() string { return keyword }, valueA, valueB)
			}
		}
	}
	if a.Schema > 0 && b.Schema > 0 && b.TotalOutputBytes() > a.TotalOutputBytes() {
		var grown []string
		for _, name := range slices.Sorted(maps.Keys(b.OutputBytes)) {
			if b.OutputBytes[name] > a.OutputBytes[name] {
				grown = append(grown, name)
			}
		}
		c.problem("output copied %d bytes in NEW and only %d in REF (more of: %s)", b.TotalOutputBytes(), a.TotalOutputBytes(), strings.Join(grown, " "))
	}
}

func (c *comparer) missingSteps(expected []visit, found map[visit]map[string]float64, from string) {
	missing := slices.DeleteFunc(slices.Clone(expected), func(v visit) bool { return found[v] != nil })
	if len(missing) > 0 {
		c.problem("%s is missing %d step(s), first step %d", from, len(missing), missing[0].step)
	}
}
