// Package config is the TOML schema, and the terms in which both kinds of input drive a run.
package config

import (
	"github.com/mdsync/mdsync/dump"
	"github.com/mdsync/mdsync/internal/engine/hardware"
	"github.com/mdsync/mdsync/md"
)

// Input is a TOML file. docs/reference.md describes each key.
type Input struct {
	Units     string            `toml:"units"`
	Dimension int               `toml:"dimension,omitzero"`
	Boundary  []string          `toml:"boundary,omitempty"`
	Lattice   *Lattice          `toml:"lattice"`
	Data      *Data             `toml:"data"`
	Replicate [3]int            `toml:"replicate"`
	Type      []Type            `toml:"type"`
	Velocity  *Velocity         `toml:"velocity"`
	Pair      Pair              `toml:"pair"`
	Group     []Group           `toml:"group,omitempty"`
	Variable  map[string]string `toml:"variable,omitempty"`
	Compute   []Style           `toml:"compute,omitempty"`
	Fix       []Fix             `toml:"fix,omitempty"`
	Settings
}

// Settings are the tables that --set can also change in a LAMMPS script.
type Settings struct {
	Neighbor   Neighbor        `toml:"neighbor"`
	Run        Run             `toml:"run"`
	Thermo     Thermo          `toml:"thermo"`
	Dump       []dump.Settings `toml:"dump"`
	Restart    Restart         `toml:"restart,omitempty"`
	Processors Processors      `toml:"processors"`
	Payload    Payload         `toml:"payload"`
	Link       Link            `toml:"link"`
	Expect     Expect          `toml:"expect"`
	Machine    *Hardware       `toml:"machine"`
}

type Lattice struct {
	Style  string  `toml:"style"`
	Scale  float64 `toml:"scale"`
	Cells  md.Vec  `toml:"cells"`
	Origin md.Vec  `toml:"origin"`
	Types  []int32 `toml:"types"`
	Block  *Block  `toml:"block"`
}

type Block struct {
	Lo md.Vec `toml:"lo"`
	Hi md.Vec `toml:"hi"`
}

type Group struct {
	Name  string  `toml:"name"`
	Types []int32 `toml:"types,omitempty"`
	Block *Block  `toml:"block"`
}

// Style is a fix or compute command.
type Style struct {
	ID    string `toml:"id,omitempty"`
	Group string `toml:"group,omitempty"`
	Name  string `toml:"style"`
	Args  Words  `toml:"args,omitempty"`
}

type Fix struct {
	Style
	Temp string `toml:"temp,omitempty"`
}

type Data struct {
	File string `toml:"file"`
}

type Type struct {
	Name string   `toml:"name,omitempty"`
	Mass *float64 `toml:"mass"`
}

type Velocity struct {
	Temperature  float64 `toml:"temperature"`
	Seed         int32   `toml:"seed"`
	Distribution string  `toml:"distribution"`
	Loop         string  `toml:"loop"`
	Drift        md.Vec  `toml:"drift"`
}

type Pair struct {
	Style      string            `toml:"style"`
	Args       Words             `toml:"args,omitempty"`
	Cutoff     float64           `toml:"cutoff,omitzero"`
	Mix        string            `toml:"mix"`
	Shift      bool              `toml:"shift"`
	Tail       bool              `toml:"tail,omitempty"`
	Coeff      []Coeff           `toml:"coeff"`
	Files      []string          `toml:"files"`
	SuttonChen *SuttonChen       `toml:"sutton_chen"`
	Inline     map[string]string `toml:"inline,omitempty"` // the texts of potential files, by name
}

type Coeff struct {
	Types   *[2]int  `toml:"types"`
	Args    Words    `toml:"args,omitempty"`
	Epsilon *float64 `toml:"epsilon"`
	Sigma   *float64 `toml:"sigma"`
	Cutoff  *float64 `toml:"cutoff"`
}

type SuttonChen struct {
	Epsilon float64 `toml:"epsilon"`
	A       float64 `toml:"a"`
	C       float64 `toml:"c"`
	N       float64 `toml:"n"`
	M       float64 `toml:"m"`
}

type Neighbor struct {
	Skin  *float64 `toml:"skin"`
	Every int64    `toml:"every"`
	Delay int64    `toml:"delay"`
	Check bool     `toml:"check"`
}

type Run struct {
	Steps     int64    `toml:"steps"`
	Timestep  *float64 `toml:"timestep"`
	Warmup    int64    `toml:"warmup"`
	WriteData string   `toml:"write_data,omitempty"`
}

type Thermo struct {
	Every   int64    `toml:"every"`
	Columns []string `toml:"columns"`
	Norm    *bool    `toml:"norm"`
	Format  string   `toml:"float_format"`
	Temp    string   `toml:"temp,omitempty"`
	Lost    string   `toml:"lost,omitempty"`
}

type Restart struct {
	File  string `toml:"file,omitempty"`
	Every int64  `toml:"every,omitzero"`
	From  string `toml:"from,omitempty"`

	Other string `toml:"-"` // a file that takes turns with the first
	AtEnd bool   `toml:"-"`
}

type Processors struct {
	Grid    [3]int  `toml:"grid"`
	Map     string  `toml:"map"`
	Balance string  `toml:"balance,omitempty"`
	Timeout float64 `toml:"timeout"`
	Ranks   int     `toml:"ranks"`
	Threads int     `toml:"threads"`
}

type Payload struct {
	Style string `toml:"style"`
	Bytes int    `toml:"bytes"`
}

// Speed is how fast a link is.
type Speed struct {
	Preset    string   `toml:"preset,omitempty"`
	Bandwidth float64  `toml:"gb_per_s,omitzero"`
	Pageable  float64  `toml:"pageable_gb_per_s,omitzero"`
	Latency   *float64 `toml:"latency_us"`
}

type Link struct {
	Speed
	Memory      string     `toml:"host_memory"`
	GPURate     float64    `toml:"gpu_rate,omitzero"`
	Device      string     `toml:"device"`
	SparesHalos bool       `toml:"spares_halos,omitempty"`
	Slow        []SlowLink `toml:"slow"`
}

type SlowLink struct {
	Ranks []int `toml:"ranks"`
	Speed
}

// Hardware is where predict puts the input. A run ignores it.
type Hardware struct {
	Name        string         `toml:"name,omitempty"`
	GPUsPerNode int            `toml:"gpus_per_node,omitzero"`
	Slow        *hardware.Slow `toml:"slow"`
	Assumed     string         `toml:"assumed,omitempty"`
}

type Expect struct {
	Final       map[string]float64 `toml:"final"`
	Tolerance   float64            `toml:"tolerance"`
	EnergyDrift *float64           `toml:"energy_drift"`
	OutputBytes *int64             `toml:"output_bytes"`

	BytesDown    *int64 `toml:"bytes_down"`
	BytesUp      *int64 `toml:"bytes_up"`
	Messages     *int64 `toml:"messages"`
	MessageBytes *int64 `toml:"message_bytes"`
	Reductions   *int64 `toml:"reductions"`
	Waits        *int64 `toml:"waits"`
}

// Budgets returns the limits on a summary's traffic, by its keys. Those that are not set are nil.
func (e Expect) Budgets() map[string]*int64 {
	return map[string]*int64{
		"bytes_down": e.BytesDown, "bytes_up": e.BytesUp, "messages": e.Messages, "message_bytes": e.MessageBytes,
		"reductions": e.Reductions, "waits": e.Waits,
	}
}
