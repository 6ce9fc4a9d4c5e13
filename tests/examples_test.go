//go:build peers

package tests

import (
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
)

// mustAgree are the examples that may never be refused.
var mustAgree = of(`crack/in.crack flow/in.flow.couette flow/in.flow.pois friction/in.friction
	indent/in.indent indent/in.indent.min obstacle/in.obstacle shear/in.shear shear/in.shear.void min/in.min
	min/in.min.box`)

var (
	runLine      = regexp.MustCompile(`(?m)^\s*run\s+\S+`)
	minimizeLine = regexp.MustCompile(`(?m)^\s*(minimize\s+\S+\s+\S+)\s+\S+`)
)

// shortened cuts each run to 100 steps, since trajectories are chaotic. A script's minimizations share 100 iterations.
func shortened(script string) string {
	const digits = "thermo 10\nthermo_modify format float %.14g\n"
	shared := 100
	if strings.Contains(script, "box/relax") { // by 100, LAMMPS is 1e-4 from its own result with "newton off"
		shared = 70
	}
	iterations := min(shared/max(len(minimizeLine.FindAllString(script, -1)), 1), 50)
	return minimizeLine.ReplaceAllString(runLine.ReplaceAllString(script, digits+"run 100"),
		fmt.Sprintf("%s$1 %d", digits, iterations))
}

// agreeOnAverage compares the means of the columns that vary. Rows must be far enough apart to be independent.
func agreeOnAverage(t *testing.T, got, want []row, columns ...string) {
	const standardErrors = 4
	for _, column := range columns {
		var means [2]float64
		variance := 0.0
		for side, rows := range [][]row{got, want} {
			var values []float64
			for _, r := range rows[len(rows)/5:] {
				values = append(values, r[column])
			}
			means[side], variance = stat.Mean(values, nil), variance+stat.Variance(values, nil)/float64(len(values))
		}
		t.Logf("%s: %.4f against %.4f, with a standard error of %.4f", column, means[0], means[1], math.Sqrt(variance))
		if !(math.Abs(means[0]-means[1]) < standardErrors*math.Sqrt(variance)) {
			t.Errorf("%s differs", column)
		}
	}
}

func compareExample(t *testing.T, path string) {
	script, random := shortened(read(path)), regexp.MustCompile(`(?m)^fix.*\slangevin\s`).MatchString(read(path))
	if random { // its first run alone, for long enough
		script = read(path)[:runLine.FindStringIndex(read(path))[0]] + "\nthermo_style one\nthermo 100\nrun 10000\n"
	}
	ours, theirs := newFolder(t), newFolder(t)
	for _, f := range []folder{ours, theirs} {
		f.exec("cp", "-rL", filepath.Dir(path)+"/.", ".")
		f.write("in.cut", script)
	}
	got := thermoRows(ours.exec(binary(), "run", "in.cut", "--precision", "double").stdout)
	want := thermoRows(theirs.release("in.cut"))
	if random {
		agreeOnAverage(t, got, want, "temp", "epair", "press")
	} else {
		agree(t, got, want, doubleEAM)
	}
}

func TestEveryExampleAgreesOrIsRefused(t *testing.T) {
	t.Parallel()
	var agreed []string
	refused, refusal := 0, regexp.MustCompile(`^(mdsync: (note: .*|.+:\d+: .+|and \d+ more)\n)+$`)
	err := filepath.WalkDir(examples, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasPrefix(entry.Name(), "in.") {
			return err
		}
		if o := newFolder(t).try(binary(), "explain", path, "--steps", "1"); o.status != 0 {
			refused++
			if o.status != 2 || !refusal.MatchString(o.stderr) {
				t.Errorf("%s: status %d\n%s", path, o.status, o.stderr)
			}
			return nil
		}
		name := strings.TrimPrefix(path, examples+"/")
		agreed = append(agreed, name)
		t.Run(name, func(t *testing.T) { compareExample(t, path) })
		return nil
	})
	t.Logf("%d agree and %d are refused", len(agreed), refused)
	if err != nil || len(agreed) < 20 || refused == 0 {
		t.Error(err)
	}
	wantText(t, strings.Join(agreed, " "), mustAgree...)
}
