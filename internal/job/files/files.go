// Package files is config.Files twice over. A Checker claims each name, so that no output overwrites an input
// or another output, and writes nothing. A Writer then does the writing.
package files

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/datafile"
	"github.com/mdsync/mdsync/internal/input/dumpfile"
	"github.com/mdsync/mdsync/internal/input/listing"
	"github.com/mdsync/mdsync/internal/input/restart"
	"github.com/mdsync/mdsync/internal/input/system"
	"github.com/mdsync/mdsync/internal/job/plan"
	"github.com/mdsync/mdsync/internal/text/outfile"
	"github.com/mdsync/mdsync/internal/text/textfile"
)

// Options is where an input's files go.
type Options struct {
	Discard bool   // none is written, but for those that the input reads again
	Scratch bool   // they go into a temporary folder
	Wrong   string // the words that mark each output of a run that skips syncs
}

// common is what a Checker and a Writer share.
type common struct {
	*plan.State
	options  Options
	world    *comm.World
	logPath  string
	own      map[string]*ownFile // by resolved path
	restarts []ownRestarts
}

// ownFile is a text or data file that the input has written, and so may read.
// A Checker keeps what would have been written.
type ownFile struct {
	path     string
	appended bool // to what the file held before
	text     strings.Builder
	guessed  bool           // some of the text is a result that only a run can give
	data     *datafile.Data // in place of a text, and without the atoms themselves
}

// ownRestarts is restart files that the input has written. A Checker has only their header.
type ownRestarts struct {
	pattern string
	outfile.Steps
	header restart.Header
}

// startOwn notes that the input writes a file.
func (c *common) startOwn(path string, keepContents bool) *ownFile {
	name := outfile.Resolve(path)
	if c.own[name] == nil || !keepContents {
		c.own[name] = &ownFile{path: path, appended: keepContents}
	}
	return c.own[name]
}

// findOwn returns nil unless the input has written the file.
func (c *common) findOwn(path string) *ownFile {
	if len(c.own) == 0 {
		return nil
	}
	return c.own[outfile.Resolve(path)]
}

// findRestart returns the last file of that name that the input has written, and its step. has tests such a step.
func (c *common) findRestart(path string, has func(outfile.Steps, int64) bool) (*ownRestarts, int64) {
	for k := range slices.Backward(c.restarts) {
		own := &c.restarts[k]
		if own.pattern == path {
			return own, own.Last / own.Every * own.Every
		}
		if step, fits := outfile.StepIn(own.pattern, path); fits && has(own.Steps, step) {
			return own, step
		}
	}
	return nil, 0
}

// latest fills in a * with the latest step that has a file.
func (c *common) latest(path string) string {
	if !strings.Contains(path, "*") {
		return path
	}
	return comm.Share(c.System().Readers, func() string { return fault.Must(outfile.Latest(path)) })
}

func (c *common) readRestart(path string) *restart.File {
	return comm.Share(c.System().Readers, func() *restart.File {
		return fault.Must(textfile.Parse(path, restart.Read))
	})
}

// exists asks one rank, so that all get the same answer.
func (c *common) exists(path string) bool {
	return comm.Share(c.System().Readers, func() bool {
		_, err := os.Stat(path)
		return err == nil
	})
}

func (c *common) readDump(path string, request dumpfile.Request) *dumpfile.Frame {
	return comm.Share(c.System().Readers, func() *dumpfile.Frame { return dumpfile.Load(path, request) })
}

// outline returns a data file of the system as it is now, with the number of its atoms but not the atoms.
func (c *common) outline(pairs datafile.Pairs) *datafile.Data {
	s := c.System()
	s.Complete()
	return &datafile.Data{
		Box: s.Grid.Box, Triclinic: s.Triclinic, Masses: slices.Clone(s.Masses), Labels: maps.Clone(s.Labels),
		Pairs: pairs, Atoms: &listing.Atoms{Count: s.Count, Highest: int32(min(s.Count, system.MaxID))},
	}
}

func only(step int64) outfile.Steps { return outfile.Steps{First: step, Last: step, Every: 1} }
