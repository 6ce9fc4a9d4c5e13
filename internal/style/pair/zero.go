package pair

import "github.com/mdsync/mdsync/internal/text/words"

// No forces: only lists, for the styles that look at neighbours.
func init() {
	nothing := function{
		name: "zero", mix: func(mixRule, []float64, []float64) []float64 { return nil },
		formula: func(parameters) formula { return formula{at: func(float64) (energy, force float64) { return 0, 0 }} },
	}
	about := nothing.about()
	about.Settings += ", [`nocoeff`]"
	about.register(func() style { return &zero{functionStyle: nothing.start()} })
}

type zero struct {
	*functionStyle
	ignores bool // the words of pair_coeff, which are then another style's
}

func (z *zero) settings(args *words.List) {
	z.functionStyle.settings(args)
	args.Take("full")
	z.ignores = args.Take("nocoeff")
	args.Take("full")
}

func (z *zero) coeff(c *Context, pairs []Types, args *words.List) []Types {
	if z.ignores {
		args.Rest()
	}
	return z.functionStyle.coeff(c, pairs, args)
}
