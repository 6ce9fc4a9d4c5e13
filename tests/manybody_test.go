//go:build peers

package tests

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	"github.com/mdsync/mdsync/inputs"
)

// compareAtoms holds thermo, and each atom's force, energy and stress, to the LAMMPS that runs beside us.
func (f folder) compareAtoms(script string, ranks int) {
	f.Helper()
	const probes = `compute e all pe/atom
compute s all stress/atom NULL virial
variable s1 atom c_s[1]/1.6021765e6
variable s2 atom (c_s[2]+2*c_s[3])/1.6021765e6
variable s3 atom (c_s[4]+2*c_s[5]+3*c_s[6])/1.6021765e6
dump d all custom 10 a.dump id fx fy fz c_e v_s1 v_s2 v_s3
dump_modify d sort id format float %.14g
thermo_style custom step temp pe pxx pyy pzz pxy pxz pyz
thermo_modify format float %.14g
run 10`
	f.write("in.lmp", runLine.ReplaceAllString(script, "")+"\n"+probes+"\n")
	want, wantAtoms := thermoRows(f.release("in.lmp")), dumpRows(f.read("a.dump"))
	agree(f, f.run(ranks, "in.lmp", "--precision", "double").Thermo, want, doubleLJ)
	agree(f, dumpRows(f.read("a.dump")), wantAtoms, doubleLJ)
}

// alloy is a shaken crystal with the types spread at random.
func alloy(lattice string, types int, commands string) string {
	script := fmt.Sprintf(
		"units metal\nlattice %s\nregion b block 0 3 0 3 0 2\ncreate_box %d b\ncreate_atoms 1 box\nmass * 30\n",
		lattice, types,
	)
	for k := 2; k <= types; k++ {
		script += fmt.Sprintf("set group all type/fraction %d %v %d\n", k, 1/float64(k), 100+k)
	}
	return script +
		"displace_atoms all random 0.25 0.25 0.25 7 units box\nvelocity all create 900 1\nfix 1 all nve\n" + commands
}

func baseNames(pattern string) (names []string) {
	for _, path := range must(filepath.Glob(filepath.Join(potentials, pattern))) {
		names = append(names, filepath.Base(path))
	}
	return names
}

func TestDeviceMatchesEveryTripletFile(t *testing.T) {
	t.Parallel()
	files := slices.Concat(baseNames("*.sw"), baseNames("*.tersoff"), baseNames("*.vashishta"))
	if len(files) < 20 {
		t.Fatalf("only %v", files)
	}
	matrix(t, func(f folder, v []string) {
		text := read(filepath.Join(potentials, v[0]))
		var elements []string
		for _, entry := range regexp.MustCompile(`(?m)^\s*([A-Z]\S*)\s+[A-Z]`).FindAllStringSubmatch(text, -1) {
			if !slices.Contains(elements, entry[1]) {
				elements = append(elements, entry[1])
			}
		}
		mixtures, spacing := [][]string{elements}, 5.0
		switch v[0] {
		case "BNC.tersoff":
			spacing = 3.8
		case "SiCGe.tersoff": // it has entries only for these
			mixtures = [][]string{of("Si(D) C"), of("Si(D) Ge"), of("Si(B)"), of("Si(C)")}
		case "CdTeZnSeHgS0.sw":
			text, spacing = symmetricAngles(text), 6.1
		}
		f.write("file", text)
		for _, mixture := range mixtures {
			commands := fmt.Sprintf("pair_style %s\npair_coeff * * file %s",
				filepath.Ext(v[0])[1:], strings.Join(mixture, " "))
			f.compareAtoms(alloy(fmt.Sprint("diamond ", spacing), len(mixture), commands), atoi(v[1]))
		}
	}, files, of("1 4"))
}

