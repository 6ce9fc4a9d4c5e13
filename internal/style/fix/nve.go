package fix

import (
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

func init() {
	about := style.About{Name: "nve"}
	style.RegisterFix(about, func(*style.Definition) style.Fix { return nve{} })
}

// nve is velocity Verlet at constant energy.
type nve struct{}

func (nve) OnlyLeaps() bool { return true }

func (nve) Hooks(int64) md.Hook { return style.Open | style.Close }

func (nve) Apply(hook md.Hook, s *style.Step) { s.KickDrift(hook == style.Open) }
