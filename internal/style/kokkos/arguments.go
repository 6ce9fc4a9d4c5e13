package kokkos

import (
	"slices"
	"strings"
)

// This file has the traits that depend on a style's arguments, which are the words after its name.

// KeepsStateFor reports whether a host style keeps per-atom state, which only some of its uses do.
func KeepsStateFor(style string, args []string) bool {
	return style == "chunk/atom" && hasValue(args, "ids", "once") ||
		style == "ave/chunk" && len(args) > 1 && args[1] != "1" ||
		style == "balance" && slices.Contains(args, "weight")
}

// PositionTrips is how often a sample of a compute chunk/atom takes the positions to the GPU and back.
// It turns them into shares of the box there, and then back again.
func PositionTrips(args []string) int {
	if hasValue(args, "units", "reduced") {
		return 2
	}
	return 0
}

func hasValue(args []string, keyword, value string) bool {
	return strings.Contains(" "+strings.Join(args, " ")+" ", " "+keyword+" "+value+" ")
}
