package sim

import (
	"errors"
	"io"
	"os"
	"slices"

	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/text/outfile"
)

// styleFile is a file that grows by whole lines.
type styleFile struct {
	machine *machine
	path    string
	own     *ownFile
	frames  outfile.Frames
	last    int64 // the step of its last lines
	// inherited is the last step that the job before a restart has written, until this job writes one.
	inherited int64
}

// Create starts a fix's file, whose lines only a run can give.
func (m *machine) Create(spec style.FileSpec, use string) (style.File, error) {
	keepContents, last, headed := spec.Append || m.resumed.appending, int64(outfile.NoStep), false
	if m.writesFiles() {
		last = m.resumeFile(spec.Path, keepContents, spec.Layout)
		info, err := os.Stat(m.placed(spec.Path))
		headed = last != outfile.NoStep || m.resumed.appending && err == nil && info.Size() > 0
	}
	file, err := m.create(spec.Path, use, keepContents, true)
	if err != nil {
		return nil, err
	}
	file.last, file.inherited = last, last
	m.files = append(m.files, file)
	if headed {
		return file, nil
	}
	return file, file.write(spec.Heading)
}

func (m *machine) PrintTo(path string, keepContents bool, text config.OwnText) error {
	file, err := m.create(path, "print", keepContents, text.Guessed)
	if err != nil {
		return err
	}
	return errors.Join(file.write(text.Text), file.Close())
}

func (m *machine) create(path, use string, keepContents, guessed bool) (*styleFile, error) {
	if err := m.claim(path, use); err != nil {
		return nil, err
	}
	file := &styleFile{machine: m, path: path, own: m.startOwn(path, keepContents)}
	file.own.guessed = m.system.CountOnly && (file.own.guessed || guessed)
	if !m.writesRereadable() {
		return file, nil
	}
	if err := file.frames.Open(m.placed(path), keepContents); err != nil || m.options.Forget == 0 {
		return file, err
	}
	return file, file.write(m.options.wrongLine())
}

func writing(text string) func(io.Writer) error {
	return func(out io.Writer) error {
		_, err := io.WriteString(out, text)
		return err
	}
}

func (f *styleFile) Append(step int64, text string) error {
	repeated := step == f.inherited
	f.last, f.inherited = step, outfile.NoStep
	if repeated {
		return nil
	}
	return f.write(text)
}

func (f *styleFile) write(text string) error {
	if f.machine.system.CountOnly && f.own.text.Len() <= config.MaxBytes {
		f.own.text.WriteString(text)
	}
	if !f.machine.writesRereadable() {
		return nil
	}
	return f.frames.Write(f.machine.placed(f.path), true, writing(text))
}

func (f *styleFile) Replace(text string) error {
	if !f.machine.writesRereadable() {
		return nil
	}
	// A file that is replaced whole needs no mark, and one that is closed gets none.
	return errors.Join(f.frames.Close(),
		outfile.Replace(f.machine.placed(f.path), writing(f.machine.options.wrongLine()+text)))
}

func (f *styleFile) Close() error {
	m := f.machine
	m.claims.Close(f.path)
	m.files = slices.DeleteFunc(m.files, func(open *styleFile) bool { return open == f })
	return f.frames.Close()
}
