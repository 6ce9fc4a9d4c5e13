package comm

import (
	"strings"
	"testing"
)

func TestEachLauncherIsRecognised(t *testing.T) {
	for environment, want := range map[string]Job{
		"":                               {Size: 1, LocalSize: 1},
		"SLURM_PROCID=0 SLURM_LOCALID=0": {Size: 1, LocalSize: 1},
		"SLURM_STEP_NUM_TASKS=11 SLURM_PROCID=6 SLURM_STEP_TASKS_PER_NODE=4(x2),3 SLURM_LOCALID=2 " +
			"PMIX_RANK=6": {Size: 11, Rank: 6, LocalSize: 4, LocalRank: 2},
		"SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=1 OMPI_COMM_WORLD_SIZE=8 OMPI_COMM_WORLD_RANK=5 " +
			"OMPI_COMM_WORLD_LOCAL_RANK=1": {Size: 8, Rank: 5, LocalSize: 2, LocalRank: 1},
		"PMI_SIZE=4 PMI_RANK=3 SLURM_LOCALID=1": {
			Size: 4, Rank: 3, LocalSize: 2, LocalRank: 1,
		},
		"PMI_SIZE=8 PMI_RANK=6 PALS_LOCAL_RANKID=2 PALS_LOCAL_SIZE=4": {
			Size: 8, Rank: 6, LocalSize: 4, LocalRank: 2,
		},
		"PALS_RANKID=1 PALS_LOCAL_RANKID=1 PALS_LOCAL_SIZE=4 PMIX_RANK=1": {
			Size: 4, Rank: 1, LocalSize: 4, LocalRank: 1, SizeUnknown: true,
		},
		"SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=0 MDSYNC_ALONE=1": {Size: 1, LocalSize: 1},
		"PMIX_RANK=0": {Size: 1, LocalSize: 1, SizeUnknown: true, SeatUnknown: true},
		"PMI_RANK=2":  {Size: 3, Rank: 2, LocalSize: 1, SizeUnknown: true, SeatUnknown: true},
	} {
		t.Run(environment, func(t *testing.T) {
			for _, names := range launchers {
				for _, name := range strings.Fields(names.size + " " +
					names.rank + " " + names.localSize + " " + names.localRank) {
					t.Setenv(name, "")
				}
			}
			for _, assignment := range strings.Fields(environment) {
				name, value, _ := strings.Cut(assignment, "=")
				t.Setenv(name, value)
			}
			if got := LaunchedJob(); got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
		})
	}
}
