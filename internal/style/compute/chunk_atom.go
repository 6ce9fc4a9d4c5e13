package compute

import (
	"math"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/peratom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/style"
	"github.com/mdsync/mdsync/internal/style/algebra"
	"github.com/mdsync/mdsync/md"
)

var _ = style.About{
	Name: "chunk/atom",
	Arguments: "`bin/1d`, `bin/2d`, `bin/3d`, `bin/sphere`, `bin/cylinder` or `type`; " +
		"`region`, `nchunk`, `ids`, `discard`, `bound`, `pbc`, `units`",
	Values: "The number of each atom's chunk, or 0",
}.RegisterCompute(newChunkAtom)

// chunkAtom cuts the box into layers along up to three axes, into shells, or both, or it goes by type.
// The chunks are numbered with the shell varying slowest, and the last of the axes fastest.
type chunkAtom struct {
	types   int // or 0 for bins
	layers  []layering
	shells  shells
	bounds  [3][2]*float64 // of the layers, or nil for the box's faces
	reduced bool           // lengths are shares of the box's
	discard string
	nchunk  string // once, every, or empty to go by whether the box changes
	ids     string
	region  *atom.Region
	stored  *atom.Column // the ids, unless they are found at every step

	laidFor             md.Box  // the box that the bins were laid out for; empty before that
	provisional         float64 // 1 if that was in a run whose bins follow the box
	assigned            float64 // 1 once ids are stored for good
	heldFrom, heldUntil int64
}

// layering is the layers along one axis. One of their faces lies at the origin.
type layering struct {
	axis          int
	anchor        string // lower, center or upper, in place of the origin
	origin, width float64
}

// shells lie around a point, or around a line along the layers' axis.
type shells struct {
	count        int // 0 for none
	centre       md.Vec
	across       []int // the axes along which the distance is taken
	inner, outer float64
	nearest      bool // to an image of the centre
}

func newChunkAtom(d *style.Definition) style.Compute {
	c := &chunkAtom{discard: "mixed", ids: "every"}
	switch kind := d.OneOf("bin/1d", "bin/2d", "bin/3d", "bin/sphere", "bin/cylinder", "type"); kind {
	case "type":
		c.types = d.TypeCount()
	case "bin/sphere":
		c.readShells(d, 0, 1, 2)
	case "bin/cylinder":
		c.readLayers(d)
		c.readShells(d, slices.DeleteFunc([]int{0, 1, 2}, func(a int) bool { return a == c.layers[0].axis })...)
	default:
		for range kind[len("bin/")] - '0' {
			c.readLayers(d)
		}
	}
	unit := d.Spacing
	d.Options(map[string]func(){
		"region":   func() { d.Region(&c.region) },
		"nchunk":   func() { c.nchunk = d.OneOf("once", "every") },
		"ids":      func() { c.ids = d.OneOf("once", "nfreq", "every") },
		"discard":  func() { c.discard = d.OneOf("yes", "no", "mixed") },
		"pbc":      func() { c.shells.nearest = d.Yes() },
		"compress": d.No,
		"limit":    func() { d.OneOf("0") },
		"bound": func() {
			bounds := &c.bounds[d.Axis()]
			for side, face := range []string{"lower", "upper"} {
				bounds[side] = nil
				if !d.Take(face) {
					bounds[side] = new(d.Float("a bound or " + face))
				}
			}
		},
		"units": func() {
			c.reduced, unit = d.Take("reduced"), md.Vec{1, 1, 1}
			if !c.reduced {
				unit = d.Unit()
			}
		},
	})
	c.scale(unit)
	if c.ids != "every" {
		c.stored = d.AddColumn("chunk", 1, nil)
	}
	c.Count(d.Box())
	lo, hi := &c.laidFor.Lo, &c.laidFor.Hi
	d.Saves(&lo[0], &lo[1], &lo[2], &hi[0], &hi[1], &hi[2], &c.provisional, &c.assigned)
	return c
}

