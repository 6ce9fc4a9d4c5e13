package job

import "math"

// Windows has no ulimit.
func addressSpace() int64 { return math.MaxInt64 }
