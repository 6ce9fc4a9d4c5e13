package record

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/lammps"
	"github.com/mdsync/mdsync/internal/tools/recording"
)

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// quote makes a word safe for a POSIX shell.
func quote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Command finds the job's program, as a shell would.
func (f *Folder) Command(words []string) *exec.Cmd {
	job := exec.Command(words[0], words[1:]...)
	if errors.Is(job.Err, exec.ErrDot) {
		job.Err = nil
	}
	if _, err := exec.LookPath(job.Path); err != nil && !errors.Is(err, exec.ErrDot) {
		fault.Raisef("cannot run %s: %w", words[0], errors.Unwrap(err))
	}
	job.Env = append(slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, toolsVariable+"=")
	}), toolsVariable+"="+f.library)
	job.Stdin, job.Stdout, job.Stderr = os.Stdin, os.Stdout, os.Stderr
	return job
}

// Become replaces this process by the job. It returns only if that fails.
func Become(job *exec.Cmd) error {
	return fmt.Errorf("cannot run %s: %w", job.Args[0], syscall.Exec(job.Path, job.Args, job.Env))
}

// Run passes signals on to the job, and returns its exit status as a shell would give it.
func (f *Folder) Run(job *exec.Cmd) (status int, err error) {
	var line []string
	for _, word := range job.Args {
		line = append(line, quote(word))
	}
	err = os.WriteFile(filepath.Join(f.Path, recording.CommandFile), []byte(strings.Join(line, " ")+"\n"), 0o666)
	if err != nil {
		return 0, err
	}
	f.log = lammps.ParseCommandLine(job.Args).Log
	f.logBefore = modified(f.log)
	arrivals := make(chan os.Signal, len(forwarded))
	for _, s := range forwarded {
		if !signal.Ignored(s) { // as under nohup, where the job must go on ignoring it
			signal.Notify(arrivals, s)
		}
	}
	if err := job.Start(); err != nil {
		return 0, fmt.Errorf("cannot run %s: %w", job.Args[0], errors.Unwrap(err))
	}
	go func() {
		for s := range arrivals {
			if !fromTerminal(s) {
				_ = job.Process.Signal(s) // it may just have ended
			}
		}
	}()
	err = job.Wait()
	if job.ProcessState == nil {
		return 0, err
	}
	if ending := job.ProcessState.Sys().(syscall.WaitStatus); ending.Signaled() {
		return 128 + int(ending.Signal()), nil
	}
	return job.ProcessState.ExitCode(), nil
}
