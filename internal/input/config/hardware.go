package config

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/hardware"
	"github.com/mdsync/mdsync/internal/text/textfile"
)

//go:embed machines/*.toml
var machineFiles embed.FS

// DefaultMachine is what advise and predict take if none is named.
const DefaultMachine = "h100"

// MachineNames lists the bundled machines.
func MachineNames() (names []string) {
	entries, _ := machineFiles.ReadDir("machines") // embedded, so it is there
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".toml"))
	}
	return names
}

// MachineText returns a bundled machine's file.
func MachineText(name string) (text string, found bool) {
	data, err := machineFiles.ReadFile("machines/" + name + ".toml")
	return string(data), err == nil
}

// LoadMachine reads a machine file, or a bundled machine.
func LoadMachine(name string) (*hardware.Machine, error) {
	text, bundled := MachineText(name)
	if info, err := os.Stat(name); !bundled || err == nil && !info.IsDir() {
		text, err = textfile.ReadAll(name, MaxBytes)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s is neither a file nor a bundled machine (%s)",
				name, strings.Join(MachineNames(), ", "))
		} else if err != nil {
			return nil, err
		}
	}
	return parseMachine(text, name)
}

// parseMachine reads the text of one. What it leaves out comes from the bundled one that it is based on.
func parseMachine(text, name string) (*hardware.Machine, error) {
	m, c := &hardware.Machine{}, &checker{}
	if err := decode(text, name, m); err != nil {
		return nil, err
	}
	if m.BasedOn != "" {
		c.oneOf("based_on", m.BasedOn, MachineNames()...)
		if c.err == nil {
			base, _ := MachineText(m.BasedOn)
			m, _ = parseMachine(base, m.BasedOn)
			m.Description = "based on " + m.Name
			c.check("based_on", decode(text, name, m))
		}
	}
	between(c, "gpus_per_node", 1, 1024, m.GPUsPerNode)
	c.oneOf("device.kind", m.Device.Kind, "cuda", "opencl", "cpu")
	c.oneOf("device.precision", m.Device.Precision, "mixed", "double")
	c.oneOf("link.full_memory", m.Link.FullMemory, "pinned", "pageable")
	for _, table := range []string{"Device", "Pair", "Host", "Link", "Network"} {
		checkFigures(c, strings.ToLower(table), reflect.ValueOf(m).Elem().FieldByName(table))
	}
	checkSlow(c, "slow.", m.Slow)
	m.Name = name
	if c.err != nil {
		return nil, fmt.Errorf("%s: %w", name, c.err)
	}
	return m, nil
}

// checkFigures wants a speed or an atom's cost to be given, and lets any other figure be 0.
func checkFigures(c *checker, key string, value reflect.Value) {
	switch {
	case value.Kind() == reflect.Struct:
		for _, field := range reflect.VisibleFields(value.Type()) {
			checkFigures(c, key+"."+keyOf(field), value.FieldByIndex(field.Index))
		}
	case value.Kind() != reflect.Float64:
	case strings.HasSuffix(key, "gb_per_s") || strings.HasSuffix(key, "atom_ns"):
		between(c, key, 1e-3, 1e6, value.Float())
	default:
		between(c, key, 0, 1e6, value.Float())
	}
}

func checkSlow(c *checker, table string, slow hardware.Slow) {
	between(c, table+"one_in", 0, 1<<20, slow.OneIn)
	if slow.OneIn > 0 {
		between(c, table+"gb_per_s", 1e-3, 1e6, slow.Bandwidth)
	}
}

func (h *Hardware) validate(c *checker) {
	if h == nil {
		return
	}
	between(c, "machine.gpus_per_node", 0, 1024, h.GPUsPerNode)
	if h.Slow != nil {
		checkSlow(c, "machine.slow.", *h.Slow)
	}
}
