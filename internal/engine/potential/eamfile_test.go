package potential

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/mdsync/mdsync/internal/text/textfile"
)

const (
	line   = "0 1 2 3 4 5 6 7\n"
	funcfl = "made up UNITS: metal\n29 63.5 3.6 FCC\n8 0.5 8 0.5 3\n" + line + line + line
	setfl  = "made\nup\n\n2 A B\n8 0.5 8 0.5 3\n1 2.5\n" + line + line + "2 4\n" + line + line + line + line + line
)

func TestEmbeddingIsInterpolatedAndExtended(t *testing.T) {
	tables, err := Read(textfile.NewLines(strings.NewReader(setfl), "f"), "eam/alloy")
	if err != nil {
		t.Fatal(err)
	}
	eam, masses, err := FromFiles([]*Tables{tables}, []string{"B", "A"})
	if err != nil || fmt.Sprint(masses) != "[4 2.5]" {
		t.Fatal(masses, err)
	}
	for _, rho := range []float64{0, 1.3, 3.5, 40} {
		if energy, slope := eam.Embed(1, rho); math.Abs(energy-2*rho) > 1e-12 || slope != 2 {
			t.Errorf("F(%v) = %v with slope %v", rho, energy, slope)
		}
	}
}

func TestFaultsAreNamedWithTheirLine(t *testing.T) {
	for _, c := range [][3]string{
		{"eam", funcfl[:len(funcfl)-5], "f:6: the file ends after 6 of the 8 values of rho(r)"},
		{"eam", strings.Replace(funcfl, "8 0.5 8", "8 0.5 99999999999", 1), `f:3: "99999999999" is not a whole number`},
		{"eam/alloy", strings.Replace(setfl, "2 A B", "3 A B", 1), "f:4: 3 elements are announced and 2 named"},
		{"eam/fs", setfl, "f:"},
	} {
		_, err := Read(textfile.NewLines(strings.NewReader(c[1]), "f"), c[0])
		if !strings.HasPrefix(fmt.Sprint(err), c[2]) {
			t.Errorf("got %v, want %s", err, c[2])
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(funcfl, uint8(0))
	f.Add(setfl, uint8(1))
	f.Add(strings.ReplaceAll(setfl, line+"2 4\n", line+line+"2 4\n"+line), uint8(2))
	f.Fuzz(func(t *testing.T, text string, style uint8) {
		tables, err := Read(textfile.NewLines(strings.NewReader(text), "f"),
			[]string{"eam", "eam/alloy", "eam/fs"}[style%3])
		if err != nil {
			if !strings.HasPrefix(err.Error(), "f:") {
				t.Fatalf("no line in %q", err)
			}
			return
		}
		if eam, _, err := FromFiles([]*Tables{tables}, tables.Elements); err == nil {
			eam.Embed(1, 1e9)
		}
	})
}
