// Package restart reads and writes mdsync's own restart files:
//
//	the line "mdsync restart 1"
//	a line of JSON, the Header, and then its CRC-32
//	a row for each atom, and then their CRC-32
//
// A row is an atom.Record and the atom's values in the columns. All that is not text is little-endian.
package restart

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"slices"

	"github.com/mdsync/mdsync/internal/input/system"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/style/pair"
	"github.com/mdsync/mdsync/internal/text/outfile"
	"github.com/mdsync/mdsync/md"
)

// Version is the format's. Every earlier one stays readable.
const Version = 1

const magic = "mdsync restart "

// Header is all that a file holds but the atoms.
type Header struct {
	Units     string    `json:"units"`
	Dimension int       `json:"dimension"`
	Boundary  [3]string `json:"boundary"`
	Triclinic bool      `json:"triclinic,omitempty"`
	// Each box is its lower and its upper corner. Least is the one that the faces began from.
	Box    [2]md.Vec      `json:"box"`
	Least  [2]md.Vec      `json:"least_box"`
	Step   int64          `json:"step"`
	Time   float64        `json:"time"`
	Masses []float64      `json:"masses"` // by type, from 1
	Labels map[string]int `json:"labels"`
	// RunTime, if set, is the time without the minimizations since the last run.
	RunTime *float64 `json:"run_time,omitempty"`
	Setup
	Fixes []style.State `json:"fixes"`
	// Outputs are the dumps and the fixes' files that were open.
	Outputs []outfile.Mark `json:"outputs,omitempty"`
	Columns []Column       `json:"columns"`
	Atoms   int64          `json:"atoms"`
}

// Setup is the part that the input holds.
type Setup struct {
	Timestep float64           `json:"timestep"`
	Groups   map[string]uint32 `json:"groups"` // each one's bit in the atoms' masks
	// Pair has the words of the commands that set up the pair style.
	Pair [][]string `json:"pair"`
	// LJ is only read. Files that have it get its commands in Pair.
	LJ *LJ `json:"lj,omitempty"`
}

// LJ is how a file may hold pair style lj/cut.
type LJ struct {
	Cutoff float64 `json:"cutoff"`
	Mix    string  `json:"mix"`
	Shift  bool    `json:"shift"`
	Tail   bool    `json:"tail"`
	Terms  []struct {
		Types   [2]float64 `json:"types"`
		Epsilon float64    `json:"epsilon"`
		Sigma   float64    `json:"sigma"`
		Cutoff  float64    `json:"cutoff"`
	} `json:"terms"`
}

func (lj *LJ) commands() [][]string {
	commands := [][]string{
		append([]string{"pair_style", "lj/cut"}, pair.Words(lj.Cutoff)...),
		{"pair_modify", "mix", lj.Mix, "shift", fmt.Sprint(lj.Shift), "tail", fmt.Sprint(lj.Tail)},
	}
	for _, t := range lj.Terms {
		commands = append(commands,
			append([]string{"pair_coeff"}, pair.Words(t.Types[0], t.Types[1], t.Epsilon, t.Sigma, t.Cutoff)...))
	}
	return commands
}

// Column is a style's per-atom state.
type Column struct {
	Name  string `json:"name"`
	Width int    `json:"width"`
}

// Describe fills in what a system knows.
func (h *Header) Describe(s *system.System) {
	h.Units, h.Dimension, h.Boundary = s.Units.Name, s.Space.Dimensions(), s.Space.Boundary()
	h.Box, h.Least = [2]md.Vec{s.Grid.Box.Lo, s.Grid.Box.Hi}, [2]md.Vec{s.Space.Least.Lo, s.Space.Least.Hi}
	h.Triclinic = s.Triclinic
	h.Masses, h.Labels, h.Atoms = slices.Clone(s.Masses), maps.Clone(s.Labels), s.Count
	for _, column := range s.Columns() {
		h.Columns = append(h.Columns, Column{column.Name, column.Width})
	}
}

// Write prints a file, with the rows that each hands to its argument.
func (h *Header) Write(out io.Writer, each func(func(rows []byte))) error {
	header, err := json.Marshal(h)
	sum := crc32.NewIEEE()
	write := func(data []byte) {
		sum.Write(data)
		if err == nil {
			_, err = out.Write(data)
		}
	}
	seal := func() {
		write(binary.LittleEndian.AppendUint32(nil, sum.Sum32()))
		sum.Reset()
	}
	write(fmt.Appendf(nil, "%s%d\n%s\n", magic, Version, header))
	seal()
	each(write)
	seal()
	return err
}
