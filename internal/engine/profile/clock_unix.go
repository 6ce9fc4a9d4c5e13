//go:build unix

package profile

import "time"

// Now is time.Now, on a clock that can time a microsecond.
func Now() time.Time { return time.Now() }

// Since reads only the monotonic clock, where Now reads the wall clock too.
func Since(start time.Time) time.Duration { return time.Since(start) }
