package files

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/dump"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/restart"
	"github.com/mdsync/mdsync/internal/job/plan"
	"github.com/mdsync/mdsync/internal/text/outfile"
	"github.com/mdsync/mdsync/internal/text/words"
)

// resumption is what a job that starts from an earlier job's restart knows of that job's files.
// They may go on past the restart, and end in half a frame.
type resumption struct {
	step       int64
	marks      map[string]*outfile.Mark
	appending  bool            // every output goes on in its file, whatever the input says
	renumbered bool            // the steps are no longer the earlier job's
	taken      map[string]bool // the files that have been seen to; nil unless the job is such a one
}

func newResumption(h *restart.Header, appending bool) resumption {
	r := resumption{step: h.Step, appending: appending, marks: map[string]*outfile.Mark{}, taken: map[string]bool{}}
	for _, mark := range h.Outputs {
		r.marks[mark.File] = &mark
	}
	return r
}

// markOutputs gives rank 0 the marks of all ranks' open files.
func (w *Writer) markOutputs() (marks []outfile.Mark) {
	for _, file := range w.files {
		if mark := fault.Must(file.frames.Mark()); mark != nil {
			mark.File, mark.Step = file.path, file.last
			marks = append(marks, *mark)
		}
	}
	gathered := false
	for _, serial := range slices.Sorted(maps.Keys(w.Dumps)) {
		d := w.Dumps[serial]
		gathered = gathered || d.PerRank()
		if mark := fault.Must(d.Mark()); mark != nil {
			mark.File = ofRank(d.File, w.world.Rank())
			marks = append(marks, *mark)
		}
	}
	if gathered {
		return slices.Concat(comm.Gather(w.world, marks)...)
	}
	return marks
}

// ofRank fills in a dump's %, and leaves its *.
func ofRank(pattern string, rank int) string {
	return strings.Replace(pattern, "%", fmt.Sprint(rank), 1)
}

// isLeftover reports, once for each file, whether an earlier job may have written it.
func (w *Writer) isLeftover(path string) bool {
	taken := w.resumed.taken
	if taken == nil || taken[path] || w.options.Discard {
		return false
	}
	taken[path] = true
	return true
}

// resumeFile takes a file back to the restart, before this job first opens it.
// It returns the last step that the file then has, or NoStep.
func (w *Writer) resumeFile(path string, keepContents bool, layout outfile.Layout) int64 {
	if !w.isLeftover(path) {
		return outfile.NoStep
	}
	r, placed, cut := &w.resumed, w.placed(path), outfile.Cut{Last: outfile.NoStep}
	mark := r.marks[path]
	switch fits := mark.Fits(placed); {
	case !keepContents && fits && mark.Bytes > 0:
		w.Note(fmt.Sprintf("%s is started anew, since the script does not append to it. "+
			"What the job before the restart wrote there is now in %s", path, fault.Must(outfile.MoveAside(placed))))
	case !keepContents:
	case fits && !r.renumbered:
		cut = fault.Must(outfile.CutAt(placed, mark))
	case r.renumbered: // no frame is then a repeat of one to come
		cut.Aside = fault.Must(outfile.CutAfter(placed, math.MaxInt64, layout)).Aside
	default:
		cut = fault.Must(outfile.CutAfter(placed, r.step, layout))
	}
	if cut.Aside != "" {
		w.Note(fmt.Sprintf("%s went on past the restart's step %d, or ended in an unfinished frame. "+
			"That part is now in %s", path, r.step, cut.Aside))
	}
	return cut.Last
}

// resumeSeries is resumeFile for a dump with a file for each step.
func (w *Writer) resumeSeries(pattern string, digits int, keepContents bool) int64 {
	r := &w.resumed
	mark := r.marks[pattern]
	if !w.isLeftover(pattern) || r.renumbered || mark == nil && !r.appending {
		return outfile.NoStep
	}
	later := outfile.Later(w.placed(pattern), digits, r.step)
	for _, path := range later {
		fault.Must(outfile.MoveAside(path))
	}
	if later != nil {
		w.Note(fmt.Sprintf("%s had %s past the restart's step %d. Each such name now ends in .cut- and a number",
			pattern, words.Count(len(later), "file"), r.step))
	}
	if mark == nil || !keepContents {
		return outfile.NoStep
	}
	return mark.Step
}

// resumeDump comes before a dump is opened, on each rank that writes it.
// Rank 0 also sees to the files of the ranks that only the earlier job had.
func (w *Writer) resumeDump(d *plan.Dump, keepContents bool) {
	resume := func(rank int) int64 {
		if d.IsSeries() {
			return w.resumeSeries(ofRank(d.File, rank), d.Pad, keepContents)
		}
		return w.resumeFile(ofRank(d.File, rank), keepContents, dump.Layout)
	}
	last := resume(w.world.Rank())
	// A new file leaves the restart's own step to the earlier job's, so that the two can be joined.
	if last == outfile.NoStep && w.resumed.appending && !d.IsSeries() {
		last = w.resumed.step
	}
	// So does a rank that the earlier job did not have.
	if first := w.resumed.marks[ofRank(d.File, 0)]; first != nil && keepContents &&
		w.resumed.marks[ofRank(d.File, w.world.Rank())] == nil {
		last = first.Step
	}
	if last == w.Step {
		d.Skip(last)
	}
	if w.world.Rank() != 0 || !d.PerRank() || !keepContents {
		return
	}
	for rank := w.world.Size(); w.resumed.marks[ofRank(d.File, rank)] != nil; rank++ {
		resume(rank)
	}
}
