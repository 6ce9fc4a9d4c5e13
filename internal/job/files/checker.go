package files

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/datafile"
	"github.com/mdsync/mdsync/internal/input/dumpfile"
	"github.com/mdsync/mdsync/internal/job/plan"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/text/outfile"
	"github.com/mdsync/mdsync/internal/text/textfile"
)

// Checker claims the names of an input's files. Of what goes to the log it takes no notice.
type Checker struct {
	common
	// Guessing is set once the system comes from a file that a run would have written.
	Guessing bool
	claims   *outfile.Claims
	series   []*outfile.Series // of all dumps so far
	dumped   dumpfile.Frame    // what the last dump would hold, but for the atoms themselves
}

// NewChecker first claims the input, and the files that the caller will write, by their flags.
func NewChecker(
	state *plan.State, world *comm.World, options Options, input string, outputs map[string]string,
) *Checker {
	c := &Checker{common: common{State: state, options: options, world: world, own: map[string]*ownFile{}}}
	c.claims = outfile.NewClaims()
	if _, err := os.Stat(input); err == nil { // a bundled input has no file
		_ = c.claims.Reads(input, "the input") // nothing is written yet
	}
	for _, flag := range config.Names(outputs) {
		fault.Raise(c.claims.Open(outputs[flag], flag))
		if world.Rank() == 0 {
			fault.Raise(outfile.Writable(outputs[flag], flag, false))
		}
	}
	return c
}

func (*Checker) Write(text []byte) (int, error) { return len(text), nil }
func (*Checker) Print(string)                   {}
func (*Checker) Note(string)                    {}
func (c *Checker) Reads(source config.Source)   { fault.Raise(c.claims.Reads(source.Path, source.Kind)) }

// claim checks an output that stays open.
func (c *Checker) claim(path, use string) {
	fault.Raise(c.claims.Open(path, use))
	c.probe(path, use, true)
}

// replace checks an output that is written atomically, and so may replace an input of one kind.
func (c *Checker) replace(path, use, kind string) {
	fault.Raise(c.claims.Write(path, use, kind))
	c.probe(path, use, false)
}

// probe has one rank try whether an output can be written, if it will be.
func (c *Checker) probe(path, use string, inPlace bool) {
	if c.world.Rank() == 0 && !c.options.Discard && !c.options.Scratch {
		fault.Raise(outfile.Writable(path, use, inPlace))
	}
}

func (c *Checker) Log(path string, _ bool) {
	if c.logPath != "" {
		c.claims.Close(c.logPath)
	}
	c.logPath = ""
	if path == "" {
		return
	}
	c.claim(path, "log")
	c.logPath = path
}

// Create starts a fix's file, whose lines only a run can give.
func (c *Checker) Create(spec style.FileSpec, use string) style.File {
	c.addText(spec.Path, use, spec.Append, config.OwnText{Text: spec.Heading, Guessed: true})
	return claimed{c.claims, spec.Path}
}

func (c *Checker) PrintTo(path string, keepContents bool, text config.OwnText) {
	c.addText(path, "print", keepContents, text)
	c.claims.Close(path)
}

func (c *Checker) addText(path, use string, keepContents bool, text config.OwnText) {
	c.claim(path, use)
	own := c.startOwn(path, keepContents)
	own.guessed = own.guessed || text.Guessed
	if own.text.Len() <= config.MaxBytes {
		own.text.WriteString(text.Text)
	}
}

// claimed is a style's file that only holds its name.
type claimed struct {
	claims *outfile.Claims
	path   string
}

func (claimed) Append(int64, string) {}
func (claimed) Replace(string)       {}
func (f claimed) Close() error       { f.claims.Close(f.path); return nil }

func (c *Checker) WriteData(path string, pairs datafile.Pairs) {
	data := c.outline(pairs)
	c.startOwn(path, false).data = data
	c.replace(path, "write_data", config.DataFile)
}

// reread returns nil unless the input has written the file.
func (c *Checker) reread(path string) *ownFile {
	own := c.findOwn(path)
	c.Rereads = c.Rereads || own != nil
	if own != nil && own.guessed {
		c.MayReadAnything()
	}
	return own
}

func (c *Checker) OwnText(path string) *config.OwnText {
	own := c.reread(path)
	if own == nil {
		return nil
	}
	before := ""
	if own.appended {
		before = comm.Share(c.System().Readers, func() string {
			text, err := textfile.ReadAll(own.path, config.MaxBytes)
			if !errors.Is(err, fs.ErrNotExist) {
				fault.Raise(err)
			}
			return text
		})
	}
	return &config.OwnText{Text: before + own.text.String(), Guessed: own.guessed}
}

func (c *Checker) OwnData(path string, guessed func(bool)) *datafile.Data {
	own := c.reread(path)
	if own == nil {
		return nil
	}
	if own.data != nil {
		c.Guessing, c.System().Estimated = true, true
		return own.data
	}
	text := strings.NewReader(c.OwnText(path).Text)
	guessed(own.guessed)
	return comm.Share(c.System().Readers, func() *datafile.Data {
		return fault.Must(datafile.Read(text, path, c.System().Space))
	})
}
