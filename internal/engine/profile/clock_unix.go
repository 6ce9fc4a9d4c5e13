//go:build unix

package profile

import "time"

// Now is time.Now, on a clock that can time a microsecond.
func Now() time.Time { return time.Now() }
