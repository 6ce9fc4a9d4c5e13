//go:build peers

package tests

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// sequence writes a long random script, to find state that one command wrongly leaves for a later one.
// It draws no random numbers from the positions after a run, since those depend on their last bits.
type sequence struct {
	author
	serial                   int               // makes the names of files and fixes new
	fixes                    map[string]string // the id of the fix in each role
	extra                    string            // thermo's last columns
	dumped, barostat, counts bool
}

func (s *sequence) name(stem string) string {
	s.serial++
	return fmt.Sprint(stem, s.serial)
}

func (s *sequence) unfix(roles ...string) {
	for _, role := range roles {
		if id := s.fixes[role]; id != "" {
			s.line("unfix %s", id)
		}
		delete(s.fixes, role)
	}
}

// fix replaces the fix in a role, or for an empty text only removes it.
func (s *sequence) fix(role, text string) {
	s.unfix(role)
	if text != "" {
		s.fixes[role] = s.name(role)
		s.line("fix %s %s", s.fixes[role], text)
	}
}

func (s *sequence) slab() {
	s.line("region slab block %s %s INF INF INF INF units box", s.number(0.2, 2), s.number(3, 5))
}

func (s *sequence) thermometer() {
	s.line("compute t %s", s.pick("all temp/com", "some temp", "all temp/partial 1 1 0", "all temp"))
}

func (s *sequence) perAtom() {
	text := s.pick("all pe/atom", "all ke/atom", "some ke/atom", "all coord/atom cutoff 1.4 group few")
	s.counts = strings.Contains(text, "coord")
	if s.counts { // LAMMPS would count ghosts that have not followed the box
		s.unfix("box")
	}
	s.line("compute e %s", text)
}

// thermo has c_t before press, which in LAMMPS would else use the value that a fix took earlier in the step.
func (s *sequence) thermo() {
	s.extra = s.pick("", "elapsed", "enthalpy ke", "econserve")
	s.line("thermo_style custom step time atoms c_t temp pe etotal press pxx vol xlo c_sum v_x %s", s.extra)
	s.line("thermo_modify format float %%.14g %s", s.pick("", "", "norm no", "temp t"))
}

// define gives all that a restart file or a data file lacks.
func (s *sequence) define() {
	s.fixes, s.dumped = map[string]string{}, false
	s.slab()
	s.line("region ball sphere 3 3 3 2 units box\nregion both union 2 slab ball")
	s.line("group some id 1:300:2\ngroup few id 1:300:5")
	s.thermometer()
	s.perAtom()
	s.line("compute sum all reduce sum c_e\nvariable x equal temp*2+time\nthermo %d", 2+s.IntN(6))
	s.thermo()
	s.integrator()
}

func (s *sequence) integrator() {
	text := s.pick("nve", "nve", "nve", "nvt temp 0.7 0.9 0.4", "npt temp 0.8 0.7 0.5 iso 0.5 1 3",
		"npt temp 0.8 0.8 0.5 aniso 1 1 3", "nph iso 1 1 3", "nph z 1 2 3")
	s.barostat = strings.HasPrefix(text, "np")
	if s.barostat {
		s.unfix("box")
	}
	s.fix("move", "all "+text)
}

func (s *sequence) resizer() {
	if !s.barostat && !s.counts {
		s.fix("box", s.pick("", "all press/berendsen iso 1 1 5", fmt.Sprintf("all deform %s %s units box",
			s.pick("1", "3"), s.pick("x scale 1.02", "y erate 0.2", "z delta -0.05 0.1", "x vel 0.9", "y trate 0.2"))))
	}
}

// runs writes one or more in a row, and then prints what they leave.
func (s *sequence) runs() {
	steps := 1 + s.IntN(11)
	switch kind := s.IntN(8); {
	case kind == 0:
		s.line("run 0")
	case kind == 1:
		s.line("variable first equal $(step)\nvariable last equal $(step+%d)", 2*steps)
		s.line("%s", strings.Repeat(fmt.Sprintf("run %d start ${first} stop ${last}\n", steps), 2))
	case kind == 2:
		s.line("run %d start $(step) stop $(step+%[1]d) %s every %d \"print '$(step) $(pe:%%.12g)' append says.txt\"",
			steps, s.pick("", "pre no"), 2+s.IntN(3))
	case kind == 3 && s.fixes["box"] == "":
		s.line("run %d\nvariable x equal temp*%s\nrun %[1]d pre no", steps, s.number(1, 2))
	case kind == 4:
		s.line("run $(step+%d) upto", steps)
	default:
		s.line("run %d", steps)
	}
	s.some(`print "$(pe:%.12g) $(press:%.12g) $(temp:%.12g) $(c_t:%.12g) $(v_x:%.12g)" append says.txt`)
}

func (s *sequence) minimize() {
	for s.extra == "econserve" { // LAMMPS would read memory that no run has set
		s.thermo()
	}
	s.line("min_style %s\nminimize 0 0 %d 100", s.pick("cg", "cg", "fire"), 1+s.IntN(6))
	s.line("velocity all create 0.8 %d", s.seed())
}

func (s *sequence) undump() {
	if s.dumped {
		s.line("undump d")
	}
	s.dumped = false
}

func (s *sequence) dump() {
	s.undump()
	s.line("dump d few custom %d %s.txt id x iy fz c_e\ndump_modify d sort id format float %%.12g",
		2+s.IntN(7), s.name("dump"))
	s.dumped = true
}

