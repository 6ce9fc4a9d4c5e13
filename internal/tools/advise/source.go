package advise

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mdsync/mdsync/internal/engine/hardware"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/datafile"
	"github.com/mdsync/mdsync/internal/input/lammps"
	"github.com/mdsync/mdsync/internal/style/kokkos"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/internal/tools/recording"
	"github.com/mdsync/mdsync/internal/tools/ticket"
)

// source is all that is read once, however often the script is surveyed.
type source struct {
	ctx        context.Context // for a caller with a time limit
	noFiles    bool            // that the script names are opened
	ticket     ticket.Ticket
	options    Options
	path, text string // the script's
	setting    lammps.Setting
	// commandLine is where setting.CommandLine stands, if the job has one.
	commandLine *Place

	build         build
	log           lammps.Log
	machine       *hardware.Machine
	headers       map[string]datafile.Header // by the script's names for the files
	moleculeSizes map[string]int64           // by path
	snapFactors   map[string]float64         // by path
	// asked is the release that the job has, and release the nearest that was measured.
	asked   time.Time
	release *kokkos.Release
	quirks  kokkos.Quirks
}

func readSource(t ticket.Ticket, options Options) *source {
	s := &source{
		ctx: context.Background(), ticket: t, options: options, path: t.Input,
		setting: lammps.Setting{Assignments: options.Variables},
		machine: config.LoadMachine(cmp.Or(options.Machine, config.DefaultMachine)),
		headers: map[string]datafile.Header{}, moleculeSizes: map[string]int64{}, snapFactors: map[string]float64{},
	}
	switch {
	case t.Text != nil:
		s.text = *t.Text
	case t.Input != "":
		s.text = fault.Must(textfile.ReadAll(t.Input, config.MaxBytes))
	}
	if options.Styles != "" {
		s.build = fault.Must(textfile.Parse(options.Styles, readBuild))
	}
	if t.Log != "" {
		s.log = fault.Must(recording.ReadLog(t.Log))
	}
	if job := options.Job; job != nil {
		s.path, s.setting.CommandLine, s.setting.Locate = job.Name, job.CommandLine, job.Locate
		s.commandLine = &Place{File: "the command line"}
	} else if launch := t.Launch; launch != nil {
		s.setting.CommandLine, s.commandLine = launch.CommandLine, &Place{launch.File, launch.Line}
		s.setting.CommandLine.Suffix = launch.Suffix || s.startsWithoutGPU() // so as to show what a GPU would copy
	}
	s.chooseRelease()
	return s
}

func (s *source) startsWithoutGPU() bool {
	launch := s.ticket.Launch
	return launch != nil && (!launch.Kokkos || launch.GPUs == 0)
}

func (s *source) chooseRelease() {
	s.asked = kokkos.Newest().Date
	if s.options.Release != "" {
		fault.Within("--lammps", func() { s.asked = fault.Must(kokkos.ParseDate(s.options.Release)) })
	} else if logged, err := kokkos.ParseDate(s.log.Release); err == nil {
		s.asked = logged
	}
	s.release = kokkos.Nearest(s.asked)
	s.quirks = s.release.Quirks()
}

// follow surveys the script. The log's echo of it serves where there is none, or where only the echo is whole.
func (s *source) follow() *survey {
	var script *survey
	if s.ticket.Input != "" {
		script = s.survey(nil)
		script.checkLog()
	}
	echoesRun := slices.ContainsFunc(s.log.Echo, func(e lammps.Echoed) bool { return isRun(strings.Fields(e.Text)[0]) })
	if script != nil && (len(script.Gaps) == 0 || !echoesRun) {
		return script
	}
	echo := *s
	echo.path, echo.text, echo.setting.Echo = s.ticket.Log, "", s.log.Echo
	echoed := echo.survey(nil)
	if script != nil && len(echoed.Gaps) > 0 {
		return script
	}
	if script != nil {
		echoed.otherFiles = append(echoed.otherFiles, script.Inputs()...)
		echoed.Assume(fmt.Sprintf("the commands in %s stand for the script, since %s", s.ticket.Log, script.Gaps[0]))
	}
	echoed.scripts[0].Text = echoText(s.log.Echo)
	return echoed
}

// echoText puts each echoed command on its line of the log.
func echoText(echo []lammps.Echoed) string {
	var text strings.Builder
	for k, command := range echo {
		before := 1
		if k > 0 {
			before = echo[k-1].Line
		}
		text.WriteString(strings.Repeat("\n", command.Line-before) + command.Text)
	}
	return text.String()
}

// survey follows the script, with some files' texts replaced.
func (s *source) survey(edited map[string]string) *survey {
	s.stopIfTold()
	v := newSurvey(s)
	setting := s.setting
	setting.Edited = edited
	fault.Raise(lammps.Survey(cmp.Or(edited[s.path], s.text), s.path, setting, func() lammps.Reader {
		v.passes = append(v.passes, newOutline(v))
		return v.passes[len(v.passes)-1]
	}))
	v.finish()
	return v
}

func (s *source) stopIfTold() { fault.Raise(context.Cause(s.ctx)) }
