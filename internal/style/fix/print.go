package fix

import (
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/text/formula"
	"github.com/mdsync/mdsync/internal/text/outfile"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{Name: "print", Arguments: "`file`, `append`, `screen`, `title`"}.
	RegisterFix(func(d *style.Definition) style.Fix {
		f := &printer{every: every{d.Interval(), style.Setup | md.EndOfStep}, text: d.Word("a text"), screen: true}
		path, keep, title := "", false, "# Fix print output for fix "+d.ID
		d.Options(map[string]func(){
			"file":   func() { path, keep = d.Word("a file"), false },
			"append": func() { path, keep = d.Word("a file"), true },
			"screen": func() { f.screen = d.Yes() },
			"title":  func() { title = d.Word("a title") },
		})
		if path != "" {
			f.file = d.Create(style.FileSpec{Path: path, Append: keep, Heading: title + "\n", Layout: outfile.Lines})
		}
		return f
	})

// printer writes a line, with each $ replaced by its value at that step.
type printer struct {
	every
	text   string
	screen bool
	file   style.File
	pieces []piece
}

// piece is some text, and perhaps a number after it.
type piece struct {
	text   string
	value  *style.Value
	format textfile.Format
}

func (f *printer) Start(s *style.Resolver) {
	f.pieces = nil
	for rest, more := f.text, true; more; {
		var p piece
		p.text, rest, more = strings.Cut(rest, "$")
		if more {
			reference, after := formula.CutReference(rest)
			if text, format := s.Scope.Resolve(reference); format == "" {
				p.text += text
			} else {
				p.value, p.format = new(s.Formula(text)), fault.Must(textfile.ParseFormat(format))
			}
			rest = after
		}
		f.pieces = append(f.pieces, p)
	}
}

func (f *printer) Apply(_ md.Hook, s *style.Step) {
	step := s.Number
	s.Defer(func() func() {
		samples := make([]func() float64, len(f.pieces))
		for k, p := range f.pieces {
			if p.value != nil {
				samples[k] = p.value.Sample(s)
			}
		}
		return func() {
			var line []byte
			for k, p := range f.pieces {
				line = append(line, p.text...)
				if p.value != nil {
					line = p.format.Append(line, samples[k]())
				}
			}
			if f.screen {
				s.Print(string(line))
			}
			if f.file != nil {
				f.file.Append(step, string(line)+"\n")
			}
		}
	})
}
