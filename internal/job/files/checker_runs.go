package files

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/dump"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/dumpfile"
	"github.com/mdsync/mdsync/internal/input/listing"
	"github.com/mdsync/mdsync/internal/input/restart"
	"github.com/mdsync/mdsync/internal/input/system"
	"github.com/mdsync/mdsync/internal/job/plan"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/text/formula"
	"github.com/mdsync/mdsync/internal/text/outfile"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/md"
)

// This file has the Checker's side of dumps and restart files.

// ClaimDump claims the files that a dump writes in one run.
func (c *Checker) ClaimDump(d *plan.Dump, use string) {
	ranks := 1
	c.dumped = dumpfile.Frame{Box: c.System().Grid.Box, Atoms: &listing.Atoms{Count: c.System().Count}}
	if d.PerRank() {
		ranks = c.world.Size()
	}
	if !d.IsSeries() {
		// Rank 0 looks at every rank's file. If all did, the file system would be asked ranks² times.
		if c.world.Rank() != 0 {
			ranks = 1
		}
		for k := len(d.OnClose); k < ranks; k++ {
			path := outfile.Name(d.File, 0, c.world.Rank()+k)
			c.claim(path, use)
			d.OnClose = append(d.OnClose, func() { c.claims.Close(path) })
		}
		return
	}
	isNew := d.Series == nil || d.Series.Digits != d.Pad
	if isNew {
		if d.Series != nil {
			d.Series.End()
		}
		d.Series = c.claims.OpenSeries(d.File, use, d.Pad, ranks)
		c.series = append(c.series, d.Series)
		d.OnClose = append(d.OnClose, d.Series.End)
	}
	if d.Extra != nil {
		fault.Raise(c.claims.Extend(d.Series, only(*d.Extra)))
	}
	fault.Raise(c.claims.Extend(d.Series, d.Steps))
	if isNew {
		c.probe(d.File, use, false)
	}
}

func (c *Checker) WriteDump(settings dump.Settings, names style.Names, scope formula.Scope) {
	d := c.OneFrame(settings)
	defer func() { _ = d.Close() }() // it has opened no file
	needs, columns := c.Computed(d, names, scope)
	c.LateNeeds = c.LateNeeds.With(needs)
	c.ReadsResults = c.ReadsResults || d.Needs(0).Fields&md.F != 0 || len(columns) > 0
	c.ClaimDump(d, "write_dump")
}

// writes reports whether the input may have written a file by now.
func (c *Checker) writes(path string) bool {
	own, _ := c.findRestart(path, func(outfile.Steps, int64) bool { return true })
	return own != nil || c.claims.Written(path) ||
		slices.ContainsFunc(c.series, func(s *outfile.Series) bool { return s.Writes(path) })
}

func (c *Checker) Exists(path string) (exists, guessed bool) {
	guessed = c.writes(path)
	c.Rereads, c.RereadsDumps = c.Rereads || guessed, c.RereadsDumps || guessed
	return guessed || c.exists(path), guessed
}

func (c *Checker) ReadDump(path string, request dumpfile.Request) *dumpfile.Frame {
	if c.writes(path) {
		c.Rereads, c.RereadsDumps, c.Guessing = true, true, true
		return new(c.dumped)
	}
	path = textfile.Beside(request.Script, path)
	c.Reads(config.Source{Path: path, Kind: config.DumpFile})
	return c.readDump(path, request)
}

func (c *Checker) WriteRestart(pattern string, setup restart.Setup) {
	c.Styles().SetReferenceBox(c.System().Grid.Box)
	c.restarts = append(c.restarts, ownRestarts{pattern, only(c.Step), c.RestartHeader(setup)})
	c.claimRestart(outfile.Name(pattern, c.Step, 0))
}

func (c *Checker) claimRestart(path string) {
	if c.options.Wrong != "" && !c.options.Discard { // a later run would start from the wrong state, with no mark
		fault.Raisef("--forget makes the run wrong, so it may not write a restart file")
	}
	c.replace(path, "restart", config.RestartFile)
}

// ClaimRestarts checks those of the next run. A signal may ask for one at any step.
func (c *Checker) ClaimRestarts(stage *config.Stage) (err error) {
	steps := outfile.Steps{
		First: c.Step + 1, Last: c.Step + stage.Run.Steps, Every: cmp.Or(stage.Restart.Every, math.MaxInt64/2),
	}
	for _, pattern := range []string{stage.Restart.File, stage.Restart.Other} {
		if pattern == "" {
			continue
		}
		if _, writes := steps.Start(); writes {
			c.restarts = append(c.restarts, ownRestarts{pattern, steps, c.RestartHeader(stage.Setup)})
		}
		err = cmp.Or(err, fault.Try(func() { c.claimRestart(outfile.Name(pattern, steps.Last, 0)) }))
		if strings.Contains(pattern, "*") {
			series := c.claims.OpenSeries(pattern, "restart", 0, 1)
			err = cmp.Or(err, c.claims.Extend(series, steps))
			series.End()
		}
	}
	return err
}

func (c *Checker) ReadRestart(path string, on config.Processors, appending bool) *restart.Header {
	var file *restart.File
	// Validation may have lost count of the steps, so any will do.
	if own, step := c.findRestart(path, func(outfile.Steps, int64) bool { return true }); own != nil {
		file = &restart.File{Header: own.header, Listed: own.header.Listing()}
		file.Step, file.Listed.Count, file.Listed.Highest = step, file.Atoms, int32(min(file.Atoms, system.MaxID))
		c.Rereads, c.Guessing, c.System().Estimated = true, true, true
	} else {
		latest := c.latest(path)
		c.Reads(config.Source{Path: latest, Kind: config.RestartFile})
		file = c.readRestart(latest)
	}
	c.Restore(path, file, on, appending)
	return &file.Header
}
