package check

import (
	"encoding/xml"
	"io"
	"strings"
)

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitOutcome `xml:"failure"`
	Skipped *junitOutcome `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit writes a test case for each check. One that cannot tell is skipped.
func (r *Report) JUnit(out io.Writer) error {
	suite := junitSuite{Name: "mdsync check " + r.Ref + " " + r.New, Tests: len(r.Findings)}
	for _, finding := range r.Findings {
		test := junitCase{Class: r.Ref, Name: finding.said(finding.Name)}
		firstLine, _, _ := strings.Cut(finding.Message, "\n")
		switch finding.Status {
		case Failed:
			test.Failure = &junitOutcome{firstLine, r.inputsText() + finding.Message}
			suite.Failures++
		case Undecided:
			test.Skipped = &junitOutcome{Message: firstLine}
			suite.Skipped++
		default:
			test.Output = finding.Message
		}
		suite.Cases = append(suite.Cases, test)
	}
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   junitSuite
	}{Suite: suite}, "", "  ")
	if err == nil {
		_, err = io.WriteString(out, xml.Header+string(text)+"\n")
	}
	return err
}
