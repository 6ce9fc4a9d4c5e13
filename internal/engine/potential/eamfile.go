package potential

import (
	"regexp"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/textfile"
)

// MaxTableValues limits the values in one potential.
const MaxTableValues = 1 << 24

// Read parses a potential file.
func Read(lines *textfile.Lines, style string) (tables *Tables, err error) {
	defer fault.Catch(&err)
	r := tableReader{Lines: lines, Tables: &Tables{Path: lines.Name}}
	r.Next() // free text
	if style == "eam" {
		r.readSingle()
	} else {
		r.readSet(style == "eam/fs")
	}
	return r.Tables, nil
}

type tableReader struct {
	*textfile.Lines
	*Tables
	rPoints, rhoPoints int
}

func (r *tableReader) readSingle() {
	r.readMass()
	r.readGrid(3)
	r.Embedding = [][]float64{r.values(r.rhoPoints, "F(rho)")}
	r.charge = r.values(r.rPoints, "Z(r)")
	r.Density = [][][]float64{{r.values(r.rPoints, "rho(r)")}}
}

func (r *tableReader) readSet(densityByTarget bool) {
	r.Next() // two more lines of free text
	r.Next()
	words := r.line(2, "the number of elements and their names")
	count := r.Int(words[0], 1, MaxTypes)
	r.Elements = words[1:]
	if len(r.Elements) != count {
		r.Failf("%d elements are announced and %d named", count, len(r.Elements))
	}
	targets := 1
	if densityByTarget {
		targets = count
	}
	r.readGrid(count + count*targets + count*(count+1)/2)
	for range count {
		r.readMass()
		r.Embedding = append(r.Embedding, r.values(r.rhoPoints, "F(rho)"))
		r.Density = append(r.Density, r.functions(targets, "rho(r)"))
	}
	for a := range count {
		r.RPhi = append(r.RPhi, r.functions(a+1, "r*phi(r)"))
	}
}

func (r *tableReader) readMass() {
	word, mass := r.line(2, "an atomic number and a mass")[1], 0.0
	if r.Float(word) != 0 {
		mass = r.Positive(word)
	}
	r.Masses = append(r.Masses, mass)
}

func (r *tableReader) readGrid(functions int) {
	words := r.line(5, "Nrho, drho, Nr, dr and the cutoff")
	most := int64(MaxTableValues / functions)
	r.rhoPoints, r.Drho = r.Int(words[0], 6, most), r.Positive(words[1])
	r.rPoints, r.Dr, r.Cutoff = r.Int(words[2], 6, most), r.Positive(words[3]), r.Positive(words[4])
	r.RhoMax = float64(r.rhoPoints-1) * r.Drho
}

func (r *tableReader) functions(count int, what string) (functions [][]float64) {
	for range count {
		functions = append(functions, r.values(r.rPoints, what))
	}
	return functions
}

var notFinite = regexp.MustCompile(`^(?i)[-+]?(nan|inf|infinity)$`)

// values reads one function. As in LAMMPS, the rest of its last line is dropped.
func (r *tableReader) values(count int, what string) (values []float64) {
	singular := false // at 0, where the formula behind a table often is, and no run looks
	for len(values) < count {
		words, _ := r.Words()
		if len(words) == 0 {
			r.Failf("the file ends after %d of the %d values of %s", len(values), count, what)
		}
		for _, word := range words[:min(len(words), count-len(values))] {
			if len(values) == 0 && notFinite.MatchString(word) {
				singular, word = true, "0"
			}
			values = append(values, r.Float(word))
		}
	}
	if singular {
		values[0] = 2*values[1] - values[2]
	}
	return values
}

func (r *tableReader) line(atLeast int, what string) []string {
	words, _ := r.Words()
	if len(words) < atLeast {
		r.Failf("expected %s", what)
	}
	return words
}
