// Package ticket reads what a user sends with a slow job: a batch job's script, a command line, an input and a log,
// in any subset. Nothing in them is executed.
package ticket

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/mdsync/mdsync/examples"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/lammps"
	"github.com/mdsync/mdsync/internal/text/textfile"
)

// Ticket has the paths of the parts. Each may be missing.
type Ticket struct {
	Input, Log, JobScript string
	Launch                *Launch
	// Text is the input's, if that was read to tell its kind. A pipe can be read only once.
	Text    *string
	Bundled bool // the input is one of the program's own, and no file
	// Gaps says what the ticket has that is not followed.
	Gaps []string
}

var (
	logStart = regexp.MustCompile(`(?m)^(LAMMPS \(\d|Loop time of \d|Per MPI rank memory)`)
	// A script for a shell has a directive, or starts a program with lmp's flags.
	shellSigns = regexp.MustCompile(`\A#!.*sh\b|(?m)^\s*#\s*(SBATCH|PBS|BSUB|(?i:flux):)\s+-|` +
		`^[^#\n]*\s-(in|sf|k on|pk kokkos)\s`)
	lammpsSigns = regexp.MustCompile(`(?m)^\s*(pair_style|read_data|read_restart|create_box|fix|run|include)\s`)
	heredoc     = regexp.MustCompile(`(?m)^[^#\n]*<<`)
)

// Read sorts files by what they hold. log and command may be empty.
func Read(paths []string, log string, command []string) (t Ticket, err error) {
	defer fault.Catch(&err)
	t.Log = log
	var job string
	for _, path := range paths {
		info, missing := os.Stat(path)
		if missing == nil && info.IsDir() { // a recording serves as a log
			take(&t.Log, path, "log")
			continue
		}
		if text, bundled := examples.Text(path); bundled && missing != nil {
			take(&t.Input, path, "input")
			t.Text, t.Bundled = &text, true
			continue
		}
		text := fault.Must(textfile.Parse(path, readStart))
		switch {
		case logStart.MatchString(text):
			take(&t.Log, path, "log")
		case len(text) > config.MaxBytes:
			fault.Raise(cmp.Or(textfile.Mistaken(path, text),
				fmt.Errorf("%s: larger than the limit of %d bytes", path, config.MaxBytes)))
		case shellSigns.MatchString(text) && (!lammpsSigns.MatchString(text) || heredoc.MatchString(text)):
			take(&t.JobScript, path, "job script")
			job = text
		default:
			take(&t.Input, path, "input")
			t.Text = &text
		}
	}
	switch {
	case command != nil && t.JobScript != "":
		fault.Raisef("%s has a command line of its own: give either that file or the command", t.JobScript)
	case command != nil:
		t.Launch = parseLaunch(command, resources{})
		if t.Launch == nil {
			fault.Raisef("the command after -- does not start LAMMPS: it has none of lmp's flags, such as -in")
		}
		t.Launch.File = "the command line"
	case t.JobScript != "":
		t.choose(readJobScript(job, t.JobScript))
	}
	t.findInput()
	return t, nil
}

// readStart returns a little more than an input may have.
func readStart(text io.Reader, name string) (string, error) {
	data, err := io.ReadAll(io.LimitReader(text, config.MaxBytes+1))
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return textfile.WithLF(string(data)), nil
}

func take(part *string, path, kind string) {
	if *part != "" && *part != path {
		fault.Raisef("%s and %s both seem to be the %s: give one job at a time", *part, path, kind)
	}
	*part = path
}

// choose takes the launch of the input that was given, or else the first.
func (t *Ticket) choose(launches []*Launch) {
	if launches == nil {
		fault.Raisef("%s: no line starts LAMMPS: none has lmp's flags, such as -in. "+
			"Give the input itself, and its command after --", t.JobScript)
	}
	at := slices.IndexFunc(launches, func(l *Launch) bool {
		return t.Input != "" && filepath.Base(l.Script) == filepath.Base(t.Input)
	})
	t.Launch = launches[max(at, 0)]
	other := slices.IndexFunc(launches, func(l *Launch) bool { return l.Script != t.Launch.Script })
	if at < 0 && other >= 0 {
		t.Gaps = append(t.Gaps, fmt.Sprintf("%s:%d starts LAMMPS with another input, %.80s. Only one is followed: "+
			"name it beside the job script to choose", t.JobScript, launches[other].Line, launches[other].Script))
	}
}

// findInput looks where the job did, and then beside the job script, since a ticket's files have left their folders.
func (t *Ticket) findInput() {
	l := t.Launch
	switch {
	case t.Input == "" && l == nil && t.Log == "":
		fault.Raisef("give an input, a job script, a log, a recording's folder, or a command after --. " +
			"To see an example, run: mdsync advise water")
	case t.Input != "" || l == nil:
		return
	case l.Heredoc != nil:
		t.Input, t.Text = t.JobScript, l.Heredoc
		return
	}
	folder := filepath.Dir(t.JobScript)
	for _, path := range []string{
		filepath.Join(folder, l.Directory, l.Script), filepath.Join(l.Directory, l.Script),
		filepath.Join(folder, l.Script), l.Script, filepath.Join(folder, filepath.Base(l.Script)),
	} {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			t.Input = path
			return
		}
	}
	if t.Log == "" {
		fault.Raisef("%s: the input %.80q is not here: name it too, or give a log that echoes it",
			l.Place(), cmp.Or(l.Script, lammps.Unknown))
	}
}
