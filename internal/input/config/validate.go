package config

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/domain"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/engine/transfer"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/system"
	"github.com/mdsync/mdsync/internal/text/words"
)

// MaxStep limits step numbers, so that they stay exact as float64.
const MaxStep = 1 << 50

// MaxThreads limits a rank's threads.
const MaxThreads = 1024

// MaxGroups limits the groups, with all.
const MaxGroups = 32

func check(key string, err error) { fault.Within(key, func() { fault.Raise(err) }) }

func require(ok bool, key, format string, args ...any) {
	if !ok {
		check(key, fmt.Errorf(format, args...))
	}
}

func oneOf(key, value string, known ...string) { check(key, words.OneOf(value, known...)) }

func between[T int | int32 | int64 | float64](key string, lo, hi T, values ...T) {
	for _, value := range values {
		require(value >= lo && value <= hi, key, "must be from %v to %v, not %v", lo, hi, value)
	}
}

// Complete fills in the defaults that depend on other keys, and checks every value.
func (s *Settings) Complete(units UnitStyle) {
	s.fillDefaults(units)
	between("neighbor.skin", 0, 1e12, *s.Neighbor.Skin)
	between("neighbor.every", 1, MaxStep, s.Neighbor.Every)
	between("neighbor.delay", 0, MaxStep, s.Neighbor.Delay)
	between("run.steps", 0, MaxStep, s.Run.Steps)
	between("run.timestep", 1e-30, 1e30, *s.Run.Timestep)
	between("run.warmup", 0, max(s.Run.Steps-1, 0), s.Run.Warmup)
	between("thermo.every", 0, MaxStep, s.Thermo.Every)
	require(len(s.Thermo.Columns) > 0, "thermo.columns", "is empty")
	oneOf("thermo.lost", cmp.Or(s.Thermo.Lost, "error"), "error", "warn", "ignore")
	between("restart.every", 0, MaxStep, s.Restart.Every)
	require(s.Restart.Every == 0 || s.Restart.File != "", "restart.file", "is missing")
	check("restart.file", CheckRestartName(s.Restart.File))
	for _, dump := range s.Dump {
		require(dump.File != "", "dump.file", "is missing")
		between("dump.every", 1, MaxStep, dump.Every)
		if dump.Style != "cfg" || dump.Labels == nil { // only a script has that style
			oneOf("dump.style", dump.Style, "lammps", "extxyz", "xyz")
		}
		require(len(dump.Columns) > 0, "dump.columns", "is empty")
	}
	between("processors.grid", 0, comm.MaxGoroutines*1024, s.Processors.Grid[:]...)
	oneOf("processors.map", s.Processors.Map, "xyz", "numa")
	_, err := domain.Axes(s.Processors.Balance)
	check("processors.balance", err)
	between("processors.timeout", 0, 1e9, s.Processors.Timeout)
	between("processors.ranks", 0, comm.MaxGoroutines, s.Processors.Ranks)
	between("processors.threads", 0, MaxThreads, s.Processors.Threads)
	s.Machine.validate()
	oneOf("payload.style", s.Payload.Style, Names(payloadBytes)...)
	between("payload.bytes", 0, 4096, s.Payload.Bytes)
	require(s.Payload.Bytes%8 == 0, "payload.bytes", "must be a multiple of 8")
	s.Link.validate()

	between("expect.tolerance", 0, 1, s.Expect.Tolerance)
	for _, keyword := range Names(s.Expect.Final) {
		require(slices.Contains(s.Thermo.Columns, keyword), "expect.final."+keyword, "is not one of thermo.columns")
		between("expect.final."+keyword, -1e300, 1e300, s.Expect.Final[keyword])
	}
	if s.Expect.EnergyDrift != nil {
		between("expect.energy_drift", 0, 1e300, *s.Expect.EnergyDrift)
		require(slices.Contains(s.Thermo.Columns, "etotal"), "expect.energy_drift", "needs etotal in thermo.columns")
	}
	between("expect.output_bytes", 0, 1<<62, *cmp.Or(s.Expect.OutputBytes, new(int64)))
	budgets := s.Expect.Budgets()
	for _, name := range Names(budgets) {
		between("expect."+name, 0, 1<<62, *cmp.Or(budgets[name], new(int64)))
	}
}

