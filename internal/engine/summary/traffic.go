package summary

import (
	"strings"

	"github.com/mdsync/mdsync/internal/engine/profile"
)

// BothWays is the bytes that crossed the link in each direction.
type BothWays struct {
	Down int64 `json:"down"`
	Up   int64 `json:"up"`
}

// With returns the bytes with one more copy.
func (b BothWays) With(upload bool, bytes int64) BothWays {
	if upload {
		return BothWays{b.Down, b.Up + bytes}
	}
	return BothWays{b.Down + bytes, b.Up}
}

// Both adds the two ways.
func (b BothWays) Both() int64 { return b.Down + b.Up }

// Traffic adds up all that the ranks moved and waited for. No clock enters it, so a gate can hold it exactly.
type Traffic struct {
	BytesDown    int64 `json:"bytes_down"`
	BytesUp      int64 `json:"bytes_up"`
	Messages     int64 `json:"messages"`
	MessageBytes int64 `json:"message_bytes"`
	Reductions   int64 `json:"reductions"`
	Waits        int64 `json:"waits"`
}

// Add takes in one rank's counts.
func (t *Traffic) Add(counts profile.Counts) {
	t.Messages += counts.Messages
	t.MessageBytes += counts.MessageBytes
	t.Reductions += counts.Reductions
	t.Waits += counts.Waits
}

// All yields each key and its count.
func (t *Traffic) All(yield func(key string, count int64) bool) {
	_ = yield("bytes_down", t.BytesDown) && yield("bytes_up", t.BytesUp) &&
		yield("messages", t.Messages) && yield("message_bytes", t.MessageBytes) &&
		yield("reductions", t.Reductions) && yield("waits", t.Waits)
}

// TotalLinkBytes adds up LinkBytes that go "down" or "up".
func (s *Summary) TotalLinkBytes(way string) (total int64) {
	for key, bytes := range s.LinkBytes {
		if strings.HasSuffix(key, "_"+way) {
			total += bytes
		}
	}
	return total
}
