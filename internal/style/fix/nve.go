package fix

import (
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{Name: "nve"}.RegisterFix(func(d *style.Definition) style.Fix {
	d.Integrates()
	return nve{}
})

// nve is velocity Verlet at constant energy. The loop's own kicks and drift are all of it.
type nve struct{}

func (nve) Hooks(int64) md.Hook        { return 0 }
func (nve) Apply(md.Hook, *style.Step) {}
