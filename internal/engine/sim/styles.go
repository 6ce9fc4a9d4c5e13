package sim

import (
	"errors"
	"io"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/system"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/style/algebra"
	_ "github.com/mdsync/mdsync/internal/style/compute" // each file registers a style
	_ "github.com/mdsync/mdsync/internal/style/fix"
	"github.com/mdsync/mdsync/internal/text/outfile"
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

// Create starts a fix's file, whose lines only a run can give.
func (m *machine) Create(path, use string, keepContents bool) (style.File, error) {
	return m.create(path, use, keepContents, true)
}

func (m *machine) PrintTo(path string, keepContents bool, text config.OwnText) error {
	file, err := m.create(path, "print", keepContents, text.Guessed)
	if err != nil {
		return err
	}
	return errors.Join(file.Append(text.Text), file.Close())
}

func (m *machine) create(path, use string, keepContents, guessed bool) (*styleFile, error) {
	if err := m.claim(path, use); err != nil {
		return nil, err
	}
	file := &styleFile{machine: m, path: path, own: m.startOwn(path, keepContents)}
	file.own.guessed = m.system.Dry && (file.own.guessed || guessed)
	if !m.writesRereadable() {
		return file, nil
	}
	if err := file.frames.Open(m.placed(path), keepContents || m.appending); err != nil || m.options.Forget == 0 {
		return file, err
	}
	return file, file.Append(m.options.wrongLine())
}

// styleFile is a file that grows by whole lines.
type styleFile struct {
	machine *machine
	path    string
	own     *ownFile
	frames  outfile.Frames
}

func writing(text string) func(io.Writer) error {
	return func(out io.Writer) error {
		_, err := io.WriteString(out, text)
		return err
	}
}

func (f *styleFile) Append(text string) error {
	if f.machine.system.Dry && f.own.text.Len() <= config.MaxBytes {
		f.own.text.WriteString(text)
	}
	if !f.machine.writesRereadable() {
		return nil
	}
	return f.frames.Write(f.machine.placed(f.path), true, writing(text))
}

func (f *styleFile) Replace(text string) error {
	if !f.machine.writesRereadable() {
		return nil
	}
	return outfile.Replace(f.machine.placed(f.path), writing(f.machine.options.wrongLine()+text))
}

func (f *styleFile) Close() error {
	f.machine.claims.Close(f.path)
	return f.frames.Close()
}

func (m *machine) Styles() *style.Set { return m.styles }

// Between measures on the device while the atoms are there.
func (m *machine) Between(names style.Names) *style.Step {
	s := &m.system
	m.readsResults = m.readsResults || s.Dry && m.ended.step != nil // it may measure the forces
	if s.OnDevice() && !s.Dry && m.ended.edits == s.Edits && !m.styles.Changed() {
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
