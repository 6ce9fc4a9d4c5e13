package datafile

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/input/listing"
	"github.com/mdsync/mdsync/md"
)

const sample = `A title
2 atoms
2 atom types
-1 1 xlo xhi
0 2 ylo yhi
0 3 zlo zhi

Masses

1 1.5
2 4

Pair Coeffs # lj/cut

1 1 1
2 0.5 0.9

Atoms # atomic

9 2 0.1 0.2 0.3 1 0 -1
4 1 -0.5 1 2 0 0 0

Velocities

4 1 2 3
9 4 5 6
`

// contents is a file with its atoms in memory.
type contents struct {
	Data
	Records []atom.Record
}

func read(text string) (*contents, error) {
	data, err := Read(strings.NewReader(text), "f", atom.Space{})
	if err != nil {
		return nil, err
	}
	c := &contents{*data, slices.Collect(data.Atoms.Records())}
	for batch := range data.Atoms.VelocityBatches() {
		for _, given := range atom.View[listing.Velocity](batch) {
			c.Records[slices.IndexFunc(c.Records,
				func(r atom.Record) bool { return int64(r.ID) == given.ID })].V = given.V
		}
	}
	c.Atoms = nil
	return c, nil
}

func sampleData() *contents {
	return &contents{Data{
		Box: md.Box{Lo: md.Vec{-1, 0, 0}, Hi: md.Vec{1, 2, 3}}, Masses: []float64{0, 1.5, 4},
		Pairs: Pairs{
			Style: "lj/cut",
			Lines: []PairLine{{Words: strings.Fields("1 1 1 1")}, {Words: strings.Fields("2 2 0.5 0.9")}},
		},
	}, []atom.Record{
		{ID: 9, Type: 2, X: md.Vec{0.1, 0.2, 0.3}, V: md.Vec{4, 5, 6}, Image: [3]int32{1, 0, -1}, Mask: 1},
		{ID: 4, Type: 1, X: md.Vec{-0.5, 1, 2}, V: md.Vec{1, 2, 3}, Mask: 1},
	}}
}

func TestReadsWhatWritersWrite(t *testing.T) {
	for name, changes := range map[string][]string{
		"clean":              nil,
		"CRLF and tabs":      {"\n", "\r\n", " ", "\t"},
		"lone CR":            {"\n", "\r"},
		"pasted minus signs": {"-1 1", "−1 1", "-0.5", "–0.5", "0 -1", "0 −1"},
		"rounded tilts":      {"-1 1 xlo", "6.6e-16 -6.6e-16 0 xy xz yz\n-1 1 xlo"},
		"spare bonds":        {"types\n", "types\n2 extra bond per atom\n"},
		"comments":           {"\n\n", " # note\n\n# more\n\n"},
		"no image flags":     {"2 0 0 0", "2"},
		"empty title":        {"A title", ""},
		"zero tilts":         {"zhi\n", "zhi\n0.0 0.0 -0.0 xy xz yz\n0 bonds\n"},
		"Atomsk's masses":    {"1 1.5\n", "   1   1.50000000    # H\n"},
		"OVITO's labels":     {"Masses", "Atom Type Labels\n\n1 H\n2 He\n\nMasses", "9 2 0.1", "9 He 0.1"},
		"ASE's sections":     {"Atoms # atomic", "Atoms ", "2 atoms", "2 \t atoms "},
	} {
		got, err := read(strings.NewReplacer(changes...).Replace(sample))
		diff := cmp.Diff(sampleData(), got, cmpopts.IgnoreFields(Data{}, "Labels", "Triclinic"), anyLine)
		if err != nil || diff != "" || got.Triclinic != strings.HasSuffix(name, " tilts") {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

var anyLine = cmpopts.IgnoreFields(PairLine{}, "Number")

func TestFaultsAreNamedWithTheirLine(t *testing.T) {
	for _, c := range [][3]string{
		{"2 atoms", "3 atoms", "f:23: Atoms ends after 2 of the 3 lines"},
		{"2 atoms", "1 atoms", "f:21: Atoms has more than the 1 lines"},
		{"2 atoms", "2000000000 atoms", "f:23: Atoms ends after 2"},
		{"2 atoms", "1000000000000 atoms", `f:2: "1000000000000" is not a whole number`},
		{"4 1 -0.5", "9 1 -0.5", "f:21: id 9 is repeated"},
		{"9 4 5 6\n", "", "f:25: Velocities ends after 1 of the 2 lines"},
		{"9 4 5 6\n", "9 4", "f:26: expected id, vx, vy and vz"},
		{"zhi\n", "zhi\n0.1 0 0 xy xz yz\n", "f:7: the box is tilted"},
		{"9 2 0.1", "9 3 0.1", `f:20: "3" is not a whole number from 1 to 2`},
		{"0.2", "nan", `f:20: "nan" is not a finite number`},
		{"# atomic", "# charge", "f:18: the atoms are of style charge"},
		{"Velocities", "Bonds", `f:23: unsupported section "Bonds"`},
	} {
		if _, err := read(strings.Replace(sample, c[0], c[1], 1)); !strings.HasPrefix(fmt.Sprint(err), c[2]) {
			t.Errorf("%q gives %v, want %s", c[1], err, c[2])
		}
	}
}

func TestLastLineWithoutAnEndIsNoted(t *testing.T) {
	for ending, notes := range map[string]int{"6": 1, "6\n": 0, "6\r": 0, "6 ": 0, "6 # done": 0, "6\n# done": 0} {
		data, err := read(strings.TrimSuffix(sample, "6\n") + ending)
		if err != nil || len(data.Notes) != notes || notes > 0 && !strings.HasPrefix(data.Notes[0], "f:26: ") {
			t.Errorf("%q: %v, %v", ending, data, err)
		}
	}
}

func TestWriteKeepsEveryBit(t *testing.T) {
	data := sampleData()
	data.Records[0].V, data.Records[1].X[0] = md.Vec{1.0 / 3, 1e-300, -2e22 / 7}, -1.0/7
	data.Labels, data.Pairs = map[string]int{"H": 1, "He": 2}, Pairs{Style: "morse", Every: true}
	for _, line := range []string{"1 1 1 2 3", "1 2 4 5 6 7", "2 2 0 0 0"} {
		data.Pairs.Lines = append(data.Pairs.Lines, PairLine{Words: strings.Fields(line)})
	}
	var out strings.Builder
	if err := data.Write(&out, "title", data.Records); err != nil {
		t.Fatal(err)
	}
	again, err := read(out.String())
	if diff := cmp.Diff(data, again, anyLine); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample)
	f.Add(strings.Replace(sample, "Pair Coeffs # lj/cut\n\n1 1 1\n2", "PairIJ Coeffs\n\n1 1 1 1 2\n1 2 1 1 3\n2 2", 1))
	f.Fuzz(func(t *testing.T, text string) {
		data, err := read(text)
		if err == nil {
			err = data.Write(io.Discard, "title", data.Records)
		}
		if err != nil && !strings.HasPrefix(err.Error(), "f:") {
			t.Fatalf("no line in %q", err)
		}
	})
}
