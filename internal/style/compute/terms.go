package compute

import (
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/style"
)

// terms is which parts of an energy or a stress count.
type terms struct{ kinetic, pair, fixes bool }

// readTerms reads the keywords to the end. With none, all count.
// There are no bonds or charges, and fixes add only to the whole system's energy.
func readTerms(d *style.Definition, ofStress bool) terms {
	t := terms{kinetic: !d.More(), pair: !d.More(), fixes: !d.More()}
	options := map[string]func(){"pair": func() { t.pair = true }, "fix": func() { t.fixes = true }}
	for _, absent := range []string{"bond", "angle", "dihedral", "improper", "kspace"} {
		options[absent] = func() {}
	}
	if ofStress {
		options["ke"], options["virial"] = func() { t.kinetic = true }, options["pair"]
	}
	d.Options(options)
	return t
}

func needAll(d *style.Definition) {
	if d.Group != atom.AllGroup {
		fault.Raisef("%s is for the group all", d.Style)
	}
}

// weight returns 1 for a term that counts, and else 0.
func weight(counts bool) float64 { return float64(peratom.Flag(counts)) }
