package gpu

import (
	"bytes"
	"fmt"
	"math"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/profile"
	"github.com/mdsync/mdsync/md"
)

// Forget makes the mistake that the tracker exists to prevent, so that a student can see it.
// The host gets one copy of each of these fields. No later one crosses, and none goes back.
func (t *Tracker) Forget(fields md.Field) { t.forgotten = fields }

// skipDownload leaves the host with the copy that it has, for however many atoms there now are.
func (t *Tracker) skipDownload(field md.Field, label profile.Transfer) {
	index := atom.Index(field)
	t.latest[index].Wait()
	old := bytes.Clone(t.latest[index].Data)
	stale := t.replace(index, t.extent()*t.model.Width(field))
	clear(stale[copy(stale, old):])
	// A slot that held no atom then may hold one now, and readers index by these.
	if most, indexes := map[md.Field]int{md.ID: math.MaxInt32, md.Type: len(t.model.Masses) - 1}[field]; indexes {
		values := atom.View[int32](stale)
		for k, value := range values {
			values[k] = min(max(value, 1), int32(most))
		}
	}
	t.noteStaleRead(field, label)
}

// noteStaleRead records what the two sides hold, in the first slot where they differ.
func (t *Tracker) noteStaleRead(field md.Field, label profile.Transfer) {
	record, width := t.copier.Record, t.model.Width(field)
	if !record.WantsStaleRead() {
		return
	}
	stale, fresh := t.latest[atom.Index(field)].Data, t.deviceContents(field)
	if label.Upload {
		stale, fresh = fresh, stale
	}
	for slot := range t.owned {
		was, is := stale[slot*width:][:width], fresh[slot*width:][:width]
		if !bytes.Equal(was, is) {
			read := profile.StaleRead{Route: label.Route, Step: record.Step, Slot: slot}
			read.Stale, read.True = spell(field, was), spell(field, is)
			record.StaleReads = append(record.StaleReads, read)
			return
		}
	}
}

// spell prints one atom's value.
func spell(field md.Field, value []byte) string {
	switch field {
	case md.X, md.V, md.F, md.Energy:
		return fmt.Sprintf("%.6g", atom.View[float64](value))
	case md.Payload:
		return fmt.Sprintf("%.8x", value)
	}
	return fmt.Sprint(atom.View[int32](value))
}
