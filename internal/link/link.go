// Package link models the link between a host and its GPU. It sees a copy's
// size and stream, and nothing else.
package link

import "time"

// Presets holds published device-to-host bandwidths, in GB/s.
var Presets = map[string]float64{
	"pcie3": 12.9, "pcie3-remote": 2.5, "pcie4": 25, "pcie5": 53, "gh200": 297, "gh200-remote": 133,
}

// Model is one rank's link. The zero value delays nothing.
type Model struct {
	Latency   float64 // seconds
	Bandwidth float64 // bytes a second
	Scale     float64 // stretches every delay, to match a device slower than the GPU described

	busyUntil [2]time.Duration
}

// Schedule queues a copy on a stream, and returns when it starts and the earliest that it can end.
func (m *Model) Schedule(stream int, now time.Duration, bytes int) (start, end time.Duration) {
	if m.Bandwidth == 0 {
		return now, now
	}
	start = max(now, m.busyUntil[stream])
	seconds := m.Scale * (m.Latency + float64(bytes)/m.Bandwidth)
	m.busyUntil[stream] = start + time.Duration(seconds*float64(time.Second))
	return start, m.busyUntil[stream]
}
