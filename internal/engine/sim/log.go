package sim

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/tools/report"
)

// Note gives each note once, and only the first few.
func (m *machine) Note(text string) {
	if m.notes[text] || len(m.notes) > fault.MaxListed {
		return
	}
	m.notes[text] = true
	if len(m.notes) > fault.MaxListed {
		text = "further notes are left out"
	}
	_, _ = fmt.Fprintln(m.options.Warn, "mdsync: note:", text)
}

// Write sends text to the log, and to a script's log file.
func (m *machine) Write(text []byte) (int, error) {
	// After a signal the terminal or pipe may be gone, and the files must still be finished.
	if _, err := m.options.Log.Write(text); err != nil && m.ctx.Err() == nil {
		return 0, err
	}
	return len(text), m.copyToLogFile(string(text))
}

func (m *machine) copyToLogFile(text string) error {
	if m.logPath == "" || !m.writesFiles() {
		return nil
	}
	return errors.Join(m.logFile.Write(m.placed(m.logPath), true, writing(text)), m.logFile.Close())
}

func (m *machine) print(text string) error {
	_, err := io.WriteString(m, text)
	return err
}

func (m *machine) Print(text string) error { return m.print(text + "\n") }

func (m *machine) Log(path string, keepContents bool) error {
	if m.logPath != "" {
		m.claims.Close(m.logPath)
	}
	// As in LAMMPS's, this line tells a log that was left from one that was cut short.
	if err := m.copyToLogFile("log " + cmp.Or(path, "none") + "\n"); err != nil {
		return err
	}
	m.logPath = ""
	if path == "" {
		return nil
	}
	if err := m.claim(path, "log"); err != nil {
		return err
	}
	m.logPath = path
	if !m.writesFiles() {
		return nil
	}
	err := m.logFile.Open(m.placed(path), keepContents)
	if err == nil && m.options.Forget != 0 {
		err = m.logFile.Write(m.placed(path), true, writing(m.options.wrong()+"\n"))
	}
	return errors.Join(err, m.logFile.Close())
}

func (m *machine) printHeader() {
	if !m.started {
		m.started = true
		fault.Raise(m.print(report.Header(m.describe())))
	}
}
