package tests

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/mdsync/mdsync/internal/engine/summary"
)

// This executes the shipped job's commands as a runner would. .ci/run also gives the file to actionlint.
func TestWorkflowGatesItsCase(t *testing.T) {
	t.Parallel()
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Name, Run string } }
	}
	if err := yaml.Unmarshal([]byte(read(filepath.Join(root, "examples/ci/regression.yml"))), &workflow); err != nil {
		t.Fatal(err)
	}
	installed := t.TempDir()
	// To stamp the commit, git must read a checkout that another user may own.
	trusting := of("GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=safe.directory GIT_CONFIG_VALUE_0=*")
	f := newFolder(t, append(trusting, "GOBIN="+installed, "CELLS=5", onPath(installed))...)
	f.exec("ln", "-s", root, "mdsync")
	if err := os.CopyFS(f.file("case"), os.DirFS(filepath.Join(root, "examples/ci/case"))); err != nil {
		t.Fatal(err)
	}
	if f.try("git", "-C", root, "rev-parse", "HEAD").status != 0 {
		t.Skip("the job builds an earlier commit, so it needs a git checkout")
	}
	// No clock may decide a test, so the new run's time is set to a multiple of the trusted one's.
	play := func(first int, slowdown float64, want ...string) (printed string) {
		var failed []string
		for _, step := range workflow.Jobs["regression"].Steps[first:] {
			if step.Name == "Hold the measured speed" {
				after := decode[summary.Summary](f, "after.json")
				after.Seconds.Wall = slowdown * decode[summary.Summary](f, "before.json").Seconds.Wall
				f.store("after.json", after)
			}
			o := f.try("sh", "-ec", step.Run)
			printed += o.stdout + o.stderr
			if o.status != 0 {
				failed = append(failed, step.Name)
			}
		}
		if !slices.Equal(failed, want) {
			t.Fatalf("%q failed, want %q\n%s", failed, want, printed)
		}
		return printed
	}
	const afterInstalling = 4
	wantText(t, play(0, 1), "::warning::case/run.json is missing")
	f.exec("ls", "references/run.json", "references/predicted.json", "references/trusted-commit")
	if printed := play(afterInstalling, 3, "Hold the measured speed"); strings.Contains(printed, "::warning::") {
		t.Errorf("the references were made again:\n%s", printed)
	}
	wantText(t, f.read("timed.xml"), "<failure", "3 times as long")

	// This line changes no result, and only costs copies.
	f.write("case/in.lmp",
		strings.Replace(f.read("case/in.lmp"), "run 100", "fix mean all ave/time 1 5 5 c_thermo_temp\nrun 100", 1))
	play(afterInstalling, 1, "Hold results and traffic", "Hold the predicted speed")
	for _, report := range of("run.xml predicted.xml") {
		wantText(t, f.read(report), "<failure", "+ fix mean all ave/time")
	}
}