func (l Link) validate() {
	l.Speed.validate("link.")
	oneOf("link.host_memory", l.Memory, "pinned", "pageable")
	oneOf("link.device", l.Device, "any", "cpu", "cuda", "opencl")
	between("link.gpu_rate", 0, 1e5, l.GPURate)
	for _, slow := range l.Slow {
		slow.validate("link.slow.")
		require(len(slow.Ranks) > 0, "link.slow.ranks", "is missing")
		require(slow.Preset != "" || slow.Bandwidth > 0, "link.slow", "needs a preset or gb_per_s")
	}
}

func (s Speed) validate(table string) {
	if s.Preset != "" {
		oneOf(table+"preset", s.Preset, Names(transfer.Presets)...)
	}
	between(table+"gb_per_s", 1e-3, 1e6, cmp.Or(s.Bandwidth, 1))
	between(table+"pageable_gb_per_s", 1e-3, 1e6, cmp.Or(s.Pageable, 1))
	between(table+"latency_us", 0, 1e6, *cmp.Or(s.Latency, new(float64)))
	require(table != "link." || s.Latency == nil || s.Preset != "" ||
		s.Bandwidth > 0, "link.latency_us", "needs link.preset or link.gb_per_s")
}

// CheckRestartName refuses a name that asks for a file from each rank.
func CheckRestartName(path string) error {
	if strings.Contains(path, "%") || strings.Contains(filepath.Dir(path), "*") {
		return fmt.Errorf("%.60q is not supported: one file holds all ranks' atoms, and only its own name may have a *",
			path)
	}
	return nil
}

func (in *Input) space() (space atom.Space, err error) {
	space.Flat = in.Dimension == 2
	if in.Boundary == nil {
		return space, nil
	}
	if len(in.Boundary) != 3 {
		return space, errors.New("needs a word for each of x, y and z")
	}
	err = space.SetBoundary([3]string(in.Boundary))
	return space, err
}

var typeName = regexp.MustCompile(`^[^\s"'=#]*$`)

func (in *Input) complete() {
	oneOf("units", in.Units, Names(UnitStyles)...)
	between("dimension", 2, 3, cmp.Or(in.Dimension, 3))
	_, err := in.space()
	check("boundary", err)
	require((in.Lattice == nil) != (in.Data == nil), "lattice", "give either a [lattice] or a [data] table")
	require(in.Data == nil || in.Data.File != "", "data.file", "is missing")
	between("replicate", 1, system.MaxID, in.Replicate[:]...)
	between("type", 0, potential.MaxTypes, len(in.Type))
	for _, t := range in.Type {
		require(typeName.MatchString(t.Name), "type.name", "%q must be one word, with no quotes, = or #", t.Name)
		between("type.mass", 1e-30, 1e30, *cmp.Or(t.Mass, new(1.0)))
	}
	if l := in.Lattice; l != nil {
		oneOf("lattice.style", l.Style, Names(system.Lattices)...)
		between("lattice.scale", 1e-12, 1e12, l.Scale)
		between("lattice.cells", 1e-3, 1e9, l.Cells[:]...)
		between("lattice.origin", -1e9, 1e9, l.Origin[:]...)
		require(len(in.Type) > 0, "type", "a lattice needs at least one [[type]]")
		if l.Types == nil {
			l.Types = slices.Repeat([]int32{1}, len(system.Lattices[l.Style].Basis))
		}
		require(len(l.Types) == len(system.Lattices[l.Style].Basis), "lattice.types",
			"needs one type for each of the %d sites in a cell", len(system.Lattices[l.Style].Basis))
		between("lattice.types", 1, int32(len(in.Type)), l.Types...)
		l.Block.validate("lattice.block")
	}
	if v := in.Velocity; v != nil {
		v.Distribution, v.Loop = cmp.Or(v.Distribution, "uniform"), cmp.Or(v.Loop, "geom")
		between("velocity.temperature", 0, 1e30, v.Temperature)
		if v.Temperature > 0 {
			between("velocity.seed", 1, system.MaxSeed, v.Seed)
		}
		oneOf("velocity.distribution", v.Distribution, "uniform", "gaussian")
		oneOf("velocity.loop", v.Loop, "geom", "all")
		between("velocity.drift", -1e30, 1e30, v.Drift[:]...)
	}
	in.Pair.validate()
	in.validateStyles()
	in.Complete(UnitStyles[in.Units])
}

func (b *Block) validate(key string) {
	for axis := 0; b != nil && axis < 3; axis++ {
		require(b.Lo[axis] <= b.Hi[axis], key, "lo must not be above hi")
	}
}
