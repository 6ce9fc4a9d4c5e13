//go:build mpi || opencl || (cuda && standin)

package tests

import "slices"

// afterShellLine has each rank of a command line run a shell line first, with its own number in $rank.
func afterShellLine(words []string, line string) []string {
	shell := `rank=${OMPI_COMM_WORLD_RANK:-$PMI_RANK}; ` + line + `; exec "$@"`
	return slices.Insert(words, slices.Index(words, binary()), "bash", "-c", shell, "-")
}
