package dump

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/output"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/outfile"
	"github.com/mdsync/mdsync/md"
)

// written returns the file that a dump makes of three atoms at some steps. It may read only what it asks for.
func written(t *testing.T, settings Settings, ids []int32, steps ...int64) (path, text string) {
	t.Helper()
	var atoms atom.Arrays
	for field, data := range map[md.Field][]byte{
		md.ID: atom.Bytes(ids), md.Type: atom.Bytes([]int32{2, 1, 1}), md.Mask: atom.Bytes([]uint32{3, 1, 3}),
		md.Image: atom.Bytes([][3]int32{{1, -1, 2}, {}, {}}), md.Energy: atom.Bytes([]float64{-7, -8, -9}),
		md.X: atom.Bytes([]md.Vec{{0.5, 1, 2}, {0, 2, 3}, {-0.5, 3, 4}}),
		md.V: atom.Bytes([]md.Vec{{1, 2, 3}, {}, {}}), md.F: atom.Bytes([]md.Vec{{4, 5, 6}, {}, {}}),
	} {
		atoms.Put(field, data)
	}
	scene := &output.Scene{
		Run:    md.Run{Timestep: 0.5, Atoms: 3, Dimensions: 3, Boundary: [3]string{"pp", "pp", "fs"}},
		Masses: []float64{0, 1, 3}, Units: md.Units{ToEnergy: 2},
	}
	settings.Every, settings.Format, settings.Elements = 5, "%g", []string{"Ar", "Kr"}
	settings.Style, path = cmp.Or(settings.Style, "lammps"), filepath.Join(t.TempDir(), "dump")
	var w Writer
	w.Configure(settings)
	fault.Raise(w.Open(path, 0, false))
	for _, step := range steps {
		if err := output.Observe(&w, output.Frame{
			Scene: scene, At: step, Declared: w.Needs(step), Arrays: &atoms,
			Bounds:   md.Box{Lo: md.Vec{-1, 0, 0}, Hi: md.Vec{1, 4, 8}},
			Computed: map[string][]byte{"c_own[2]": atom.Bytes([]float64{11, 12, 13})},
		}); err != nil {
			t.Fatal(err)
		}
	}
	fault.Raise(w.Close())
	return path, string(fault.Must(os.ReadFile(path)))
}

func rows(t *testing.T, settings Settings, ids ...int32) string {
	_, text := written(t, settings, ids, 0)
	return strings.Join(strings.Split(strings.TrimSpace(text), "\n")[9:], ", ")
}

// Each column is alone in its dump, so it also fails if it reads a field that it has not declared.
func TestColumnsHaveTheirValues(t *testing.T) {
	want := map[string]string{
		"id": "1", "type": "2", "element": "Kr", "mass": "3", "pe": "-7", "ke": "42", "c_own[2]": "11",
		"x": "0.5", "y": "1", "z": "2", "xs": "0.75", "ys": "0.25", "zs": "0.25", "xu": "2.5", "yu": "-3", "zu": "18",
		"xsu": "1.75", "ysu": "-0.75", "zsu": "2.25",
		"ix": "1", "iy": "-1", "iz": "2", "vx": "1", "vy": "2", "vz": "3", "fx": "4", "fy": "5", "fz": "6",
	}
	for _, name := range append(slices.Collect(maps.Keys(columns)), "c_own[2]") {
		if got := rows(t, Settings{Columns: []string{name}}, 1, 2, 3); !strings.HasPrefix(got, want[name]+", ") {
			t.Errorf("%s is %s, want %s first", name, got, want[name])
		}
	}
}

