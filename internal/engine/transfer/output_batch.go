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

// PartialSums is one rank's part of some sums. Once it is reduced, Values holds the whole.
type PartialSums struct {
	Values   []float64
	Additive int       // the leading values. The rest are maxima
	HostCopy *HostCopy // where they are landing, unless the host has them already
}

// Collect takes the values from a mirror that has landed.
func (s *PartialSums) Collect() {
	if s.HostCopy != nil {
		s.Values, s.HostCopy = slices.Clone(atom.View[float64](s.HostCopy.Data)), nil
	}
}

// OutputBatch is one rank's data for one output step. It can be read once it has landed.
type OutputBatch struct {
	Owned  int
	Arrays atom.Arrays
	// Computed holds per-atom computes' results, by the name that a dump gives them.
	Computed map[string][]byte
	// Masses is set when the kinetic sums are left to the host.
	Masses []float64

	StyleSums []*PartialSums // of fixes and computes

	sums       *HostCopy
	hostCopies []*HostCopy
}

// AddField puts a field's owned atoms in the parcel.
func (p *OutputBatch) AddField(field md.Field, hostCopy *HostCopy, width int) {
	p.hold(hostCopy)
	p.Arrays.Put(field, hostCopy.Data[:p.Owned*width])
}

// AddComputed puts a per-atom compute's result in the parcel.
func (p *OutputBatch) AddComputed(name string, hostCopy *HostCopy, owned int) {
	p.hold(hostCopy)
	if p.Computed == nil {
		p.Computed = map[string][]byte{}
	}
	p.Computed[name] = hostCopy.Data[:owned*atom.Width(atom.Result)]
}

// AddStyleSums puts a style's sums in the parcel.
func (p *OutputBatch) AddStyleSums(share *PartialSums) {
	p.StyleSums = append(p.StyleSums, share)
	if share.HostCopy != nil {
		p.hold(share.HostCopy)
	}
}

// AddSums puts the device's sums in the parcel.
func (p *OutputBatch) AddSums(hostCopy *HostCopy) {
	p.hold(hostCopy)
	p.sums = hostCopy
}

func (p *OutputBatch) hold(hostCopy *HostCopy) {
	hostCopy.holders++
	p.hostCopies = append(p.hostCopies, hostCopy)
}

// Complete reports whether every copy has finished.
func (p *OutputBatch) Complete() bool {
	for _, hostCopy := range p.hostCopies {
		if !hostCopy.Complete() {
			return false
		}
	}
	return true
}

// Wait blocks until the parcel has landed.
func (p *OutputBatch) Wait() {
	for _, hostCopy := range p.hostCopies {
		hostCopy.Wait()
	}
}

// Sums returns this rank's sums.
func (p *OutputBatch) Sums(record *profile.Record) (sums atom.Sums) {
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
func (p *OutputBatch) Release() {
	for _, hostCopy := range p.hostCopies {
		hostCopy.holders--
	}
	p.hostCopies = nil
}
