package check

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
)

// The commands' own tests are in tests/testdata/script.
func FuzzCompare(f *testing.F) {
	samples := []string{
		"LAMMPS\nStep Temp PotEng\n0 1 2\nWARNING: x\n5 1 -nan\nLoop time of 1\nStep Press\n5 3\n",
		`{"schema": 1, "thermo": [{"step": 0, "temp": 1}], "output_bytes": ` +
			`{"v": 3}, "per_rank": [{"placement": {"cpus": "0-3"}}]}`,
		"ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n1\nITEM: BOX BOUNDS\n0 1\n0 1\n0 1\nITEM: ATOMS id x\n4 1\n",
		"Per MPI rank memory\n----- Step 0 ----- CPU = 0\nTemp = 1 v_a = 2\nLoop time of 1\n",
		`[{"schema": 1, "clock": "virtual", "fom": 2, "traffic": {"waits": 3}, "input": {"resolved": "[a]\nb = 1"}}]`,
		`[{"schema": 1, "thermo": [{"temp": 1}], "fom": 2, "per_rank": [{}], "compare": {"foms": [1, 2, 3]}}]`,
		"1\n\nAr 1 2 3\n",
		"ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n1\nITEM: ATOMS id xs\n4 1\n",
		"1\nLattice=\"1 0 0 0 1 0 0 0 1\" Properties=species:S:1:pos:R:3:id:I:1 step=0\nAr 1 2 3 4\n",
	}
	for _, a := range samples {
		for _, b := range samples {
			f.Add(a, b)
		}
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		open := func(text string) source { return source{bufio.NewReader(strings.NewReader(text)), "f"} }
		report, err := compare(open(a), open(b), Options{Traffic: len(a)%2 == 0 && strings.Contains(a, "schema")})
		if err != nil {
			if !strings.HasPrefix(err.Error(), "f:") {
				t.Fatalf("no file in %q", err)
			}
			return
		}
		if err := report.JUnit(io.Discard); err != nil {
			t.Fatal(err)
		}
		verdict := fmt.Sprint(report.Err())
		if a == b && !report.Passed && !regexp.MustCompile(`not finite|no value in common`).MatchString(verdict) {
			t.Fatalf("a file differs from itself: %v", verdict)
		}
	})
}
