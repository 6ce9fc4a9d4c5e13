package fix

import (
	"fmt"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/text/formula"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{Name: "halt", Arguments: "`tlimit` or `v_name`; `error`, `message`", Minimizes: true}.
	RegisterFix(func(d *style.Definition) style.Fix {
		f := &halt{every: every{d.Interval(), md.EndOfStep}, id: d.ID, severity: "soft", announces: true}
		f.watched = d.Name("tlimit or a variable")
		if f.watched == "tlimit" {
			f.watched = "cpu"
		} else if !strings.HasPrefix(f.watched, "v_") {
			fault.Raisef("%.40q is not supported (only tlimit, v_name)", f.watched)
		}
		f.holds, f.bound = formula.Comparison(d.OneOf("<", "<=", ">", ">=", "==", "!=", "|^")), d.Float("a number")
		d.Options(map[string]func(){
			"error":   func() { f.severity = d.OneOf("hard", "soft", "continue") },
			"message": func() { f.announces = d.Yes() },
		})
		d.Halts()
		return f
	})

// halt ends a run once a condition holds. Each test waits for its value.
type halt struct {
	every
	id, watched, severity string
	holds                 func(value, bound float64) bool
	bound                 float64
	announces             bool
	value                 style.Value
}

func (f *halt) Start(s *style.Resolver) {
	s.Need(s.Late)
	f.value = s.Value(f.watched)
}

func (f *halt) Apply(_ md.Hook, s *style.Step) {
	value := []float64{s.Now(f.value)}
	s.Reduce(comm.Max, value) // the ranks' clocks differ
	if !f.holds(value[0], f.bound) {
		return
	}
	if f.severity == "hard" {
		s.FlushOutput()
		s.Failf("its condition is met, with the value %v", value[0])
	}
	s.Halt(map[string]style.Halt{"soft": style.HaltEveryRun, "continue": style.HaltRun}[f.severity])
	message := fmt.Sprintf("Fix halt condition for fix-id %s met on step %d with value %v", f.id, s.Number, value[0])
	if f.announces {
		s.Defer(func() func() { return func() { s.Print(message) } })
	}
}