// symmetricAngles gives each entry i j k the values of i k j, where j comes after k. A file whose two differ
// in the seventh digit has no one answer in LAMMPS, which takes whichever neighbour its list has first.
func symmetricAngles(text string) (symmetric string) {
	entries := slices.Collect(slices.Chunk(of(regexp.MustCompile(`#.*`).ReplaceAllString(text, "")), 14))
	for _, entry := range entries {
		source := entries[slices.IndexFunc(entries, func(e []string) bool {
			return e[0] == entry[0] && e[1] == min(entry[1], entry[2]) && e[2] == max(entry[1], entry[2])
		})]
		symmetric += strings.Join(slices.Concat(entry[:3], source[3:]), " ") + "\n"
	}
	return symmetric
}

// As it is, that file has one answer for each compound, where no atom has two kinds of neighbour.
func TestMatchesEveryCompoundOfTheUnevenFile(t *testing.T) {
	t.Parallel()
	matrix(t, func(f folder, v []string) {
		f.compareAtoms(fmt.Sprintf("units metal\nlattice diamond 6.45\nregion b block 0 3 0 3 0 2\n"+
			"create_box 2 b\ncreate_atoms 1 box basis 5 2 basis 6 2 basis 7 2 basis 8 2\n"+
			"mass * 100\nvelocity all create 300 1\nfix 1 all nve\npair_style sw\npair_coeff * * CdTeZnSeHgS0.sw %s %s",
			v[0], v[1]), atoi(v[2]))
	}, of("Cd Zn Hg"), of("Te Se S"), of("1 4"))
}

func TestDeviceMatchesEverySNAPFile(t *testing.T) {
	t.Parallel()
	var supported []string
	for _, name := range baseNames("*.snapparam") {
		flag := regexp.MustCompile(`(?m)^(chemflag) 1`).
			FindStringSubmatch(read(filepath.Join(potentials, name)))
		name = strings.TrimSuffix(name, ".snapparam")
		if flag == nil {
			supported = append(supported, name)
			continue
		}
		f := newFolder(t)
		f.write("in.lmp",
			alloy("bcc 3.2", 1, fmt.Sprintf("pair_style snap\npair_coeff * * %s.snapcoeff %[1]s.snapparam X", name)))
		f.try(binary(), "run", "in.lmp").fails(t, 2, name+".snapparam:", flag[1]+": it is not supported")
	}
	if len(supported) < 16 {
		t.Fatalf("only %v", supported)
	}
	matrix(t, func(f folder, v []string) {
		var elements []string
		for _, head := range regexp.MustCompile(`(?m)^([A-Z]\w*) `).
			FindAllStringSubmatch(read(filepath.Join(potentials, v[0]+".snapcoeff")), -1) {
			elements = append(elements, head[1])
		}
		commands := fmt.Sprintf("pair_style snap\npair_coeff * * %s.snapcoeff %[1]s.snapparam %s",
			v[0], strings.Join(elements, " "))
		f.compareAtoms(alloy("bcc 3.2", len(elements), commands), atoi(v[1]))
	}, supported, of("1 4"))
}

func TestDeviceMatchesEverySNAPExample(t *testing.T) {
	t.Parallel()
	matrix(t, func(f folder, v []string) {
		f.exec("cp", "-rL", filepath.Join(examples, "snap")+"/.", ".")
		f.compareAtoms(f.read("in.snap."+v[0]), atoi(v[1]))
	}, of("Mo_Chen Ta06A W.2940 WBe.PRB2019 hybrid.WSNAP.HePair"), of("1 4"))
}

func TestBundledSNAPMatchesLAMMPS(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	var bundled struct {
		Pair struct{ Inline map[string]string }
	}
	text, _ := inputs.Text("snap")
	must(toml.Decode(text, &bundled))
	for name, contents := range bundled.Pair.Inline {
		f.write(name, contents)
	}
	want := thermoRows(
		f.release(f.write("in.lmp", "variable n index 3\nvariable steps index 50\n"+read(reference("snap.lmp")))),
	)
	agree(t, f.run(1, append(set("lattice.cells=[3,3,3]", "run.steps=50"), "snap", "--precision", "double")...).Thermo,
		want, doubleLJ)
}
