package comm

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/fault"
)

// This file moves whole values between ranks, outside the step loop.

func (w *World) startSized(peer int, data []byte) []Pending {
	size := atom.Bytes([]int64{int64(len(data))})
	return []Pending{{w.Send(peer, GatherTag, size), peer}, {w.Send(peer, GatherTag, data), peer}}
}

func (w *World) sendSized(peer int, data []byte) { w.Wait("a gather", w.startSized(peer, data)...) }

func (w *World) recvSized(peer int) []byte {
	size := []int64{0}
	w.Wait("a gather", Pending{w.Recv(peer, GatherTag, atom.Bytes(size)), peer})
	data := make([]byte, size[0])
	w.Wait("a gather", Pending{w.Recv(peer, GatherTag, data), peer})
	return data
}

// GatherBytes gives rank 0 every rank's data, end to end. The others get nil.
func (w *World) GatherBytes(data []byte) []byte {
	if w.Rank() != 0 {
		w.sendSized(0, data)
		return nil
	}
	all := data[:len(data):len(data)]
	for peer := 1; peer < w.Size(); peer++ {
		all = append(all, w.recvSized(peer)...)
	}
	return all
}

// Broadcast gives every rank the data of rank 0.
func (w *World) Broadcast(data []byte) []byte {
	if w.Rank() != 0 {
		data = w.recvSized((w.Rank() - 1) / 2)
	}
	for child := 2*w.Rank() + 1; child < min(2*w.Rank()+3, w.Size()); child++ {
		w.sendSized(child, data)
	}
	return data
}

// Gather gives rank 0 every rank's value. The others get nil.
func Gather[T any](w *World, value T) []T { return decodeList[T](w.GatherBytes(encodeItem(value))) }

// AllGather gives every rank every rank's value.
func AllGather[T any](w *World, value T) []T {
	return decodeList[T](w.Broadcast(w.GatherBytes(encodeItem(value))))
}

func encodeItem(value any) []byte {
	data, err := json.Marshal(value)
	fault.Raise(err)
	return append([]byte{','}, data...)
}

func decodeList[T any](items []byte) (values []T) {
	if len(items) > 0 {
		fault.Raise(json.Unmarshal(fmt.Appendf(nil, "[%s]", items[1:]), &values))
	}
	return values
}

// Share has rank 0 do some work, and gives every rank its fault or the exported part of its result.
func Share[T any](w *World, work func() T) T {
	if w.Size() == 1 {
		return work()
	}
	var outcome struct {
		Result  T
		Failure string
	}
	if w.Rank() == 0 {
		err := fault.Try(func() { outcome.Result = work() })
		if err != nil {
			outcome.Failure = err.Error()
		}
		var encoded bytes.Buffer
		fault.Raise(gob.NewEncoder(&encoded).Encode(outcome))
		w.Broadcast(encoded.Bytes())
		fault.Raise(err)
		return outcome.Result
	}
	fault.Raise(gob.NewDecoder(bytes.NewReader(w.Broadcast(nil))).Decode(&outcome))
	if outcome.Failure != "" {
		fault.Raise(errors.New(outcome.Failure))
	}
	return outcome.Result
}

// Deal gives each rank its part of some data, and returns the parts that all have for this one, end to end.
func (w *World) Deal(parts [][]byte) []byte {
	received := parts[w.Rank()]
	for distance := 1; distance < w.Size(); distance++ {
		to, from := (w.Rank()+distance)%w.Size(), (w.Rank()+w.Size()-distance)%w.Size()
		sending := w.startSized(to, parts[to])
		received = append(received, w.recvSized(from)...)
		w.Wait("a gather", sending...)
	}
	return received
}

// InTurn shows rank 0 every rank's data, one at a time.
func (w *World) InTurn(data []byte, visit func([]byte)) {
	if w.Rank() != 0 {
		w.sendSized(0, data)
		return
	}
	visit(data)
	for peer := 1; peer < w.Size(); peer++ {
		visit(w.recvSized(peer))
	}
}

// Pool gives every rank every rank's values, end to end. They must hold no pointer.
func Pool[T any](w *World, values []T) []T {
	return atom.View[T](w.Broadcast(w.GatherBytes(atom.Bytes(values))))
}
