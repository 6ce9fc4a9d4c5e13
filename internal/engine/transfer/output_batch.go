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
	HostCopy *HostCopy // where they are arriving, unless the host has them already
}

// Collect takes the values from a host copy that is complete.
func (s *PartialSums) Collect() {
	if s.HostCopy != nil {
		s.Values, s.HostCopy = slices.Clone(atom.View[float64](s.HostCopy.Data)), nil
	}
}

// OutputBatch is one rank's data for one output step. It can be read once it is complete.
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

// AddField puts a field's owned atoms in the batch.
func (b *OutputBatch) AddField(field md.Field, hostCopy *HostCopy, width int) {
	b.hold(hostCopy)
	b.Arrays.Put(field, hostCopy.Data[:b.Owned*width])
}

// AddComputed puts a per-atom compute's result in the batch.
func (b *OutputBatch) AddComputed(name string, hostCopy *HostCopy, owned int) {
	b.hold(hostCopy)
	if b.Computed == nil {
		b.Computed = map[string][]byte{}
	}
	b.Computed[name] = hostCopy.Data[:owned*atom.Width(atom.Result)]
}

// AddStyleSums puts a style's sums in the batch.
func (b *OutputBatch) AddStyleSums(share *PartialSums) {
	b.StyleSums = append(b.StyleSums, share)
	if share.HostCopy != nil {
		b.hold(share.HostCopy)
	}
}

// AddSums puts the device's sums in the batch.
func (b *OutputBatch) AddSums(hostCopy *HostCopy) {
	b.hold(hostCopy)
	b.sums = hostCopy
}

func (b *OutputBatch) hold(hostCopy *HostCopy) {
	hostCopy.holders++
	b.hostCopies = append(b.hostCopies, hostCopy)
}

// Complete reports whether every copy has finished.
func (b *OutputBatch) Complete() bool {
	for _, hostCopy := range b.hostCopies {
		if !hostCopy.Complete() {
			return false
		}
	}
	return true
}

// Wait blocks until the batch is complete.
func (b *OutputBatch) Wait() {
	for _, hostCopy := range b.hostCopies {
		hostCopy.Wait()
	}
}

// Sums returns this rank's sums.
func (b *OutputBatch) Sums(record *profile.Record) (sums atom.Sums) {
	if b.sums != nil {
		sums = atom.View[atom.Sums](b.sums.Data)[0]
	}
	if b.Masses != nil {
		record.Do(profile.Streaming, len(b.Arrays.Get(md.V)), func() {
			sums.Kinetic = atom.KineticTensor(b.Arrays.V(), b.Arrays.Type(), b.Masses)
		})
	}
	return sums
}

// Release lets the host copies be refilled.
func (b *OutputBatch) Release() {
	for _, hostCopy := range b.hostCopies {
		hostCopy.holders--
	}
	b.hostCopies = nil
}
