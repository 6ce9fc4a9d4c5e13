package lammps

import (
	"strings"
	"time"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/internal/text/words"
)

// timer takes a limit on the wall-clock time. Its other words only choose LAMMPS's own timing breakdown.
func (s *script) timer(args *words.List) {
	options := map[string]func(){
		"every":   func() { s.timerEvery = args.Int("an interval", 1, config.MaxStep) },
		"timeout": func() { s.machine.SetDeadline(readDeadline(args)) },
	}
	for _, word := range []string{"off", "loop", "normal", "full", "sync", "nosync"} {
		options[word] = args.Skip(0)
	}
	args.Options(options)
}

// readDeadline reads seconds, minutes:seconds or hours:minutes:seconds from now. It returns the zero time for none.
func readDeadline(args *words.List) time.Time {
	const year = 365 * 24 * 3600
	if args.Take("off") || args.Take("unlimited") {
		return time.Time{}
	}
	seconds := 0.0
	for _, part := range strings.SplitN(args.Word("a time"), ":", 3) {
		seconds = 60*seconds + fault.Must(textfile.Float(part))
	}
	if seconds < 0 {
		return time.Time{}
	}
	return time.Now().Add(time.Duration(min(seconds, 100*year) * float64(time.Second)))
}