func (c *chunkAtom) readLayers(d *style.Definition) {
	l := layering{axis: d.Axis()}
	if d.More() && slices.Contains([]string{"lower", "center", "upper"}, d.Left[0]) {
		l.anchor = d.Word("an origin")
	} else {
		l.origin = d.Float("lower, center, upper or a coordinate")
	}
	l.width = d.Positive("a thickness")
	if slices.ContainsFunc(c.layers, func(other layering) bool { return other.axis == l.axis }) {
		fault.Raisef("%c comes a second time", 'x'+l.axis)
	}
	if l.axis >= d.Space().Dimensions() {
		fault.Raisef("two dimensions have no layers along z")
	}
	c.layers = append(c.layers, l)
}

func (c *chunkAtom) readShells(d *style.Definition, across ...int) {
	s := &c.shells
	for _, axis := range across {
		s.centre[axis] = d.Float("a coordinate of the centre")
	}
	s.across, s.inner, s.outer = across, d.NonNegative("the inner radius"), d.Positive("the outer radius")
	s.count = int(d.Int("a number of shells", 1, style.MaxChunks))
	if s.inner >= s.outer {
		fault.Raisef("the inner radius must be below the outer")
	}
	if d.Space().Flat && s.centre[2] != 0 {
		fault.Raisef("two dimensions need z = 0")
	}
}

func (c *chunkAtom) scale(unit md.Vec) {
	for k := range c.layers {
		l := &c.layers[k]
		l.origin, l.width = l.origin*unit[l.axis], l.width*unit[l.axis]
		for _, bound := range c.bounds[l.axis] {
			if bound != nil {
				*bound *= unit[l.axis]
			}
		}
	}
	c.shells = c.shells.scaled(md.Vec{}, unit)
}

// scaled takes the radii in the unit of their first axis.
func (s shells) scaled(origin, unit md.Vec) shells {
	for _, axis := range s.across {
		s.centre[axis] = origin[axis] + float64(s.centre[axis]*unit[axis])
	}
	if s.count > 0 {
		s.inner, s.outer = s.inner*unit[s.across[0]], s.outer*unit[s.across[0]]
	}
	return s
}

// span returns the lowest face of the layers that cover a box, and how many they are.
func (c *chunkAtom) span(l layering, box md.Box) (lowest float64, count int) {
	ends := [2]float64{box.Lo[l.axis], box.Hi[l.axis]}
	if c.reduced {
		ends = [2]float64{0, 1}
	}
	for side, bound := range c.bounds[l.axis] {
		if bound != nil {
			ends[side] = *bound
		}
	}
	origins := map[string]float64{"": l.origin, "lower": ends[0], "center": (ends[0] + ends[1]) / 2, "upper": ends[1]}
	origin := origins[l.anchor]
	// As in LAMMPS, whole layers are counted from the origin towards each end, and one is added if that falls short.
	face := func(end float64) float64 { return origin + float64(math.Trunc((end-origin)*(1/l.width))*l.width) }
	lowest, highest := face(ends[0]), face(ends[1])
	if lowest > ends[0] {
		lowest -= l.width
	}
	if highest < ends[1] {
		highest += l.width
	}
	layers := math.Floor((highest-lowest)/l.width + 0.5)
	if ends[0] >= ends[1] || layers < 1 {
		fault.Raisef("along %c, the bounds from %v to %v hold no layer", 'x'+l.axis, ends[0], ends[1])
	}
	return lowest, int(min(layers, style.MaxChunks+1))
}

func (c *chunkAtom) Count(box md.Box) int {
	count := max(c.types, c.shells.count, 1)
	for _, l := range c.layers {
		_, layers := c.span(l, box)
		count *= layers
		if count > style.MaxChunks {
			fault.Raisef("the bins are more than the limit of %d", style.MaxChunks)
		}
	}
	return count
}

func (c *chunkAtom) Coordinates() int         { return len(c.layers) + min(c.shells.count, 1) }
func (c *chunkAtom) Columns() (int, md.Needs) { return 1, md.Needs{} }

