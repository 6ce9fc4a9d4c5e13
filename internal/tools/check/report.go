package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/words"
)

// Report is all that a comparison found. docs/ci.md describes each key.
type Report struct {
	Schema   int       `json:"schema"`
	Ref      string    `json:"ref"`
	New      string    `json:"new"`
	Passed   bool      `json:"passed"`
	Inputs   []string  `json:"input_differences"`
	Findings []Finding `json:"checks"`

	hasInputs bool // the first two summaries that differ have been looked at
}

// Finding is the outcome of one check.
type Finding struct {
	Run     string `json:"run,omitempty"` // in a list
	Name    string `json:"name"`
	Status  Status `json:"status"`
	Message string `json:"message"`

	compared string // what a failed check of values looked at
}

// Status says how a check ended. Only Failed fails the comparison.
type Status string

const (
	Passed    Status = "passed"
	Failed    Status = "failed"
	Undecided Status = "cannot tell"
)

func passed(name, format string, args ...any) Finding {
	return Finding{Name: name, Status: Passed, Message: fmt.Sprintf(format, args...)}
}

func failed(name, format string, args ...any) Finding {
	return Finding{Name: name, Status: Failed, Message: fmt.Sprintf(format, args...)}
}

func undecided(name, format string, args ...any) Finding {
	return Finding{Name: name, Status: Undecided, Message: name + ": cannot tell: " + fmt.Sprintf(format, args...)}
}

func anyFailed(findings []Finding) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Status == Failed })
}

// said puts the run's name, if it has one, before each line of some text.
func (f Finding) said(text string) (said string) {
	for line := range strings.Lines(text) {
		if f.Run != "" {
			said += f.Run + ": "
		}
		said += line
	}
	return words.Printable(said)
}

func newReport(reference, candidate string) *Report {
	return &Report{Schema: 1, Ref: reference, New: candidate, Inputs: []string{}}
}

func (r *Report) add(findings ...Finding) { r.Findings = append(r.Findings, findings...) }

func (r *Report) conclude() { r.Passed = !anyFailed(r.Findings) }

// inputsText comes before any failure, since a changed input is the likeliest cause.
func (r *Report) inputsText() string {
	switch {
	case !r.hasInputs:
		return ""
	case len(r.Inputs) == 0:
		return "The recorded inputs are the same. The files that they read are not recorded.\n"
	}
	return "The recorded inputs differ (- REF, + NEW):\n  " + strings.Join(r.Inputs, "\n  ") + "\n"
}

// String returns all but the failures.
func (r *Report) String() string {
	var text strings.Builder
	text.WriteString(r.inputsText())
	for _, finding := range r.Findings {
		if finding.Status == Failed {
			text.WriteString(finding.said(finding.compared))
		} else {
			text.WriteString(finding.said(finding.Message + "\n"))
		}
	}
	return text.String()
}

// Err returns the failures.
func (r *Report) Err() error {
	var failures []error
	for _, finding := range r.Findings {
		if finding.Status == Failed {
			failures = append(failures, errors.New(finding.said(finding.Message)))
		}
	}
	return fault.List(failures)
}
