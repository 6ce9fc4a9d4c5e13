package cpu

import (
	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/device"
)

// memory copies at once, on either stream: only the link model makes a copy take longer.
type memory struct{}

func (memory) Alloc(bytes int) device.Buffer  { return atom.InHostMemory(atom.Make[byte](bytes)) }
func (memory) Free(device.Buffer)             {}
func (memory) AllocPinned(bytes int) []byte   { return atom.Make[byte](bytes) }
func (memory) FreePinned([]byte)              {}
func (memory) Address(b device.Buffer) []byte { return atom.HostMemory(b) }
func (memory) NewEvent() device.Event         { return event{} }
func (memory) Wait()                          {}

func (memory) Upload(to device.Buffer, from []byte) { copy(atom.HostMemory(to.First(len(from))), from) }

func (memory) Download(to []byte, from device.Buffer, _ device.Stream) {
	copy(to[:from.Len()], atom.HostMemory(from))
}

func (m memory) Copy(to, from device.Buffer) { m.Upload(to, atom.HostMemory(from)) }

type event struct{}

func (event) Record(device.Stream) {}
func (event) Hold(device.Stream)   {}
func (event) Reached() bool        { return true }
func (event) Wait()                {}