func TestRowsAreChosenAndSortedByID(t *testing.T) {
	shown := []string{"id", "y"}
	for want, got := range map[string]string{
		"1 2, 2 3, 3 1":         rows(t, Settings{Columns: shown}, 3, 1, 2),
		"5 3, 900 1, 2000000 2": rows(t, Settings{Columns: shown}, 900, 2_000_000, 5),
		"2 3, 3 1":              rows(t, Settings{Columns: shown, Group: 2}, 3, 1, 2),
		"1 2, 2 3":              rows(t, Settings{Columns: shown, Thresholds: []Threshold{{"pe", "<", -7}}}, 3, 1, 2),
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestDumpAsksOnlyForItsFieldsAtItsSteps(t *testing.T) {
	w := Writer{Extra: new(int64(7))}
	w.Configure(Settings{Every: 5, Style: "lammps", Format: "%g", Columns: []string{"xu", "v_own"}})
	for step, fields := range map[int64]md.Field{6: 0, 7: md.ID | md.X | md.Image, 10: md.ID | md.X | md.Image} {
		if got := w.Needs(step); got != (md.Needs{Fields: fields}) {
			t.Errorf("step %d: it needs %+v", step, got)
		}
	}
	if _, perAtom := w.Samples(); !slices.Equal(perAtom, []string{"v_own"}) {
		t.Errorf("it samples %q", perAtom)
	}
}

func TestEachStyleHasItsHeaderAndCanBeCut(t *testing.T) {
	for style, header := range map[string]string{
		"lammps": "ITEM: TIMESTEP\n5\nITEM: NUMBER OF ATOMS\n3\nITEM: BOX BOUNDS pp pp fs\n-1.0000000000000000e+00 1.0",
		"xyz":    "3\nAtoms. Timestep: 5\nKr 0.5 1 2 1 2 3\n",
		"extxyz": "3\n" + `Lattice="2 0 0 0 4 0 0 0 8" Origin="-1 0 0" Properties=species:S:1:pos:R:3:velo:R:3 ` +
			`pbc="T T F" step=5 time=2.5` + "\n",
	} {
		settings, ids := Settings{Style: style, Columns: []string{"vx", "vy", "vz"}}, []int32{1, 2, 3}
		_, first := written(t, settings, ids, 5, 5) // as when one run ends and the next begins
		if !strings.HasPrefix(first, header) || strings.Count(first, header) != 1 {
			t.Errorf("%s:\n%s", style, first)
		}
		path, _ := written(t, settings, ids, 5, 10)
		cut, err := outfile.CutAfter(path, 9, Layout)
		if left := string(fault.Must(os.ReadFile(path))); err != nil || cut.Last != 5 || left != first {
			t.Errorf("%s was cut at step %d: %v\n%s", style, cut.Last, err, left)
		}
	}
}

func TestAFormatMustSuitItsColumn(t *testing.T) {
	for _, shape := range []Shape{
		{LineFormat: "%d"}, {LineFormat: "%g %g"}, {LineFormat: "%d %d"}, {LineFormat: "%d %n"}, {IntFormat: "%s"},
		{ColumnFormats: map[int]string{1: "%g%g"}}, {ColumnFormats: map[int]string{1: "%g %v"}},
		{ColumnFormats: map[int]string{0: "%999999d"}}, {IntFormat: "none"},
	} {
		settings := Settings{Format: "%g", Style: "lammps", Columns: []string{"id", "x"}, Shape: shape}
		if fault.Try(func() { new(Writer).Configure(settings) }) == nil {
			t.Errorf("%+v is taken", shape)
		}
	}
}

func TestLayoutFindsFramesThatHaveTheirTime(t *testing.T) {
	settings := Settings{Columns: []string{"id"}, Shape: Shape{Time: true, Units: true}}
	_, want := written(t, settings, []int32{1, 2, 3}, 0, 5)
	path, _ := written(t, settings, []int32{1, 2, 3}, 0, 5, 10)
	cut := fault.Must(outfile.CutAfter(path, 7, Layout))
	if got := string(fault.Must(os.ReadFile(path))); got != want || cut.Last != 5 {
		t.Errorf("the file ends at step %d, and is\n%s", cut.Last, got)
	}
}
