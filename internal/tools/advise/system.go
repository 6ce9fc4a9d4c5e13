package advise

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/input/datafile"
	"github.com/mdsync/mdsync/internal/input/lammps"
	"github.com/mdsync/mdsync/internal/input/system"
	"github.com/mdsync/mdsync/internal/style/kokkos"
	"github.com/mdsync/mdsync/internal/text/textfile"
)

// topology is what decides the arrays and their widths.
type topology struct {
	atomStyles []string         // several for hybrid
	named      bool             // the script has said which
	counts     map[string]int64 // as a data file's header names them
	copies     int64            // that replicate has made, or 0
	onGPU      bool             // the atom style is
	restarted  bool
	geometry
}

func (t *topology) has(style string) bool { return slices.Contains(t.atomStyles, style) }

func (o *outline) readSystem() {
	switch o.word(0) {
	case "atom_style":
		o.atomStyle(o.at.Words[1:])
	case "read_data":
		o.readData(o.word(1))
		fallthrough
	case "create_box":
		o.box = o.extentOf(o.regions[o.word(2)])
		if !o.onGPU {
			o.refuse(o.place(), "Kokkos needs an atom style with the suffix /kk, so add -sf kk to the command")
		}
		for k, word := range o.at.Words {
			count, err := textfile.Int(o.word(k+1), 0, system.MaxID)
			if err == nil && strings.HasPrefix(word, "extra/") {
				o.counts[strings.ReplaceAll(word, "/", " ")] = count
			}
		}
	case "read_restart":
		o.step, o.restarted, o.counts["unknown"] = -1, true, 1
		if !o.named {
			o.Assume(fmt.Sprintf("%v: the restart file has atomic atoms, and no styles but those that the script sets",
				o.place()))
		}
	case "dimension":
		o.flat = o.word(1) == "2"
	case "lattice":
		o.readLattice()
	case "molecule":
		o.readMolecule()
	case "delete_atoms":
		o.counts["deleted"] = 1
	case "create_atoms":
		o.createAtoms()
	case "replicate":
		o.copies = max(o.copies, 1) * min(o.integer(o.word(1), 1), 1<<10) *
			min(o.integer(o.word(2), 1), 1<<10) * min(o.integer(o.word(3), 1), 1<<10) % (1 << 31)
	}
}

func (o *outline) atomStyle(words []string) {
	o.atomStyles, o.named = nil, true
	o.onGPU = o.suffix || strings.Contains(wordOf(words, 0), "/kk")
	o.state("atom style", "atom_style "+strings.Join(words, " "))
	for k, word := range words {
		name := accelerator.ReplaceAllString(word, "")
		if _, known := o.release.Lookup("atom", name); k > 0 && (!known || wordOf(words, 0) != "hybrid") {
			continue
		}
		if _, known := o.release.Lookup("atom", name); !known && o.build == nil {
			o.Assume(fmt.Sprintf("atom_style %.40s, which is not in the build that was measured, "+
				"has a /kk form and the arrays of atomic", name))
		} else if style, _ := o.lookUp("atom", name+"/kk"); !style.OnGPU && name != lammps.Unknown {
			o.refuse(o.place(), "atom_style %.40s has no /kk form, and Kokkos needs one", name)
		}
		o.atomStyles = append(o.atomStyles, name)
	}
}

// locate returns the path of a file that the script names.
func (o *outline) locate(name string) string {
	if o.noFiles {
		return ""
	}
	if o.options.Job != nil {
		return o.options.Job.Locate(name)
	}
	return textfile.Beside(o.path, name)
}

func (o *outline) readData(name string) {
	path := o.locate(name)
	header, read := o.headers[name]
	if !read {
		header, _ = textfile.Parse(path, datafile.ReadHeader) // one that cannot be read has no counts
		o.headers[name] = header
	}
	if header.Counts == nil {
		o.Assume(fmt.Sprintf("%v: the data file, which cannot be read, has a typical topology for its atom style",
			o.place()))
	}
	o.reads(path)
	for what, count := range header.Counts {
		o.counts[what] += min(count, 1<<40)
	}
	if header.Counts == nil {
		o.counts["unknown"] = 1
	}
	if _, known := o.release.Lookup("atom", header.AtomStyle); known && !o.named {
		o.atomStyle([]string{header.AtomStyle})
	}
}

// most guesses how many entries of a kind the fullest atom has, from the header's mean.
func (o *outline) most(list kokkos.Mask) float64 {
	mean := func(what string) float64 {
		if o.counts["bonds"] == 0 {
			_, used := o.forces[what]
			return map[bool]float64{true: 1}[used]
		}
		return float64(o.counts[what+"s"]) / float64(o.counts["atoms"])
	}
	branched := mean("dihedral") > 0
	if list == kokkos.Special {
		near := map[bool]float64{true: 14, false: 1}[branched]
		if !branched && mean("bond") > 0 {
			near = map[bool]float64{true: 2, false: 4}[mean("bond") < 0.7] // water, or chains
		}
		return near + float64(o.counts["extra special per atom"])
	}
	what := list.String()
	most := math.Ceil(mean(what))
	if most > 0 && branched {
		most = map[string]float64{"bond": 4, "angle": 6, "dihedral": 14, "improper": 1}[what]
	} else if most > 0 && what == "bond" {
		most = 2
	}
	return most + float64(o.counts["extra "+what+" per atom"])
}

// widths returns the bytes a slot for each bit of a mask.
func (o *outline) widths() (widths [32]float64) {
	for _, name := range append([]string{"atomic"}, o.atomStyles...) {
		var own [32]float64
		style, _ := o.release.Lookup("atom", name)
		for _, array := range style.Arrays {
			bytes := float64(array.Bytes)
			if array.Listed {
				bytes *= o.most(array.Mask)
				o.Assume(
					"the fullest atom has as many bonds, angles and the like as is typical for the data file's counts",
				)
			}
			own[bits.TrailingZeros32(uint32(array.Mask))] += bytes
		}
		for bit, bytes := range own {
			widths[bit] = max(widths[bit], bytes)
		}
	}
	return widths
}
