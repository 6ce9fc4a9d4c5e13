//go:build peers

package tests

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// author writes a random script that LAMMPS can run.
type author struct {
	*rand.Rand
	strings.Builder
	flat     bool
	boundary [3]string
}

func (a *author) line(format string, args ...any) { fmt.Fprintf(&a.Builder, format+"\n", args...) }
func (a *author) pick(choices ...string) string   { return choices[a.IntN(len(choices))] }
func (a *author) seed() int                       { return 1 + a.IntN(1e6) }
func (a *author) number(lo, hi float64) string    { return fmt.Sprintf("%.4f", lo+(hi-lo)*a.Float64()) }

// vector has 0 for z in two dimensions.
func (a *author) vector(lo, hi float64) string {
	return a.number(lo, hi) + " " + a.number(lo, hi) + " " + map[bool]string{true: "0", false: a.number(lo, hi)}[a.flat]
}

// some writes about half of the lines, in their order.
func (a *author) some(lines ...string) {
	for _, text := range lines {
		if a.IntN(2) == 0 {
			a.line("%s", text)
		}
	}
}

func (a *author) box() {
	a.flat = a.IntN(3) == 0
	for axis := range a.boundary {
		a.boundary[axis] = a.pick("p", "p", "f", "s", "m", "fs", "mf")
	}
	styles := []string{
		"fcc 0.8", "bcc 0.8", "hcp 0.8", "diamond 0.55", "sc 0.75",
		"custom 0.7 a1 1 0 0.1 a2 0.2 1 0 a3 0 0 2 basis 0 0 0 basis 0.5 0.5 0.5",
	}
	turn, extent := "orient x 1 1 0 orient y -1 1 1 orient z 1 -1 2", "0 7 0 7 0 7"
	if a.flat {
		a.line("dimension 2")
		a.boundary[2] = "p"
		styles = []string{"sq 0.8", "sq2 0.8", "hex 0.85"}
		turn = "orient x 2 1 0 orient y -1 2 0"
		extent = "0 14 0 13 -0.4 0.4"
	}
	a.line("boundary %s", strings.Join(a.boundary[:], " "))
	a.line("lattice %s origin %s %s %s",
		a.pick(styles...), a.vector(0.05, 0.45), a.pick("", turn), a.pick("", "", "spacing 1 1.1 1.2"))
	a.line("region box block %s units box\ncreate_box 3 box", extent)
	a.regions()
}

func (a *author) regions() {
	a.line("region ball sphere %s %s units box", a.vector(2, 5), a.number(2, 3))
	a.line("region rod cylinder z %s %s %s INF INF units box side %s",
		a.number(2, 5), a.number(2, 5), a.number(1, 2), a.pick("in", "out"))
	a.line("region mix %s 2 ball rod", a.pick("union", "intersect"))
	a.line("region half block INF %s INF INF INF INF units box", a.number(3, 4))
	a.line("region hole sphere %s 1.2 units box\nregion solid sphere %s 1.3 units box side out",
		a.vector(1, 6), a.vector(1, 6))
}

func (a *author) atoms() {
	a.line("create_atoms 1 %s", a.pick("box", "region solid"))
	a.line("mass * 1\nmass 3 2\npair_style lj/cut 2.137\n" +
		"pair_coeff * * 1 1\npair_coeff 2 3 0.6 0.95\npair_modify shift yes")
	a.some(fmt.Sprintf("create_atoms 2 random 9 %d %s",
		a.seed(), a.pick("NULL", "ball", "NULL overlap 0.9 maxtry 30 units box")),
		"create_atoms 3 single "+a.vector(1, 6)+" units box", "delete_atoms region hole",
		"group gone id 5:90:9\ndelete_atoms group gone\ngroup gone delete",
		"displace_atoms all move "+a.vector(-0.04, 0.04)+" units box")
	for axis, boundary := range a.boundary { // so that none is lost before the first step
		bounds := of("INF INF INF INF INF INF")
		if boundary != "p" {
			bounds[2*axis], bounds[2*axis+1] = "0.5", map[bool]string{true: "12.5", false: "6.5"}[a.flat]
			a.line("region rim block %s side out units box\ndelete_atoms region rim\nregion rim delete",
				strings.Join(bounds, " "))
		}
	}
	a.line("delete_atoms overlap 0.93 all all\ndisplace_atoms all random %s %d units box",
		a.vector(0.01, 0.04), a.seed())
	a.line("set region mix type 2\nset group all type/fraction 3 0.3 %d", a.seed())
	a.line("group some type 2 3\ngroup some clear\ngroup some region half\ncompute t some temp/partial 1 1 0")
	a.some("neigh_modify exclude type 2 3", "neigh_modify delay 2",
		fmt.Sprintf("change_box all %s remap units box",
			a.pick("x scale 1.03", "y delta -0.1 0.2", "x scale 1.02 y volume")))
	if a.IntN(3) == 0 {
		a.boundary[1] = a.pick("s", "m")
		a.line("change_box all boundary %s", strings.Join(a.boundary[:], " "))
	}
	a.line("velocity all create 0.8 %d loop %s rot %s dist %s",
		a.seed(), a.pick("all", "local", "geom"), a.pick("yes", "no"), a.pick("uniform", "gaussian"))
	a.some("velocity some scale 1.1 temp t", "velocity all ramp vx -0.3 0.4 y 1 3 sum yes",
		"velocity some zero "+a.pick("linear", "angular"))
}

