// Package advise says why a LAMMPS-Kokkos job is slow, which lines of its script copy between host and GPU, and which
// edits are safe. It runs nothing: it reads each run's shape, and passes LAMMPS's own dirty bits through it.
package advise

import (
	"errors"
	"fmt"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/tools/recording"
	"github.com/mdsync/mdsync/internal/tools/ticket"
	"github.com/mdsync/mdsync/internal/tools/triage"
)

// Advice is what --json writes. docs/advise.md describes each key.
type Advice struct {
	Schema   int              `json:"schema"`
	LAMMPS   string           `json:"lammps"`
	Source   string           `json:"source"`
	Verdict  triage.Verdict   `json:"verdict"`
	Findings []triage.Finding `json:"findings"`
	Runs     []Run            `json:"runs"`
	Refused  []Refusal        `json:"refused"`
	// Gaps says what could not be followed, and may copy any amount.
	Gaps []string `json:"gaps"`
	// PortedLater lists styles that a release newer than any that was measured may have on the GPU.
	PortedLater []string `json:"ported_later,omitempty"`
	Assumed     []string `json:"assumed"`

	name       string
	scripts    []Text
	otherFiles []string // that were read
	patch      []Edit
	patchGain  string // in a sentence or two
	pasted     bool
}

// Text is a script, or a file that it includes.
type Text struct{ Path, Text string }

// Place is a line of a script.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprint(p.File, ":", p.Line)
}

// Run is one run or minimize command, as often as it is executed.
type Run struct {
	Place
	Steps  int64   `json:"steps"`
	Bytes  Traffic `json:"bytes_per_slot_step"`
	Causes []Cause `json:"causes"`
	Time   *Time   `json:"time,omitempty"`

	weight float64 // its steps, or a guess at them
}

// Traffic is in bytes a slot and step.
type Traffic struct {
	Down float64 `json:"down"`
	Up   float64 `json:"up"`
}

func (t Traffic) Both() float64 { return t.Down + t.Up }

// Cause is a line that makes arrays cross.
type Cause struct {
	Place
	Style string  `json:"style"`
	Bytes float64 `json:"bytes_per_slot_step"`
	// Alone is what taking out just this line saves. It is less than Bytes where another line hides it.
	Alone   float64 `json:"saved_alone"`
	Why     string  `json:"why"`
	Instead string  `json:"instead"`
	// Rewrite has the new text of each of Edits, which belong together.
	Rewrite      string  `json:"rewrite,omitempty"`
	RewriteSaves float64 `json:"rewrite_saves,omitempty"`
	Effect       Effect  `json:"effect,omitempty"`
	Edits        []Edit  `json:"edits,omitempty"`

	needsOthers bool // the rewrite saves only beside the patch's other edits
}

// Refusal is a line at which LAMMPS-Kokkos stops.
type Refusal struct {
	Place
	Why string `json:"why"`
}

// Options is what a script does not say.
type Options struct {
	Variables []string
	Ranks     int
	Atoms     int64
	GPUAware  string // on, off, or else as the log and the machine say
	Styles    string // a file with the output of lmp -h
	Log       string
	Machine   string
	Release   string         // of LAMMPS, in place of the log's
	Job       *recording.Job // for a script that was recorded
}

// Script reads a script, and the files that options name.
func Script(path string, options Options) (*Advice, error) {
	return Ticket(ticket.Ticket{Input: path, Log: options.Log}, options)
}

// Ticket advises on whatever parts of a job there are.
func Ticket(t ticket.Ticket, options Options) (advice *Advice, err error) {
	defer fault.Catch(&err)
	return readSource(t, options).advise(), nil
}

func (s *source) advise() *Advice {
	followed := s.follow()
	followed.explain()
	followed.offerRewrites()
	followed.judge()
	return followed.Advice
}

// Inputs lists the files that were read, so that no output replaces one.
func (a *Advice) Inputs() (paths []string) {
	for _, s := range a.scripts {
		paths = append(paths, s.Path)
	}
	return append(paths, a.otherFiles...)
}

// Over returns an error for each line that Kokkos refuses, each gap, and each run that copies more than a limit.
func (a *Advice) Over(limit float64) error {
	var over []error
	for _, refusal := range a.Refused {
		over = append(over, fmt.Errorf("%v: %s", refusal.Place, refusal.Why))
	}
	for _, gap := range a.Gaps {
		over = append(over, errors.New("mdsync cannot tell how much is copied: "+gap))
	}
	for _, group := range a.grouped() {
		if run := group.Run; run.Bytes.Both() > limit && group.weight > 0 {
			over = append(over, fmt.Errorf("%v: this run copies %.4g bytes a slot and step, over the limit of %g",
				run.Place, run.Bytes.Both(), limit))
		}
	}
	return fault.List(over)
}
