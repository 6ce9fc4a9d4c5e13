package restart

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/listing"
	"github.com/mdsync/mdsync/internal/input/system"
	"github.com/mdsync/mdsync/internal/style"
)

// File is one that has been read.
type File struct {
	Header
	Listed *listing.Atoms
}

// maxHeader limits its bytes.
const maxHeader = 64 << 20

// Read checks a whole file.
func Read(in io.Reader, name string) (file *File, err error) {
	r := &reader{in: bufio.NewReader(in), sum: crc32.NewIEEE()}
	if err := r.recognise(); err != nil {
		return nil, fmt.Errorf("%s %w", name, err)
	}
	defer fault.Catch(&err)
	read := &File{}
	fault.Within(name, func() {
		r.header(&read.Header)
		read.Listed = r.atoms(&read.Header)
	})
	return read, nil
}

type reader struct {
	in  *bufio.Reader
	sum hash.Hash32
}

func require(holds bool, otherwise string) {
	if !holds {
		fault.Raisef("the restart file is damaged: %s", otherwise)
	}
}

func (r *reader) recognise() error {
	start, err := r.in.Peek(32)
	line, _, ended := strings.Cut(string(start), "\n")
	version, ours := strings.CutPrefix(line, magic)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return fmt.Errorf("cannot be read: %w", err)
	case strings.HasPrefix(line, "LammpS RestartT"):
		return errors.New("is one of LAMMPS's own restart files, " +
			"which only LAMMPS reads: turn it into a data file with lmp -restart2data")
	case !ours:
		return errors.New("is not a restart file of mdsync's")
	case strings.HasSuffix(version, "\r") || !ended:
		return errors.New("is damaged: it is cut short, or was copied as text")
	case version != strconv.Itoa(Version):
		return fmt.Errorf("has format %q, and this mdsync reads only up to %d", version, Version)
	}
	return nil
}

func (r *reader) read(to []byte) []byte {
	_, err := io.ReadFull(r.in, to)
	require(!errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF), "it is cut short")
	fault.Raise(err)
	r.sum.Write(to)
	return to
}

func (r *reader) line() (line []byte) {
	var next [1]byte
	for len(line) == 0 || line[len(line)-1] != '\n' {
		require(len(line) < maxHeader, "its header has no end")
		line = append(line, r.read(next[:])...)
	}
	return line
}

func (r *reader) verify(part string) {
	found := r.sum.Sum32()
	require(binary.LittleEndian.Uint32(r.read(make([]byte, 4))) == found, "the checksum of its "+part+" is wrong")
	r.sum.Reset()
}

func (r *reader) header(h *Header) {
	r.line()
	text := r.line()
	r.verify("header")
	require(json.Unmarshal(text, h) == nil && h.valid(), "its header describes no system")
	if h.LJ != nil {
		h.Pair, h.LJ = h.LJ.commands(), nil
	}
}

func (h *Header) valid() bool {
	types := len(h.Masses) - 1
	valid := types >= 1 && types <= potential.MaxTypes &&
		slices.Min(h.Masses) >= 0 && h.Atoms >= 0 && h.Atoms <= system.MaxID
	valid = valid && h.Step >= 0 && h.Step <= style.MaxInterval && h.Timestep > 0 && h.Groups["all"] == atom.AllGroup
	for _, group := range h.Groups {
		valid = valid && bits.OnesCount32(group) == 1
	}
	for _, atomType := range h.Labels {
		valid = valid && atomType >= 1 && atomType <= types
	}
	for _, column := range h.Columns {
		valid = valid && column.Width >= 1 && column.Width <= 3
	}
	return valid
}

// Listing returns one with the file's columns and no atoms.
func (h *Header) Listing() *listing.Atoms {
	listed := &listing.Atoms{}
	for _, column := range h.Columns {
		listed.Columns = append(listed.Columns, atom.Column{Name: column.Name, Width: column.Width})
	}
	return listed
}

func (r *reader) atoms(h *Header) *listing.Atoms {
	listed, valid := h.Listing(), true
	row := make([]byte, listed.RowBytes())
	for range h.Atoms {
		a := atom.View[atom.Record](r.read(row))[0]
		valid = valid && a.ID > 0 && a.Type > 0 && int(a.Type) < len(h.Masses) &&
			a.Mask&atom.AllGroup != 0 && atom.Finite(a.X[:]...)
		valid = valid && listed.Add(a, row[atom.RecordBytes:])
	}
	r.verify("atoms")
	require(valid, "an atom has a wrong id, type or position")
	_, err := r.in.Peek(1)
	require(errors.Is(err, io.EOF), "it goes on past its end")
	return listed
}
