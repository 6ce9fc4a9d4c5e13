package config

import (
	"embed"
	"reflect"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/hardware"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/textfile"
)

//go:embed machines/*.toml
var machineFiles embed.FS

var machines = textfile.Bundle{Files: machineFiles, Folder: "machines/", Suffix: ".toml"}

// DefaultMachine is what advise and predict take if none is named.
const DefaultMachine = "h100"

// MachineNames lists the bundled machines.
func MachineNames() (names []string) { return machines.Names() }

// MachineText returns a bundled machine's file.
func MachineText(name string) (text string, found bool) { return machines.Text(name) }

// LoadMachine reads a machine file, or a bundled machine.
func LoadMachine(name string) *hardware.Machine {
	text, bundled := MachineText(name)
	text, _ = FileOrBundled(name, text, bundled, "machine", MachineNames())
	return parseMachine(text, name)
}

// parseMachine reads the text of one. What it leaves out comes from the bundled one that it is based on.
func parseMachine(text, name string) *hardware.Machine {
	m := &hardware.Machine{}
	fault.Raise(decode(text, name, m))
	fault.Within(name, func() {
		if m.BasedOn != "" {
			oneOf("based_on", m.BasedOn, MachineNames()...)
			base, _ := MachineText(m.BasedOn)
			m = parseMachine(base, m.BasedOn)
			m.Description = "based on " + m.Name
			check("based_on", decode(text, name, m))
		}
		checkMachine(m)
	})
	m.Name = name
	return m
}

func checkMachine(m *hardware.Machine) {
	between("gpus_per_node", 1, 1024, m.GPUsPerNode)
	oneOf("device.kind", m.Device.Kind, "cuda", "opencl", "cpu")
	oneOf("device.precision", m.Device.Precision, "mixed", "double")
	oneOf("link.full_memory", m.Link.FullMemory, "pinned", "pageable")
	for _, table := range []string{"Device", "Pair", "Host", "Link", "Network"} {
		checkFigures(strings.ToLower(table), reflect.ValueOf(m).Elem().FieldByName(table))
	}
	checkSlow("slow.", m.Slow)
}

// checkFigures wants a speed or an atom's cost to be given, and lets any other figure be 0.
func checkFigures(key string, value reflect.Value) {
	switch {
	case value.Kind() == reflect.Struct:
		for _, field := range reflect.VisibleFields(value.Type()) {
			checkFigures(key+"."+keyOf(field), value.FieldByIndex(field.Index))
		}
	case value.Kind() != reflect.Float64:
	case strings.HasSuffix(key, "gb_per_s") || strings.HasSuffix(key, "atom_ns"):
		between(key, 1e-3, 1e6, value.Float())
	default:
		between(key, 0, 1e6, value.Float())
	}
}

func checkSlow(table string, slow hardware.Slow) {
	between(table+"one_in", 0, 1<<20, slow.OneIn)
	if slow.OneIn > 0 {
		between(table+"gb_per_s", 1e-3, 1e6, slow.Bandwidth)
	}
}

func (h *Hardware) validate() {
	if h == nil {
		return
	}
	between("machine.gpus_per_node", 0, 1024, h.GPUsPerNode)
	if h.Slow != nil {
		checkSlow("machine.slow.", *h.Slow)
	}
}
