package sim

import (
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/input/system"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/style/algebra"
	_ "github.com/mdsync/mdsync/internal/style/compute" // each file registers a style
	_ "github.com/mdsync/mdsync/internal/style/fix"
	"github.com/mdsync/mdsync/md"
)

// owner is the machine, as its styles see it.
type owner struct {
	*machine
	*system.System
}

func (o owner) Box() md.Box        { return o.Grid.Box }
func (o owner) Space() *atom.Space { return &o.System.Space }
func (o owner) Types() int         { return len(o.Masses) - 1 }

func (m *machine) Styles() *style.Set { return m.styles }

// Between measures on the device while the atoms are there.
func (m *machine) Between(names style.Names) *style.Step {
	s := &m.system
	m.readsResults = m.readsResults || s.CountOnly && m.ended.step != nil // it may measure the forces
	if s.OnDevice() && !s.CountOnly && m.ended.edits == s.Edits && !m.styles.Changed() {
		m.ended.step.Names = names
		return m.ended.step
	}
	model := &device.Model{Box: s.Grid.Box, Space: s.Space, Masses: s.Masses, Units: s.Units}
	return m.styles.Between(style.Run{
		Scene: m.scene(), Model: model, Names: names, Algebra: algebra.Formulas{}, Members: s.Census().Groups,
		World: m.world,
	}, s.WithForces())
}

func (m *machine) PairFunctions() []md.PairFunction { return m.options.PairFunctions }
