package comm

import (
	"strings"
	"testing"
)

// tests/hosts_test.go tries real shells under Slurm.
func TestOnlyACommandInASlurmShellIsAlone(t *testing.T) {
	for _, c := range []struct {
		environment  string
		isTask, want bool
	}{
		{"SLURM_PTY_PORT=1 SLURM_PROCID=0", false, true},
		{"SLURM_PTY_PORT=1 SLURM_PROCID=0 PMIX_RANK=0 PMI_SIZE=4", false, true},
		{"SLURM_PTY_PORT=1 SLURM_PROCID=0", true, false},
		{"SLURM_PTY_PORT=1 SLURM_PROCID=1", false, false},
		{"SLURM_PTY_PORT=1 SLURM_PROCID=0 OMPI_COMM_WORLD_SIZE=2", false, false},
		{"SLURM_PTY_PORT=1 SLURM_PROCID=0 MPI_LOCALNRANKS=2", false, false},
		{"SLURM_PTY_PORT= SLURM_PROCID=0", false, false},
	} {
		t.Run(c.environment, func(t *testing.T) {
			for assignment := range strings.FieldsSeq(c.environment) {
				name, value, _ := strings.Cut(assignment, "=")
				t.Setenv(name, value)
			}
			if got := typedInSlurmShell(func() bool { return c.isTask }); got != c.want {
				t.Errorf("got %v", got)
			}
		})
	}
}