func (c *chunkAtom) Start(s *style.Resolver) {
	c.heldFrom, c.heldUntil = 0, -1
	if c.ids == "once" && !c.laidOnce(s.Step) {
		fault.Raisef("ids once needs nchunk once, since the bins would change with the box")
	}
}

func (c *chunkAtom) laidOnce(s *style.Step) bool {
	// As in LAMMPS, the volume of a type's chunk stays that of the first run's box.
	return c.nchunk == "once" || c.nchunk == "" && (c.reduced || c.types > 0 || !s.BoxChanges())
}

func (c *chunkAtom) SetUp(s *style.Step) {
	c.layOut(s)
	if c.ids == "once" && c.assigned == 0 {
		c.Evaluate(s, 0)
	}
}

func (c *chunkAtom) Hold(from, until int64) {
	if c.heldUntil < from {
		c.heldFrom = from
	}
	c.heldUntil = max(c.heldUntil, until)
}

func (c *chunkAtom) held(step int64) bool { return c.heldFrom < step && step <= c.heldUntil }

// layOut returns the shells in the box's own units.
func (c *chunkAtom) layOut(s *style.Step) shells {
	once := c.laidOnce(s)
	if c.laidFor == (md.Box{}) || (!once || c.provisional != 0) && !c.held(s.Number) {
		c.laidFor, c.provisional = s.Box(), weight(!once)
	}
	if err := fault.Try(func() { c.Count(c.laidFor) }); err != nil {
		s.Failf("%w", err)
	}
	if c.reduced {
		return c.shells.scaled(c.laidFor.Lo, c.laidFor.Edges())
	}
	return c.shells
}

func (c *chunkAtom) Chunks(s *style.Step) style.Chunks {
	around := c.layOut(s)
	box, laidFor, count := c.laidFor, c.laidFor, c.Count(c.laidFor)
	if c.reduced && c.types == 0 {
		box = s.Box()
	}
	volume, length := s.Space.Volume(box), 1.0
	for _, l := range c.layers {
		length = l.width
		if c.reduced {
			length *= box.Edges()[l.axis]
		}
		volume *= length / box.Edges()[l.axis]
	}
	perShell := count / max(around.count, 1)
	radius := func(shell int) float64 {
		return around.inner + float64(shell)*(around.outer-around.inner)/float64(around.count)
	}
	chunks := style.Chunks{Count: count, Volume: func(int) float64 { return volume }}
	chunks.Centre = func(chunk int) (centre []float64) {
		rest := chunk
		for _, l := range slices.Backward(c.layers) {
			lowest, layers := c.span(l, laidFor)
			centre, rest = slices.Insert(centre, 0, lowest+float64((float64(rest%layers)+0.5)*l.width)), rest/layers
		}
		if around.count > 0 {
			centre = slices.Insert(centre, 0, (radius(rest)+radius(rest+1))/2)
		}
		return centre
	}
	if around.count > 0 {
		dimensions := float64(len(around.across))
		size := map[float64]float64{2: math.Pi * length, 3: 4.0 / 3 * math.Pi}[dimensions]
		chunks.Volume = func(chunk int) float64 {
			shell := chunk / perShell
			return size * (math.Pow(radius(shell+1), dimensions) - math.Pow(radius(shell), dimensions))
		}
	}
	return chunks
}

func (c *chunkAtom) Evaluate(s *style.Step, _ int) {
	if c.assigned != 0 || c.ids == "nfreq" && c.held(s.Number) {
		recallChunk{}.run(s, atom.AllGroup, c.stored)
		return
	}
	if c.types > 0 {
		algebra.PropertyNamed("type")(s, s.Group)
	} else {
		c.bin(s)
	}
	algebra.Confine(s, c.region)
	if c.stored != nil {
		storeChunk{}.run(s, atom.AllGroup, c.stored)
	}
	if c.ids == "once" {
		c.assigned = 1
	}
}

