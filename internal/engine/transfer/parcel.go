package transfer

import (
	"slices"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/md"
)

// Request is one observer's needs at one step.
type Request struct {
	Asker string
	md.Needs
}

// Share is one rank's part of some sums. Once it is reduced, Values holds the whole.
type Share struct {
	Values   []float64
	Additive int     // the leading values. The rest are maxima
	Mirror   *Mirror // where they are landing, unless the host has them already
}

// Collect takes the values from a mirror that has landed.
func (s *Share) Collect() {
	if s.Mirror != nil {
		s.Values, s.Mirror = slices.Clone(atom.View[float64](s.Mirror.Data)), nil
	}
}

// Parcel is one rank's data for one output step. It can be read once it has landed.
type Parcel struct {
	Owned  int
	Arrays atom.Arrays
	// Computed holds per-atom computes' results, by the name that a dump gives them.
	Computed map[string][]byte
	// Masses is set when the kinetic sums are left to the host.
	Masses []float64

	Shares []*Share // of fixes and computes

	sums    *Mirror
	mirrors []*Mirror
}

// AddField puts a field's owned atoms in the parcel.
func (p *Parcel) AddField(field md.Field, mirror *Mirror, width int) {
	p.hold(mirror)
	p.Arrays.Put(field, mirror.Data[:p.Owned*width])
}

// AddComputed puts a per-atom compute's result in the parcel.
func (p *Parcel) AddComputed(name string, mirror *Mirror, owned int) {
	p.hold(mirror)
	if p.Computed == nil {
		p.Computed = map[string][]byte{}
	}
	p.Computed[name] = mirror.Data[:owned*atom.Width(atom.Result)]
}

// AddShare puts a style's sums in the parcel.
func (p *Parcel) AddShare(share *Share) {
	p.Shares = append(p.Shares, share)
	if share.Mirror != nil {
		p.hold(share.Mirror)
	}
}

// AddSums puts the device's sums in the parcel.
func (p *Parcel) AddSums(mirror *Mirror) {
	p.hold(mirror)
	p.sums = mirror
}

func (p *Parcel) hold(mirror *Mirror) {
	mirror.holders++
	p.mirrors = append(p.mirrors, mirror)
}

// Landed reports whether every copy has finished.
func (p *Parcel) Landed() bool {
	for _, mirror := range p.mirrors {
		if !mirror.Landed() {
			return false
		}
	}
	return true
}

// Wait blocks until the parcel has landed.
func (p *Parcel) Wait() {
	for _, mirror := range p.mirrors {
		mirror.Wait()
	}
}

// Sums returns this rank's sums.
func (p *Parcel) Sums(record *profile.Record) (sums atom.Sums) {
	if p.sums != nil {
		sums = atom.View[atom.Sums](p.sums.Data)[0]
	}
	if p.Masses != nil {
		record.Do(profile.Streaming, len(p.Arrays.Get(md.V)), func() {
			sums.Kinetic = atom.KineticTensor(p.Arrays.V(), p.Arrays.Type(), p.Masses)
		})
	}
	return sums
}

// Release lets the mirrors be refilled.
func (p *Parcel) Release() {
	for _, mirror := range p.mirrors {
		mirror.holders--
	}
	p.mirrors = nil
}
