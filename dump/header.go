package dump

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/md"
)

func (w *Writer) header(text []byte, frame md.Frame, atoms int) []byte {
	if w.settings.NoHeader {
		return text
	}
	box, edges, boundary := frame.Box(), frame.Box().Edges(), frame.Run().Boundary
	periodic := func(axis int) string {
		return map[bool]string{true: "T", false: "F"}[boundary[axis] == "pp" && axis < frame.Run().Dimensions]
	}
	var comment, key string
	if w.Wrong != "" {
		comment, key = " # "+w.Wrong, fmt.Sprintf(" wrong=%q", w.Wrong)
	}
	switch w.settings.Style {
	case "cfg":
		return w.cfgHeader(text, frame, atoms)
	case "xyz":
		if w.settings.Time {
			comment = fmt.Sprintf(" Time: %.6f%s", frame.Time(), comment)
		}
		return fmt.Appendf(text, "%d\nAtoms. Timestep: %d%s\n", atoms, frame.Step(), comment)
	case "extxyz":
		text = fmt.Appendf(text, "%d\nLattice=\"%v 0 0 0 %v 0 0 0 %v\"", atoms, edges[0], edges[1], edges[2])
		text = fmt.Appendf(text, ` Origin="%v %v %v"`, box.Lo[0], box.Lo[1], box.Lo[2])
		text = fmt.Appendf(text, " Properties=%s", properties(w.settings.Columns))
		text = fmt.Appendf(text, ` pbc="%s %s %s"`, periodic(0), periodic(1), periodic(2))
		// The time's last bits depend on the step at which a job was resumed.
		return fmt.Appendf(text, " step=%d time=%.14g%s\n", frame.Step(), frame.Time(), key)
	}
	if w.settings.Units && (!w.hasUnits || strings.Contains(w.path, "*")) {
		text, w.hasUnits = fmt.Appendf(text, "ITEM: UNITS\n%s\n", frame.Units().Name), true
	}
	if w.settings.Time {
		text = fmt.Appendf(text, "ITEM: TIME\n%.16g\n", frame.Time())
	}
	var tilts, tilt string
	if frame.Run().Triclinic {
		tilts, tilt = "xy xz yz ", fmt.Sprintf(" %.16e", 0.0)
	}
	text = fmt.Appendf(text, "ITEM: TIMESTEP%s\n%d\nITEM: NUMBER OF ATOMS\n%d\n", comment, frame.Step(), atoms)
	text = fmt.Appendf(text, "ITEM: BOX BOUNDS %s%s\n", tilts, strings.Join(boundary[:], " "))
	for axis := range 3 {
		text = fmt.Appendf(text, "%.16e %.16e%s\n", box.Lo[axis], box.Hi[axis], tilt)
	}
	return fmt.Appendf(text, "ITEM: ATOMS %s\n", strings.Join(w.headings(), " "))
}

// withPositionsFirst leads with the four columns that every XYZ reader expects.
func withPositionsFirst(names []string) []string {
	ordered := []string{"element", "x", "y", "z"}
	for _, name := range names {
		if !slices.Contains(ordered, name) {
			ordered = append(ordered, name)
		}
	}
	return ordered
}

// customaryNames are extended XYZ's names for runs of our columns.
var customaryNames = map[string]string{
	"element": "species", "x y z": "pos", "vx vy vz": "velo", "fx fy fz": "forces", "ix iy iz": "image",
	"mass": "masses", "pe": "energies",
}

func properties(names []string) string {
	var parts []string
	for len(names) > 0 {
		c, _ := columnOf(names[0])
		name, count := plainName.Replace(names[0]), 1
		for _, n := range []int{1, min(3, len(names))} {
			if customary, ok := customaryNames[strings.Join(names[:n], " ")]; ok {
				name, count = customary, n
			}
		}
		parts, names = append(parts, fmt.Sprintf("%s:%c:%d", name, c.kind, count)), names[count:]
	}
	return strings.Join(parts, ":")
}
