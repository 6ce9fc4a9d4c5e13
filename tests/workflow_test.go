package tests

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// This plays the shipped job's commands as a runner would. .ci/run also gives the file to actionlint.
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
	f := newFolder(t, append(trusting, "GOBIN="+installed, onPath(installed))...)
	f.exec("ln", "-s", root, "mdsync")
	if err := os.CopyFS(f.file("case"), os.DirFS(filepath.Join(root, "examples/ci/case"))); err != nil {
		t.Fatal(err)
	}
	play := func(first int, want ...string) {
		var failed []string
		var errors string
		for _, step := range workflow.Jobs["regression"].Steps[first:] {
			if o := f.try("sh", "-ec", step.Run); o.status != 0 {
				failed, errors = append(failed, step.Name), errors+o.stderr
			}
		}
		if !slices.Equal(failed, want) {
			t.Fatalf("%q failed, want %q\n%s", failed, want, errors)
		}
	}
	const afterInstalling = 4
	gates := []string{"Hold results and traffic", "Hold the predicted speed"}
	play(0, gates...) // there are no references yet
	f.exec("cp", "run.json", "predicted.json", "case")
	play(afterInstalling)

	// This line changes no result, and only costs copies.
	f.write("case/in.lmp",
		strings.Replace(f.read("case/in.lmp"), "run 100", "fix mean all ave/time 1 5 5 c_thermo_temp\nrun 100", 1))
	play(afterInstalling, gates...)
	for _, report := range of("run.xml predicted.xml") {
		wantText(t, f.read(report), "<failure", "+ fix mean all ave/time")
	}
}
