package advise

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/mdsync/mdsync/internal/text/words"
)

// patchFolder returns where patch -p0 must be run, since it takes no path that leads out of its folder.
// That is the present folder if it can be.
func (a *Advice) patchFolder() string {
	folder, _ := filepath.Abs(".") // if that fails, so has reading the script
	for k, path := range filesOf(a.patch) {
		path, _ = filepath.Abs(path)
		if inner, _ := filepath.Rel(folder, path); k == 0 && !filepath.IsLocal(inner) {
			folder = filepath.Dir(path)
		}
		for inner, _ := filepath.Rel(folder, path); !filepath.IsLocal(inner) && folder != filepath.Dir(folder); {
			folder = filepath.Dir(folder)
			inner, _ = filepath.Rel(folder, path)
		}
	}
	return folder
}

// PatchNote says what was written to a file.
func (a *Advice) PatchNote(path string) string {
	if a.patch == nil {
		return path + " is empty, since no edit is known that saves copies and keeps the results or the ensemble."
	}
	where := "this folder"
	if here, _ := filepath.Abs("."); a.patchFolder() != here {
		where = a.patchFolder()
	}
	return fmt.Sprintf("%s changes %s. Apply it with patch -p0, in %s.", path, words.Count(len(a.patch), "line"), where)
}

// Patch returns a unified diff of the edits that keep the results or the ensemble. It is empty if there are none.
func (a *Advice) Patch() (patch []byte, err error) {
	for _, path := range filesOf(a.patch) {
		stored := a.stored(path)
		edited, found := apply(string(stored), path, a.patch)
		if !found {
			return nil, fmt.Errorf("--patch: patch cannot edit %s: save it as plain UTF-8 text, with LF or CRLF", path)
		}
		absolute, _ := filepath.Abs(path)
		name, _ := filepath.Rel(a.patchFolder(), absolute)
		if strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r == '"' || r == '\\' }) {
			name = fmt.Sprintf("%q", name)
		}
		patch = append(patch, diff.Diff(name, stored, name, []byte(edited))...)
	}
	return patch, nil
}

// stored returns a script's bytes, or none, in which no command is then found.
func (a *Advice) stored(path string) (stored []byte) {
	if a.pasted {
		return []byte(a.scripts[0].Text)
	}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() { // a pipe has been read already
		stored, _ = os.ReadFile(path)
	}
	return stored
}

// gain says what the patch saves, from each run's bytes a slot and step before it and after.
func (s *survey) gain(before, after []float64) string {
	var bytes, saved, savedSeconds, loggedSeconds float64
	timed := true
	for k := range min(len(before), len(after)) {
		run := s.Runs[k]
		bytes, saved = bytes+run.weight*before[k], saved+run.weight*(before[k]-after[k])
		if run.Time == nil || run.Time.Share > 1 || float64(run.Steps) != run.weight {
			timed = false
		} else if before[k] > 0 {
			savedSeconds += run.weight * run.Time.CopySeconds * (1 - after[k]/before[k])
			loggedSeconds += run.weight * run.Time.StepSeconds
		}
	}
	if saved <= 0 {
		return ""
	}
	text := fmt.Sprintf("They cut the copying by %s.", words.Percent(saved/bytes))
	if !timed {
		return text
	}
	text += " By the model, that saves " + words.Seconds(savedSeconds)
	if loggedSeconds > savedSeconds {
		text += fmt.Sprintf(" of the %s that those runs take at the log's speed", words.Seconds(loggedSeconds))
	}
	return text + "."
}
