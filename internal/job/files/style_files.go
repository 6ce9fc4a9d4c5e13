package files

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
	writer *Writer
	path   string
	frames outfile.Frames
	last   int64 // the step of its last lines
	// inherited is the last step that the job before a restart has written, until this job writes one.
	inherited int64
}

func (w *Writer) Create(spec style.FileSpec, _ string) (style.File, error) {
	keepContents, last, headed := spec.Append || w.resumed.appending, int64(outfile.NoStep), false
	if w.writesFiles() {
		last = w.resumeFile(spec.Path, keepContents, spec.Layout)
		info, err := os.Stat(w.placed(spec.Path))
		headed = last != outfile.NoStep || w.resumed.appending && err == nil && info.Size() > 0
	}
	file, err := w.create(spec.Path, keepContents)
	if err != nil {
		return nil, err
	}
	file.last, file.inherited = last, last
	w.files = append(w.files, file)
	if headed {
		return file, nil
	}
	return file, file.write(spec.Heading)
}

func (w *Writer) PrintTo(path string, keepContents bool, text config.OwnText) error {
	file, err := w.create(path, keepContents)
	if err != nil {
		return err
	}
	return errors.Join(file.write(text.Text), file.Close())
}

func (w *Writer) create(path string, keepContents bool) (*styleFile, error) {
	w.startOwn(path, keepContents)
	file := &styleFile{writer: w, path: path}
	if !w.writesRereadable() {
		return file, nil
	}
	if err := file.frames.Open(w.placed(path), keepContents); err != nil || w.options.Wrong == "" {
		return file, err
	}
	return file, file.write(w.wrongLine())
}

// wrongLine returns the first line of a file that --forget has made wrong, or "".
func (w *Writer) wrongLine() string {
	if w.options.Wrong == "" {
		return ""
	}
	return "# " + w.options.Wrong + "\n"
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
	if !f.writer.writesRereadable() {
		return nil
	}
	return f.frames.Write(f.writer.placed(f.path), true, writing(text))
}

func (f *styleFile) Replace(text string) error {
	if !f.writer.writesRereadable() {
		return nil
	}
	// A file that is replaced whole needs no mark, and one that is closed gets none.
	return errors.Join(f.frames.Close(), outfile.Replace(f.writer.placed(f.path), writing(f.writer.wrongLine()+text)))
}

func (f *styleFile) Close() error {
	f.writer.files = slices.DeleteFunc(f.writer.files, func(open *styleFile) bool { return open == f })
	return f.frames.Close()
}
