package files

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/mdsync/mdsync/internal/fault"
)

// Note gives each note once, and only the first few.
func (w *Writer) Note(text string) {
	if w.notes[text] || len(w.notes) > fault.MaxListed {
		return
	}
	w.notes[text] = true
	if len(w.notes) > fault.MaxListed {
		text = "further notes are left out"
	}
	_, _ = fmt.Fprintln(w.Warn, "mdsync: note:", text)
}

// Write sends text to the log, and to a script's log file.
func (w *Writer) Write(text []byte) (int, error) {
	// After a signal the terminal or pipe may be gone, and the files must still be finished.
	if _, err := w.Screen.Write(text); err != nil && w.ctx.Err() == nil {
		return 0, err
	}
	return len(text), w.copyToLogFile(string(text))
}

func (w *Writer) copyToLogFile(text string) error {
	if w.logPath == "" || !w.writesFiles() {
		return nil
	}
	return errors.Join(w.logFile.Write(w.placed(w.logPath), true, writing(text)), w.logFile.Close())
}

func (w *Writer) Print(text string) { fault.Raise(writing(text + "\n")(w)) }

func (w *Writer) Log(path string, keepContents bool) {
	// As in LAMMPS's, this line tells a log that was left from one that was cut short.
	fault.Raise(w.copyToLogFile("log " + cmp.Or(path, "none") + "\n"))
	w.logPath = path
	if path == "" || !w.writesFiles() {
		return
	}
	err := w.logFile.Open(w.placed(path), keepContents)
	if err == nil && w.options.Wrong != "" {
		err = w.logFile.Write(w.placed(path), true, writing(w.options.Wrong+"\n"))
	}
	fault.Raise(errors.Join(err, w.logFile.Close()))
}