func (a *author) fixes() {
	a.integrators()
	for axis, name := range "xy" {
		if a.boundary[axis] != "p" {
			a.some(fmt.Sprintf("fix r%c all wall/reflect %[1]clo -0.1 units box", name),
				fmt.Sprintf("fix w%c all %s %[1]clo -1.2 1 1 2.5 units box\nfix_modify w%[1]c energy yes",
					name, a.pick("wall/lj93", "wall/lj126")))
		}
	}
	a.line("variable push atom 0.2*sin(y)*(type==3)-0.05*gmask(some)*vx")
	a.some("fix 2 all indent 4 "+a.pick("sphere "+a.vector(1, 6)+" 1.5", "cylinder z 3 3 1.2", "plane x 1 lo")+
		" units box\nfix_modify 2 energy yes",
		"fix 3 some setforce NULL 0 NULL region "+a.pick("ball", "mix"))
	a.some(fmt.Sprintf("fix 5 some temp/csvr 0.7 0.9 0.2 %d", a.seed()),
		"compute in all temp/region ball\nfix 6 all temp/berendsen 1 1 0.5\nfix_modify 6 temp in")
	if a.flat {
		a.line("fix 9 all enforce2d")
	}
}

// integrators may leave some atoms to fix move.
func (a *author) integrators() {
	a.line("group led id 2:60:%d\ngroup free subtract all led", 3+a.IntN(4))
	if a.IntN(3) > 0 {
		a.line("fix 1 all %s", a.pick("nve", "nvt temp 0.8 0.8 0.5"))
		return
	}
	a.line("variable sway equal swiggle(0,0.02,0.2)\nvariable pace atom ramp(0,0.1)*type")
	a.line("fix 1 free nve\nfix m led move %s units box", a.pick("linear "+a.vector(-0.3, 0.3),
		"wiggle 0.03 NULL 0 0.1", "rotate 3 3 0 0 0 1 200", "variable v_sway NULL NULL NULL v_pace NULL"))
}

// potential may add a many-body style to the pair function.
func (a *author) potential() {
	if choice := a.pick("", "", "", "", "vashishta", "snap"); choice != "" && !a.flat {
		files := map[string]string{
			"vashishta": "$/made.vashishta", "snap": "$/quadratic.snapcoeff $/quadratic.snapparam",
		}[choice]
		a.line("pair_style hybrid/overlay lj/cut 2.4 %s\npair_coeff * * lj/cut 1 1\npair_coeff * * %[1]s %s A B A",
			choice, strings.ReplaceAll(files, "$", madeUp))
	}
}

func (a *author) minimization() {
	method, axis := a.pick("cg", "fire"), slices.Index(a.boundary[:2], "p")
	relaxes := method == "cg" && axis >= 0 && a.IntN(3) > 0
	if relaxes {
		a.line("fix b all box/relax %c %s vmax 0.002", 'x'+axis, a.number(-1, 1))
	}
	a.line("min_style %s\nmin_modify dmax %s\nthermo_modify lost ignore format float %%.14g\nminimize 1e-9 1e-9 6 100",
		method, a.number(0.02, 0.1))
	if relaxes {
		a.line("unfix b")
	}
}