func (c *chunkAtom) bin(s *style.Step) {
	around, box := c.layOut(s), s.Box()
	k := findLayer{lo: box.Lo, hi: box.Hi, periods: s.Space.Periods(box), scale: md.Vec{1, 1, 1}}
	shell := findShell{lo: k.lo, hi: k.hi, periods: k.periods, stride: 1}
	for _, l := range slices.Backward(c.layers) {
		a := l.axis
		lowest, layers := c.span(l, c.laidFor)
		k.lowest[a], k.perWidth[a], k.last[a], k.stride[a] = lowest, 1/l.width, float64(layers-1), shell.stride
		k.dropsBelow[a] = c.discard == "yes" || c.discard == "mixed" && c.bounds[a][0] != nil
		k.dropsAbove[a] = c.discard != "no" // LAMMPS does so even with no upper bound, whatever its manual says
		shell.stride *= float64(layers)
		if c.reduced {
			k.shift[a], k.scale[a] = box.Lo[a], 1/box.Edges()[a]
			k.lo[a], k.hi[a], k.periods[a] = 0, 1, math.Ceil(min(k.periods[a], 1))
		}
	}
	k.run(s, s.Group)
	if around.count == 0 {
		return
	}
	for _, axis := range around.across {
		shell.weight[axis] = 1
	}
	shell.centre, shell.inner, shell.last = around.centre, around.inner, float64(around.count-1)
	shell.perWidth = float64(around.count) / (around.outer - around.inner)
	shell.nearest, shell.drops = around.nearest, c.discard == "yes"
	shell.run(s, s.Group)
}

// findLayer puts an atom that is beyond the layers in the nearest, or in no chunk. An axis with none has no stride.
type findLayer struct {
	shift, scale, lo, hi, periods  md.Vec
	lowest, perWidth, last, stride md.Vec
	dropsBelow, dropsAbove         [3]bool
}

//mdsync:kernel
func (k findLayer) Atom(x peratom.Position, chunk *peratom.Result) {
	number := 1.0
	for a := range 3 {
		at := (x[a] - k.shift[a]) * k.scale[a]
		if at < k.lo[a] {
			at += k.periods[a]
		}
		if at >= k.hi[a] {
			at -= k.periods[a]
		}
		layer := math.Floor((at - k.lowest[a]) * k.perWidth[a])
		if layer < 0 && k.dropsBelow[a] || layer > k.last[a] && k.dropsAbove[a] {
			return
		}
		if layer > k.last[a] {
			layer = k.last[a]
		}
		if layer > 0 {
			number += layer * k.stride[a]
		}
	}
	*chunk = number
}

// findShell goes on from findLayer, and treats an atom that is beyond the shells likewise.
type findShell struct {
	lo, hi, periods, centre, weight md.Vec
	inner, perWidth, last, stride   float64
	nearest, drops                  bool
}

//mdsync:kernel
func (k findShell) Atom(x peratom.Position, chunk *peratom.Operand) {
	square := 0.0
	for a := range 3 {
		at := x[a]
		if at < k.lo[a] {
			at += k.periods[a]
		}
		if at >= k.hi[a] {
			at -= k.periods[a]
		}
		d := k.weight[a] * (at - k.centre[a])
		if k.nearest && k.periods[a] > 0 {
			d -= k.periods[a] * math.Floor(d/k.periods[a]+0.5)
		}
		square += d * d
	}
	shell := math.Floor((math.Sqrt(square) - k.inner) * k.perWidth)
	if *chunk == 0 || k.drops && (shell < 0 || shell > k.last) {
		*chunk = 0
		return
	}
	if shell > k.last {
		shell = k.last
	}
	if shell > 0 {
		*chunk += shell * k.stride
	}
}

type (
	storeChunk  struct{}
	recallChunk struct{}
)

//mdsync:kernel
func (storeChunk) Atom(chunk peratom.Result, stored *peratom.PerAtomScalar) { *stored = chunk }

//mdsync:kernel
func (recallChunk) Atom(stored peratom.PerAtomScalar, chunk *peratom.Result) { *chunk = stored }
