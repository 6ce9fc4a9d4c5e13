package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/transfer"
	"github.com/mdsync/mdsync/md"
)

// UnitStyle is a LAMMPS unit style and the defaults that come with it.
type UnitStyle struct {
	md.Units
	Timestep, Skin float64
}

const gramsPerCC = 1 / 0.602214129

// UnitStyles holds the supported styles.
var UnitStyles = map[string]UnitStyle{
	"lj": {md.Units{Name: "lj", Boltzmann: 1, ToEnergy: 1, ToPressure: 1, ToDensity: 1}, 0.005, 0.3},
	"metal": {
		md.Units{
			Name: "metal", Boltzmann: 8.617343e-5, ToEnergy: 1.0364269e-4, ToPressure: 1.6021765e6,
			ToDensity: gramsPerCC,
		},
		0.001, 2,
	},
	"real": {
		md.Units{
			Name: "real", Boltzmann: 0.0019872067, ToEnergy: 48.88821291 * 48.88821291, ToPressure: 68568.415,
			ToDensity: gramsPerCC,
		},
		1, 2,
	},
}

// payloadBytes is what each LAMMPS atom style adds to a slot: a charge, or also water's topology.
var payloadBytes = map[string]int{"atomic": 0, "charge": 8, "full": 80}

// DefaultSettings are LAMMPS's, where it has any.
func DefaultSettings() Settings {
	return Settings{
		Neighbor:   Neighbor{Every: 1, Check: true},
		Thermo:     Thermo{Columns: []string{"step", "temp", "epair", "emol", "etotal", "press"}, Format: "%.8g"},
		Processors: Processors{Map: "xyz", Timeout: 600},
		Payload:    Payload{Style: "atomic"},
		Link:       Link{Memory: "pinned", Device: "any"},
		Expect:     Expect{Tolerance: 1e-4},
	}
}

// fillDefaults sets what depends on other keys.
func (s *Settings) fillDefaults(units UnitStyle) {
	s.Neighbor.Skin, s.Run.Timestep = cmp.Or(s.Neighbor.Skin, &units.Skin), cmp.Or(s.Run.Timestep, &units.Timestep)
	s.Dump = slices.Clone(s.Dump)
	for k := range s.Dump {
		dump := &s.Dump[k]
		if dump.Style == "" && strings.HasSuffix(strings.TrimSuffix(dump.File, ".gz"), "xyz") {
			dump.Style = "extxyz"
		}
		dump.Style = cmp.Or(dump.Style, "lammps")
		dump.Format = cmp.Or(dump.Format, "%g")
		dump.Serial = cmp.Or(dump.Serial, -1-k)
		if dump.Columns == nil {
			dump.Columns = []string{"id", "type", "x", "y", "z"}
		}
	}
}

// PerAtom reports whether extensive values are printed per atom.
func (t Thermo) PerAtom(units md.Units) bool { return *cmp.Or(t.Norm, new(units.Name == "lj")) }

// Lenient reports whether atoms may leave through a fixed face.
func (t Thermo) Lenient() bool { return cmp.Or(t.Lost, "error") != "error" }

// Width returns the payload's bytes for each atom.
func (p Payload) Width() int { return payloadBytes[p.Style] + p.Bytes }

// Of returns one rank's link, unscaled.
func (l Link) Of(deviceKind string, rank, ranks int) transfer.Link {
	if l.Device != "any" && l.Device != deviceKind {
		return transfer.Link{}
	}
	speed := l.Speed
	for _, slow := range l.Slow {
		if slices.Contains(slow.Ranks, rank) || slices.Contains(slow.Ranks, rank-ranks) {
			slow.Latency = cmp.Or(slow.Latency, l.Latency)
			speed = slow.Speed
		}
	}
	bandwidth := cmp.Or(speed.Bandwidth, transfer.Presets[speed.Preset])
	if l.Memory == "pageable" {
		bandwidth = cmp.Or(speed.Pageable, bandwidth/2)
	}
	return transfer.Link{
		Bandwidth: bandwidth * 1e9, Latency: *cmp.Or(speed.Latency, new(10.0)) * 1e-6, Scale: 1,
		SparesHalos: l.SparesHalos,
	}
}

// Names returns a map's keys in order.
func Names[V any](known map[string]V) []string { return slices.Sorted(maps.Keys(known)) }
