package advise

import (
	"context"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/lammps"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/internal/tools/ticket"
)

// The names that pasted texts go by.
const pastedScript, pastedLog = "in.lmp", "log.lammps"

// Pasted advises on the texts of a script and a log, of which one may be empty. It opens no file that they name.
func Pasted(ctx context.Context, script, log string, options Options) (advice *Advice, err error) {
	defer fault.Catch(&err)
	plain := func(text string) string { return textfile.WithLF(strings.TrimPrefix(text, "\ufeff")) }
	var t ticket.Ticket
	if strings.TrimSpace(script) != "" {
		t.Input, t.Text = pastedScript, new(strings.TrimSuffix(plain(script), "\n")+"\n")
	}
	s := readSource(t, options)
	if strings.TrimSpace(log) != "" {
		s.ticket.Log, s.log = pastedLog, fault.Must(lammps.ReadLog(strings.NewReader(plain(log)), pastedLog))
		s.chooseRelease()
	}
	s.ctx, s.noFiles = ctx, true
	s.setting.Locate = func(name string) string {
		fault.Raisef("pasted text opens no file: paste the lines of %.80s in place of this one", name)
		return ""
	}
	advice = s.advise()
	advice.pasted = true
	return advice, context.Cause(ctx)
}
