package record

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/datafile"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/internal/tools/advise"
	"github.com/mdsync/mdsync/internal/tools/recording"
)

// Complete adds what the library cannot know of, once the job has ended: the files that the script reads,
// and the logs that it opens. It returns an error if no rank has recorded anything.
func (f *Folder) Complete() (err error) {
	defer fault.Catch(&err)
	if ranks, _ := recording.RanksIn(f.Path); ranks == nil {
		f.Discard()
		return f.whyNothing()
	}
	r := fault.Must(recording.Read(f.Path))
	if r.Job() == nil {
		f.keepStandardInput()
	}
	if job := r.Job(); job != nil && job.Directory != "" {
		// If the disk is full, the files are read from where the job had them.
		if f.keepInputs(job) != nil {
			_ = os.RemoveAll(filepath.Join(f.Path, recording.InputsDir))
		}
	}
	return nil
}

// modified returns the zero time if there is no plain file.
func modified(path string) time.Time {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		return info.ModTime()
	}
	return time.Time{}
}

func (f *Folder) whyNothing() error {
	const nothing = "nothing was recorded, since "
	if modified(f.log).After(f.logBefore) {
		head, _ := textfile.Parse(f.log, func(text io.Reader, _ string) ([]byte, error) {
			return io.ReadAll(io.LimitReader(text, 4096))
		})
		if text := string(head); strings.Contains(text, "LAMMPS") || strings.Contains(text, "KOKKOS") {
			if !strings.Contains(text, "KOKKOS mode") {
				return errors.New(nothing + "this lmp ran without Kokkos: " +
					"it must be built with the KOKKOS package, and started with -k on")
			}
			return fmt.Errorf(nothing+"no rank loaded the library, though LAMMPS ran with Kokkos: the launcher "+
				"must pass on %s, and lmp must be able to load libraries, which a fully static one cannot",
				toolsVariable)
		}
	}
	return fmt.Errorf(nothing+"no rank loaded the library: the command must start an lmp "+
		"that has Kokkos, with -k on, and pass on %s to it", toolsVariable)
}

// keepStandardInput is for mpirun lmp < SCRIPT, where lmp itself gets only a pipe.
func (f *Folder) keepStandardInput() {
	if info, err := os.Stdin.Stat(); err == nil && info.Mode().IsRegular() && info.Size() <= config.MaxBytes {
		if text, err := io.ReadAll(io.NewSectionReader(os.Stdin, 0, info.Size())); err == nil {
			_ = os.WriteFile(filepath.Join(f.Path, recording.ScriptFile), text, 0o666) // or there is no script
		}
	}
}

func (f *Folder) keepInputs(job *recording.Job) error {
	model, err := advise.ModelOf(advise.Options{Job: job, GPUAware: "on"})
	if err != nil {
		return err
	}
	kept := filepath.Join(f.Path, recording.InputsDir)
	errs := []error{os.Mkdir(kept, 0o777)}
	keep := func(name, text string) {
		errs = append(errs, os.WriteFile(filepath.Join(kept, recording.KeptName(name)), []byte(text), 0o666))
	}
	for _, script := range model.Scripts[1:] {
		keep(script.Path, script.Text)
	}
	for name, header := range model.Headers {
		if header.Counts != nil {
			keep(name, headerText(header))
		}
	}
	// This file was written as the job started, by the file server's own clock.
	start := modified(filepath.Join(f.Path, recording.CommandFile))
	for _, name := range model.Logs {
		if name != job.CommandLine.Log && modified(job.Locate(name)).After(start) {
			errs = append(errs, f.appendLog(job.Locate(name)))
		}
	}
	return errors.Join(errs...)
}

// headerText is all that the model takes from a data file. The atoms stay out of the recording.
func headerText(header datafile.Header) string {
	text := "The counts of a LAMMPS data file, kept by mdsync record\n\n"
	for _, what := range slices.Sorted(maps.Keys(header.Counts)) {
		text += fmt.Sprintln(header.Counts[what], what)
	}
	return text + "\nAtoms # " + header.AtomStyle + "\n"
}

// appendLog keeps the two ends of a long log, as the library does.
func (f *Folder) appendLog(path string) (err error) {
	defer fault.Catch(&err)
	const end = 256 << 10
	log := fault.Must(os.Open(path))
	defer func() { _ = log.Close() }() // it was only read
	part := func(from, bytes int64) string {
		return string(fault.Must(io.ReadAll(io.NewSectionReader(log, from, bytes))))
	}
	size, text := fault.Must(log.Stat()).Size(), part(0, 2*end)
	if size > 2*end {
		_, tail, _ := strings.Cut(part(size-end, end), "\n")
		head := text[:strings.LastIndex(text[:end], "\n")+1]
		text = head + "# mdsync record left out the middle of this log.\n" + tail
	}
	const appending = os.O_WRONLY | os.O_CREATE | os.O_APPEND
	kept := fault.Must(os.OpenFile(filepath.Join(f.Path, recording.LogFile), appending, 0o666))
	_, err = kept.WriteString(text)
	return errors.Join(err, kept.Close())
}
