package lammps

import (
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/input/dumpfile"
	"github.com/mdsync/mdsync/internal/input/system"
	"github.com/mdsync/mdsync/internal/text/words"
	"github.com/mdsync/mdsync/md"
)

var dumpFields = strings.Fields("x y z vx vy vz ix iy iz fx fy fz")

func (s *script) readDump(args *words.List) {
	path := args.Word("a file")
	if strings.ContainsAny(path, "%*") || strings.HasSuffix(path, ".bin") {
		fault.Raisef("%.40q is not supported: name one text file, optionally .gz", path)
	}
	request := dumpfile.Request{
		Script: s.name, Step: args.Int("a step", 0, config.MaxStep), Fields: s.readDumpFields(args), Types: s.types(),
		Labels: map[string]string{},
	}
	var merge system.Merge
	takesBox, takesStep, replaces := true, true, true
	args.Options(map[string]func(){
		"box":      func() { takesBox = args.Yes() },
		"timestep": func() { takesStep = args.Yes() },
		"replace":  func() { replaces = args.Yes() },
		"purge":    func() { merge.Purge = args.Yes() },
		"trim":     func() { merge.Trim = args.Yes() },
		"add": func() {
			merge.KeepIDs = args.Take("keep")
			merge.Add = merge.KeepIDs || args.Yes()
		},
		"label": func() {
			field := args.OneOf(append([]string{"id", "type"}, dumpFields...)...)
			request.Labels[field] = args.Word("a heading")
		},
		"scaled":  func() { request.Scaled = args.Yes() },
		"wrapped": func() { request.Unwrapped = !args.Yes() },
		"format":  func() { args.OneOf("native") },
	})
	if merge.Purge && (replaces || merge.Trim) {
		fault.Raisef("purge yes leaves no atom to replace or trim: add replace no, and no trim")
	}
	fields := request.Fields
	if merge.Add {
		request.Fields = append(slices.Clip(fields), "type")
	}
	var frame *dumpfile.Frame
	s.needs(func() { frame = s.machine.ReadDump(path, request) })
	for _, note := range frame.Notes {
		s.machine.Note(note)
	}
	if takesBox {
		merge.Box = &frame.Box
	}
	if replaces {
		merge.Replace = replacer(fields, frame.Unwrapped)
	}
	if takesStep {
		s.renumber(request.Step, s.timeAt(request.Step))
	}
	s.system.Merge(frame.Atoms, merge)
}

func (s *script) readDumpFields(args *words.List) (fields []string) {
	for len(fields) == 0 || args.More() && slices.Contains(dumpFields, args.Left[0]) {
		field := args.OneOf(dumpFields...)
		if slices.Contains(fields, field) {
			fault.Raisef("%s comes a second time", field)
		}
		if s.system.Space.Flat && strings.HasSuffix(field, "z") {
			fault.Raisef("two dimensions have no %s", field)
		}
		fields = append(fields, field)
	}
	return fields
}

// replacer returns a system.Merge's Replace. An unwrapped position already holds its image flags.
func replacer(fields []string, unwrapped bool) func(*atom.Record, *md.Vec, atom.Record, md.Vec) {
	return func(own *atom.Record, force *md.Vec, listed atom.Record, listedForce md.Vec) {
		for _, field := range fields {
			axis := field[len(field)-1] - 'x'
			switch field[0] {
			case 'v':
				own.V[axis] = listed.V[axis]
			case 'i':
				own.Image[axis] = listed.Image[axis]
			case 'f':
				force[axis] = listedForce[axis]
			default:
				own.X[axis] = listed.X[axis]
			}
		}
		if unwrapped {
			own.Image = [3]int32{}
		}
	}
}
