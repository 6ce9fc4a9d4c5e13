package files

import (
	"errors"
	"io"
	"os"
	"slices"

	"github.com/mdsync/mdsync/internal/fault"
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

func (w *Writer) Create(spec style.FileSpec, _ string) style.File {
	keepContents, last, headed := spec.Append || w.resumed.appending, int64(outfile.NoStep), false
	if w.writesFiles() {
		last = w.resumeFile(spec.Path, keepContents, spec.Layout)
		info, err := os.Stat(w.placed(spec.Path))
		headed = last != outfile.NoStep || w.resumed.appending && err == nil && info.Size() > 0
	}
	file := w.create(spec.Path, keepContents)
	file.last, file.inherited = last, last
	w.files = append(w.files, file)
	if !headed {
		file.write(spec.Heading)
	}
	return file
}

func (w *Writer) PrintTo(path string, keepContents bool, text config.OwnText) {
	file := w.create(path, keepContents)
	fault.Raise(errors.Join(fault.Try(func() { file.write(text.Text) }), file.Close()))
}

func (w *Writer) create(path string, keepContents bool) *styleFile {
	w.startOwn(path, keepContents)
	file := &styleFile{writer: w, path: path}
	if w.writesRereadable() {
		fault.Raise(file.frames.Open(w.placed(path), keepContents))
	}
	if w.options.Wrong != "" {
		file.write(w.wrongLine())
	}
	return file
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

func (f *styleFile) Append(step int64, text string) {
	if step != f.inherited {
		f.write(text)
	}
	f.last, f.inherited = step, outfile.NoStep
}

func (f *styleFile) write(text string) {
	if w := f.writer; w.writesRereadable() {
		fault.Raise(f.frames.Write(w.placed(f.path), true, writing(text)))
	}
}

// Replace closes the file first. One that is replaced whole needs no mark, and one that is closed gets none.
func (f *styleFile) Replace(text string) {
	if w := f.writer; w.writesRereadable() {
		fault.Raise(errors.Join(f.frames.Close(), outfile.Replace(w.placed(f.path), writing(w.wrongLine()+text))))
	}
}

func (f *styleFile) Close() error {
	f.writer.files = slices.DeleteFunc(f.writer.files, func(open *styleFile) bool { return open == f })
	return f.frames.Close()
}
