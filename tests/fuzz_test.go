package tests

import (
	"context"
	"encoding/json"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/mdsync/mdsync/inputs"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/lammps"
	"github.com/mdsync/mdsync/internal/job"
	"github.com/mdsync/mdsync/internal/tools/advise"
	"github.com/mdsync/mdsync/internal/tools/predict"
)

// checkOnly takes a program through validation, which finds every fault and writes nothing.
func checkOnly(t *testing.T, program *config.Program) {
	execute := program.Execute
	program.Execute = func(m config.Machine) error {
		if !m.System().CountOnly {
			return nil
		}
		return execute(m)
	}
	_, err := job.Run(context.Background(), comm.Goroutines(1), program, job.Options{
		Device: "cpu", Threads: 1, NoFiles: true, NoExpect: true,
	})
	if fault.ExitStatus(err) == 1 {
		t.Fatalf("not reported as bad input: %v", err)
	}
}

// Inputs name files to read, and a fuzzed one must stay in its own folder.
func leavesFolder(text string) bool {
	return strings.Contains(text, "..") || strings.Contains(text, `\`) ||
		strings.ContainsAny(strings.NewReplacer("/cut", "", "/atom", "", "/opt", "").Replace(text), "/")
}

func FuzzScript(f *testing.F) {
	parts := map[string]string{}
	for _, file := range must(txtar.ParseFile(filepath.Join("testdata", "lammps.txtar"))).Files {
		text := string(file.Data)
		for name, part := range parts {
			text = strings.ReplaceAll(text, "include "+name+"\n", part)
		}
		parts[file.Name] = text
		f.Add(strings.NewReplacer(" / ", " * ", "/abs", "*abs", "vol/", "vol*").Replace(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !leavesFolder(text) {
			checkOnly(t, must(lammps.Program(text, "in", nil, nil)))
		}
	})
}

func FuzzTOML(f *testing.F) {
	for _, name := range inputs.Names() {
		text, _ := inputs.Text(name)
		f.Add(strings.ReplaceAll(text, "steps/s", ""), "run.steps=3")
	}
	f.Fuzz(func(t *testing.T, text, assignment string) {
		program, err := config.FromTOML(text, "in.toml", []string{assignment})
		if err == nil && !leavesFolder(text+assignment) {
			checkOnly(t, program)
		}
	})
}

func FuzzAdvice(f *testing.F) {
	f.Add(read(filepath.Join(root, "examples", "water.lmp")))
	for line := range strings.Lines(read(filepath.Join(copiesFolder, "cases.tsv"))) {
		commands, _, _ := strings.Cut(line, "\t")
		// Each is also cut short, as a command that lacks its arguments.
		for _, text := range []string{commands, commands[:strings.LastIndex(commands,
			" ")], commands[:len(commands)*3/4]} {
			f.Add(strings.ReplaceAll(text, "; ", "\n") + "\nrun 10\n")
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "/dev") || strings.Contains(text, "/proc") {
			return
		}
		path := newFolder(t).write("in.lmp", text)
		if advice, err := advise.Script(path, advise.Options{Ranks: 2, Atoms: 1000}); err == nil {
			if _, err := json.Marshal(advice); err != nil || advice.String() == "" || advice.HTML(io.Discard) != nil {
				t.Errorf("the advice cannot be shown: %v", err)
			}
			request := predict.Request{Input: path, Set: []string{"run.steps=3"}, Atoms: 1000}
			if _, err := request.Run(t.Context()); err != nil && fault.ExitStatus(err) != 2 {
				t.Errorf("a prediction failed after its checks: %v", err)
			}
		}
	})
}
