package sim

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/datafile"
	"github.com/mdsync/mdsync/internal/input/listing"
	"github.com/mdsync/mdsync/internal/input/system"
	"github.com/mdsync/mdsync/internal/text/outfile"
	"github.com/mdsync/mdsync/internal/text/textfile"
)

// ownFile is a text or data file that the input has written, and so may read.
// A dry play writes nothing, so it keeps what it would have written.
type ownFile struct {
	path     string
	appended bool // to what the file held before the play
	text     strings.Builder
	guessed  bool           // some of the text is a result that a dry play cannot know
	data     *datafile.Data // in place of a text, and without the atoms themselves
}

// startOwn notes that the input writes a file.
func (m *machine) startOwn(path string, keepContents bool) *ownFile {
	name := outfile.Resolve(path)
	if m.own[name] == nil || !keepContents {
		m.own[name] = &ownFile{path: path, appended: keepContents}
	}
	return m.own[name]
}

// readOwn returns nil unless the input has written the file.
func (m *machine) readOwn(path string) *ownFile {
	if len(m.own) == 0 {
		return nil
	}
	own := m.own[outfile.Resolve(path)]
	if own != nil && m.system.CountOnly {
		m.rereads = true
		if own.guessed {
			m.mayReadAnything()
		}
	}
	return own
}

func (m *machine) OwnText(path string) (*config.OwnText, error) {
	own := m.readOwn(path)
	if own == nil {
		return nil, nil
	}
	text, err := m.textOf(own)
	return &config.OwnText{Text: text, Guessed: own.guessed}, err
}

func (m *machine) textOf(own *ownFile) (string, error) {
	if m.system.CountOnly && !own.appended {
		return own.text.String(), nil
	}
	text, err := comm.Share(m.world, func() (string, error) {
		text, err := textfile.ReadAll(m.placed(own.path), config.MaxBytes)
		if m.system.CountOnly && errors.Is(err, fs.ErrNotExist) {
			return "", nil
		}
		return text, err
	})
	return text + own.text.String(), err
}

func (m *machine) OwnData(path string) (data *datafile.Data, guessed bool, err error) {
	own, space := m.readOwn(path), m.system.Space
	switch {
	case own == nil:
		return nil, false, nil
	case !m.system.CountOnly:
		data, err = new(datafile.Cache).Load(m.world, m.placed(own.path), space)
		return data, false, err
	case own.data != nil:
		m.unforeseen, m.system.Estimated = true, true
		return own.data, false, nil
	}
	text, err := m.textOf(own)
	if err != nil {
		return nil, false, err
	}
	data, err = comm.Share(m.world, func() (*datafile.Data, error) {
		return datafile.Read(strings.NewReader(text), path, space)
	})
	return data, own.guessed, err
}

// outline returns a data file of the system as it is now, with the number of its atoms but not the atoms.
func (m *machine) outline(pairs datafile.Pairs) *datafile.Data {
	s := &m.system
	return &datafile.Data{
		Box: s.Grid.Box, Masses: slices.Clone(s.Masses), Labels: maps.Clone(s.Labels), Pairs: pairs,
		Atoms: &listing.Atoms{Count: s.Count, Highest: int32(min(s.Count, system.MaxID))},
	}
}
