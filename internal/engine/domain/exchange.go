package domain

import (
	"cmp"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/device"
	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/engine/transfer"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
)

// Atoms is the tracker, as the exchange sees it. Package device describes the operations.
type Atoms interface {
	Owned() int
	Resize(owned, ghosts int)
	Wrap(homes []md.Box) (leavers device.Buffer, counts []int64)
	Sort(arrivals device.Buffer)
	SelectGhosts() (counts []int, lost int32)
	PackHalo(md.Field) device.Buffer
	UnpackHalo(md.Field, device.Buffer)
}

// Exchange is the protocol between ranks, written once over the devices' pack and unpack.
type Exchange struct {
	World  *comm.World
	Grid   *Grid
	Model  *device.Model
	Peers  []int         // from Grid.Fit
	Device device.Device // for what uses no field
	Atoms  Atoms
	Copier *transfer.Copier

	Separate bool // one message for each peer and image shift, not for each peer
	GPUAware bool // the library takes device buffers
	// Fits refuses a model whose box has changed too far.
	Fits func(*device.Model) error
	// Lenient lets atoms leave through a fixed face. The model counts them.
	Lenient bool

	sending, receiving []int64 // ghosts, for each of Peers
	recut              *recut
	ghostsInFlight     md.Field // whose ghosts are on their way
	messagesInFlight
}

type recut struct {
	cuts Cuts
	done func()
}

// Recut has the next Redistribute move the cuts, and call done when the atoms have followed them.
func (e *Exchange) Recut(choose func(*Grid) Cuts, done func()) {
	e.recut = &recut{choose(e.Grid), done}
}

// Redistribute moves atoms to their owners, sorts them, and chooses new ghosts.
func (e *Exchange) Redistribute() {
	earlier, recut := *e.Grid, e.recut
	e.recut = nil
	if recut != nil {
		e.Grid.Cuts = recut.cuts
	}
	if e.Model.Box != e.Model.Listed || recut != nil {
		e.followBox()
	}
	newOwners := e.Peers
	if recut != nil {
		newOwners = e.Grid.newOwners(e.World.Rank(), &earlier, e.Model.Reach())
	}
	e.Atoms.Sort(e.migrate(newOwners))
	if recut != nil {
		recut.done()
	}
	counts, lost := e.Atoms.SelectGhosts()
	if lost != 0 {
		fault.Raisef("step %d: lost atom %d: its position is not finite, "+
			"or is far outside the box (is the timestep too long?)%s", e.World.Record.Step, lost, e.Model.Limits())
	}

	ghosts := 0
	e.sending = e.sending[:0]
	for region, count := range counts {
		if region < e.Model.LocalRegions {
			ghosts += count
		} else {
			e.sending = append(e.sending, int64(count))
		}
	}
	e.receiving = e.swapCounts(e.Peers, e.sending, e.receiving)
	e.Atoms.Resize(e.Atoms.Owned(), ghosts+sum(e.receiving))
	e.UpdateGhosts(md.Type)
	if e.Model.Has(potential.ManyBodyForces) {
		e.UpdateGhosts(md.ID)
	}
	e.UpdateGhosts(md.X)
}

func (e *Exchange) followBox() {
	err := fault.Try(func() { e.Peers = e.Grid.Fit(e.Model, e.World.Rank()) })
	if err = cmp.Or(err, e.Fits(e.Model)); err != nil {
		fault.Raisef("step %d: the box has become %.4g: %w", e.World.Record.Step, e.Model.Box.Edges(), err)
	}
	e.Device.Reshape()
}

// UpdateGhosts copies one field from the owners to their ghosts.
func (e *Exchange) UpdateGhosts(field md.Field) {
	e.SendGhosts(field)
	e.receiveGhosts()
}

// SendGhosts starts that. Zones must come next.
func (e *Exchange) SendGhosts(field md.Field) {
	packed := e.Atoms.PackHalo(field)
	if e.World.Size() > 1 {
		e.startMessages(messageLayout{"ghosts", e.Peers, e.sending, e.receiving, atom.Width(field)}, packed)
		e.ghostsInFlight = field
	}
}

func (e *Exchange) receiveGhosts() {
	if field := e.ghostsInFlight; field != 0 {
		e.ghostsInFlight = 0
		e.Atoms.UnpackHalo(field, e.finishMessages())
	}
}

// Zones yields the atoms that can be computed, as the ghosts that they need arrive.
func (e *Exchange) Zones(yield func(device.Zone) bool) {
	last := device.Whole
	if e.ghostsInFlight != 0 && e.Model.Overlap {
		yield(device.Interior)
		last = device.Border
	}
	e.receiveGhosts()
	yield(last)
}

// AfterStage starts the exchange that comes after one of the potential's force stages.
func (e *Exchange) AfterStage(stage potential.ForceStage, pass device.Pass) {
	switch stage.Halo {
	case potential.Forward:
		e.SendGhosts(atom.Embedding)
	case potential.Reverse:
		packed := e.Device.PackReverseForces()
		if e.World.Size() > 1 {
			e.startMessages(messageLayout{"ghosts", e.Peers, e.receiving, e.sending, 8 * pass.ReverseForceWords()},
				packed)
			e.Device.UnpackReverseForces(e.finishMessages())
		}
	}
}