func (s *sequence) average() {
	s.fix("average", fmt.Sprintf(`all ave/time %s c_t v_x %s file %s.txt format " %%.12g"`,
		s.pick("1 5 5", "2 3 8", "1 1 4", "3 2 6"), s.pick("", "ave running", "ave window 2", "start 9"),
		s.name("mean")))
}

func (s *sequence) reset() {
	s.undump()
	s.unfix("average", "print")
	s.line("reset_timestep %d %s", s.IntN(40), s.pick("", "", "time 1.5"))
}

func (s *sequence) reload() {
	file := s.name("state")
	if s.IntN(2) == 0 {
		s.line("write_restart %s\nclear\nread_restart %[1]s", file)
	} else {
		s.line("write_data %s pair ij\nclear\npair_style lj/cut 2.2\nread_data %[1]s", file)
	}
	s.define()
}

func (s *sequence) redefine() {
	switch s.IntN(6) {
	case 0:
		s.line("region slab delete")
		s.slab()
	case 1:
		s.line("uncompute t")
		s.thermometer()
		s.thermo() // LAMMPS's table keeps its old layout otherwise
	case 2:
		s.line("uncompute e")
		s.perAtom()
	case 3:
		s.line("uncompute %s", s.pick("thermo_temp\ncompute thermo_temp some temp",
			"thermo_press\ncompute thermo_press all pressure NULL virial", "thermo_pe\ncompute thermo_pe all pe pair"))
	case 4:
		s.line("variable x equal %s", s.pick("ke+dt", "count(all,both)", "xcm(some,x)+time", "lx*c_t"))
	default:
		s.line("group few clear\ngroup few region %s", s.pick("slab", "both"))
	}
}

func (s *sequence) edit() {
	s.line("%s", s.pick("change_box all x scale 1.01 remap", "change_box all z delta -0.1 0.15 units box",
		"displace_atoms all move 0.4 -0.3 0.2 units box", "velocity all scale 0.9", "set region both type 2",
		"pair_coeff 1 2 "+s.number(0.7, 1.1)+" 1", "mass 2 "+s.number(1, 2), "timestep "+s.number(0.002, 0.005),
		"neighbor "+s.number(0.1, 0.4)+" bin", "write_data "+s.name("data"), "write_restart "+s.name("restart"),
		s.pick("restart 0", "restart 3 one two", "restart 5 one two")))
}

func (s *sequence) look() {
	s.line("%s", s.pick(
		`print "$(step) $(time:%.12g) $(lx:%.12g) $(bound(all,xmin):%.12g) $(xcm(some,y):%.12g)" append says.txt`,
		`print "$(count(all,both)) $(vcm(few,x):%.12g) $(gyration(some):%.12g)" append says.txt`,
		"write_dump few custom "+s.name("now")+".txt id x ix vy modify sort id format float %.12g",
		`print "variable kept equal $(lx:%.6f)" file kept.inc`+"\ninclude kept.inc\n"+
			`print "${kept}" append says.txt`))
}

func sequenceScript(seed int) string {
	s := &sequence{author: author{Rand: rand.New(rand.NewPCG(uint64(seed), 25))}}
	s.line("lattice fcc 0.85 origin 0.01 0.01 0.01\nregion box block 0 4 0 3 0 3")
	s.line("create_box 2 box\ncreate_atoms 1 box")
	s.line("mass * 1\nset group all type/fraction 2 0.3 %d\npair_style lj/cut 2.2\npair_coeff * * 1 1", s.seed())
	s.line("displace_atoms all random 0.06 0.06 0.06 %d units box\nvelocity all create 0.8 %d", s.seed(), s.seed())
	s.define()
	commands := []func(){
		s.runs, s.runs, s.runs, s.runs, s.minimize, s.integrator, s.resizer, s.dump, s.average, s.reset, s.reload,
		s.redefine, s.redefine, s.edit, s.edit, s.look, s.look, s.thermo,
		func() {
			s.fix("heat", s.pick("", "all temp/rescale 2 0.8 1 0.01 0.7", "some temp/berendsen 0.7 0.9 0.2",
				"all momentum 3 linear 1 1 0", "all viscous 0.2"))
		},
		func() {
			s.fix("push", s.pick("", "all addforce 0.3 0 0 region slab", "some setforce NULL 0 NULL region both"))
		},
		func() {
			s.fix("print", fmt.Sprintf(`all print %d "$(step) $(v_x:%%.12g)" screen no title t file %s.txt`,
				2+s.IntN(4), s.name("lines")))
		},
	}
	for range 30 {
		commands[s.IntN(len(commands))]()
	}
	s.line("run 5")
	return s.String()
}

// MDSYNC_SEQUENCES sets the number of scripts.
func TestDeviceAgreesOnRandomSequences(t *testing.T) {
	t.Parallel()
	count := 12
	if full && !onGPU && !tagged("mpi") {
		count = 500
	}
	for seed := range atoi(cmp.Or(os.Getenv("MDSYNC_SEQUENCES"), fmt.Sprint(count))) {
		script, ranks, strategy := sequenceScript(seed), 1+seed%3, of("async full reduce selective")[seed/3%4]
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			ours, theirs := runInBoth(t, script, ranks, strategy)
			written := func(f folder) []string { // LAMMPS leaves an empty file for a dump that saw no run
				return slices.DeleteFunc(must(filepath.Glob(f.file("*.txt"))),
					func(path string) bool { return read(path) == "" })
			}
			if !slices.EqualFunc(written(ours), written(theirs), func(a, b string) bool {
				agreeInWords(t, read(a), read(b), doubleLJ.value)
				return filepath.Base(a) == filepath.Base(b)
			}) {
				t.Errorf("wrote %q, want %q", written(ours), written(theirs))
			}
		})
	}
}