func (a *author) output() {
	a.line("compute g all rdf 6 1 * 2*3 3\ncompute n all coord/atom cutoff 1.6\n" +
		"compute c all centro/atom 4\ncompute p some property/atom xu ys iy fx")
	a.line("compute s all reduce sum c_n c_c v_push\n" +
		"fix 7 all ave/time 5 1 5 c_g[*] mode vector file g.txt format \" %%.12g\"")
	a.line("compute k all chunk/atom %s units %s", a.pick("bin/1d x lower 0.9", "bin/2d y center 0.4 x 0.1 0.7",
		"bin/1d y 0.3 0.35 bound y 0.2 0.8", "type region half"), a.pick("box", "reduced"))
	a.line("fix 8 %s ave/chunk 2 2 8 k vx density/mass temp c_n norm %s file k.txt format \" %%.12g\"",
		a.pick("all", "some"), a.pick("all", "sample", "none"))
	a.line("variable a equal count(some,mix)+xcm(some,y)+bound(all,xmax)+vcm(all,x,half)")
	a.line("thermo 5\nthermo_style custom step atoms temp pe etotal press vol xlo yhi c_s[*] v_a\n" +
		"thermo_modify lost ignore format float %%.14g")
	a.line("dump d all custom 14 a.dump id type x y z vx c_n c_p[*] v_push\n" +
		"dump_modify d sort id format float %%.14g first yes thresh c_n > 2")
}

func randomScript(seed int) string {
	a := &author{Rand: rand.New(rand.NewPCG(uint64(seed), 15))}
	a.box()
	a.atoms()
	a.some("reset_timestep 3")
	if a.IntN(3) == 0 {
		a.line("write_restart a.restart\nclear\ndimension %d\nread_restart a.restart",
			map[bool]int{true: 2, false: 3}[a.flat])
		a.regions()
	}
	a.potential()
	a.fixes()
	if a.IntN(2) == 0 {
		a.minimization()
	}
	a.some("fix 4 all addforce v_push 0.1 0")
	a.output()
	a.line("run 25")
	a.line("write_dump all cfg c.txt mass type xs ys zs vx modify sort id format float %%.12g")
	a.some("undump d\nunfix 7\nunfix 8\nwrite_dump all custom r.trj id x y z vy modify format float %.17g\n" +
		"displace_atoms all move 0.01 0 0\nread_dump r.trj $(step) x y vy timestep no box no\nrun 0")
	return a.String()
}

// randomSeeds returns the first seeds, and then each that is the first to write a wanted command.
func randomSeeds(t *testing.T) (seeds []int) {
	const all = 120
	first := map[bool]int{false: 6, true: all}[full]
	if tagged("cuda") { // the stand-in is slow
		first = map[bool]int{true: 40}[full]
	}
	missing := []string{
		"dimension 2", "min_style cg", "min_style fire", "wall/reflect", "wall/lj93", "wall/lj126", "indent",
		"exclude type", "change_box",
		"diamond", "hcp", "custom 0.7", "hex", "orient", "spacing", "random 9", "single",
		"loop local", "rot yes", "ramp", "zero", "read_restart", "temp/csvr", "temp/region", "move linear",
		"move wiggle", "move rotate", "move variable", "box/relax", "vashishta", "quadratic", "read_dump", "bin/2d",
	}
	for seed := range all {
		script, before := randomScript(seed), len(missing)
		missing = slices.DeleteFunc(missing, func(command string) bool { return strings.Contains(script, command) })
		if seed < first || len(missing) < before {
			seeds = append(seeds, seed)
		}
	}
	if len(missing) > 0 {
		t.Errorf("no script has %q", missing)
	}
	return seeds
}

// runInBoth holds our thermo to LAMMPS's, and returns the folders that have each one's files.
func runInBoth(t *testing.T, script string, ranks int, strategy string) (ours, theirs folder) {
	ours, theirs = newFolder(t), newFolder(t)
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("on %d ranks under %s:\n%s", ranks, strategy, script)
		}
	})
	want := theirs.release(theirs.write("in", script))
	got := ours.exec(onRanks(ranks, "run", ours.write("in", script), "--precision", "double", "--sync", strategy)...)
	agree(t, thermoRows(got.stdout), thermoRows(want), doubleLJ)
	return ours, theirs
}

func TestDeviceAgreesOnRandomScripts(t *testing.T) {
	t.Parallel()
	for _, seed := range randomSeeds(t) {
		script, ranks, strategy := randomScript(seed), 1+seed%6, of("async full reduce selective")[seed/3%4]
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			ours, theirs := runInBoth(t, script, ranks, strategy)
			for _, name := range of("a.dump g.txt k.txt c.txt") {
				agreeInWords(t, ours.read(name), theirs.read(name), doubleLJ.value)
			}
		})
	}
}
