package lammps

import (
	"maps"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/restart"
	"github.com/mdsync/mdsync/internal/style/pair"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/internal/text/words"
)

func restartName(args *words.List) string {
	path := args.Word("a file")
	fault.Raise(config.CheckRestartName(path))
	return path
}

func (s *script) restart(args *words.List) {
	r := config.Restart{Every: args.Int("an interval", 0, config.MaxStep)}
	if r.Every > 0 {
		r.File = restartName(args)
		if args.More() {
			r.Other = restartName(args)
		} else if !strings.Contains(r.File, "*") {
			r.File += ".*"
		}
	}
	s.settings.Restart = r
}

// saved returns the script's part of a restart file.
func (s *script) saved() restart.Setup {
	return restart.Setup{Timestep: s.timestep(), Groups: maps.Clone(s.groups), Pair: s.pair.Commands()}
}

func (s *script) writeRestart(args *words.List) {
	path := restartName(args)
	args.End()
	s.machine.WriteRestart(path, s.saved())
}

func (s *script) readRestart(args *words.List) {
	path := textfile.Beside(s.name, restartName(args))
	_ = args.Take("remap") || args.Take("noremap") // atoms are always wrapped
	args.End()
	var header *restart.Header
	s.needs(func() { header = s.machine.ReadRestart(path, s.overridden().Processors, false) })
	s.step, s.groups, s.settings.Run.Timestep = header.Step, maps.Clone(header.Groups), new(header.Timestep)
	s.pair = pair.Setup{}
	for _, command := range header.Pair {
		fault.Within(path+": its pair commands", func() { s.pair.Execute(s.pairContext(), command...) })
	}
}
