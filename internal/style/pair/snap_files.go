package pair

import (
	"fmt"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/text/words"
)

// snapSettings is a .snapparam file.
type snapSettings struct {
	levels                             int
	scale, turn, start                 float64
	quadratic                          bool
	fades, rises, fromZero, normalised bool
	riseMiddles, riseHalves            []float64 // by element
}

func readSNAPSettings(f file, elements int) snapSettings {
	s := snapSettings{levels: -1, turn: 0.99363, fades: true, fromZero: true}
	var args words.List
	flag := func() bool { return args.Int("0 or 1", 0, 1) == 1 }
	each := func(read func(string) float64) (values []float64) {
		for range elements {
			values = append(values, read("a value for each element"))
		}
		return values
	}
	oneDensity := func() {
		if flag() {
			fault.Raisef("it is not supported: all elements must add to one density")
		}
	}
	keywords := map[string]func(){
		"twojmax": func() { s.levels = int(args.Int("2J", 0, potential.MaxLevel)) },
		"rcutfac": func() { s.scale = args.Positive("a factor") },
		"rfac0":   func() { s.turn = args.Positive("a factor") },
		"rmin0":   func() { s.start = args.Float("a distance") },
		"sinner":  func() { s.riseMiddles = each(args.Float) },
		"dinner":  func() { s.riseHalves = each(args.Positive) },

		"switchflag":      func() { s.fades = flag() },
		"switchinnerflag": func() { s.rises = flag() },
		"bzeroflag":       func() { s.fromZero = flag() },
		"bnormflag":       func() { s.normalised = flag() },
		"quadraticflag":   func() { s.quadratic = flag() },
		"chemflag":        oneDensity,

		// These change no result here.
		"wselfallflag":   func() { flag() },
		"chunksize":      args.Skip(1),
		"parallelthresh": args.Skip(1),
		"diagonalstyle":  func() { args.OneOf("3") },
	}
	for args.Left, _ = f.Words(); args.More(); args.Left, _ = f.Words() {
		f.Check(fault.Try(func() { args.Options(keywords) }))
	}
	switch {
	case s.levels < 0 || s.scale == 0:
		f.Failf("the file ends without both rcutfac and twojmax")
	case s.rises != (s.riseMiddles != nil) || s.rises != (s.riseHalves != nil):
		f.Failf("switchinnerflag 1, sinner and dinner go together")
	}
	return s
}

// snapElement is part of a .snapcoeff file.
type snapElement struct {
	radius, weight float64
	coefficients   []float64 // as the file lists them
}

// readSNAPElements returns the named ones.
func readSNAPElements(f file, settings snapSettings, names []string) []snapElement {
	if f.energy != 1 {
		f.Failf("SNAP's coefficients are not converted to other units")
	}
	counts, elements := f.line(2, "the numbers of elements and of coefficients"), make([]snapElement, len(names))
	inFile, components := f.Int(counts[0], 1, potential.MaxTypes), len(potential.Components(settings.levels))
	each, kind := 1+components, "linear"
	if settings.quadratic {
		each, kind = each+components*(components+1)/2, "quadratic"
	}
	if given := f.Int(counts[1], 1, 1<<30); given != each {
		f.Failf("there are %d coefficients, and %s SNAP with twojmax %d has %d", given, kind, settings.levels, each)
	}
	for range inFile {
		head := f.line(3, "an element, its radius and its weight")
		element, place := snapElement{radius: f.Float(head[1]), weight: f.Float(head[2])}, slices.Index(names, head[0])
		if place >= 0 && elements[place].coefficients != nil {
			f.Failf("%s comes a second time", head[0])
		}
		for k := range each {
			element.coefficients = append(element.coefficients,
				f.Float(f.line(1, fmt.Sprintf("coefficient %d of %.40s", k+1, head[0]))[0]))
		}
		if place >= 0 {
			elements[place] = element
		}
	}
	if rest, _ := f.Words(); len(rest) > 0 {
		f.Failf("there are more elements than the %d that the file announces", inFile)
	}
	if missing := slices.IndexFunc(elements, func(e snapElement) bool { return e.coefficients == nil }); missing >= 0 {
		f.Failf("the file ends without element %s", names[missing])
	}
	return elements
}
