package comm

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// launcherNames are the variables in which Open MPI, MPICH and Slurm describe a job.
var launcherNames = []struct{ size, rank, localSize, localRank string }{
	{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
	{"PMI_SIZE", "PMI_RANK", "MPI_LOCALNRANKS", "MPI_LOCALRANKID"},
	{"SLURM_STEP_NUM_TASKS", "SLURM_PROCID", "SLURM_STEP_TASKS_PER_NODE", "SLURM_LOCALID"},
}

// Job is this process's place in a job, as the launcher tells it before MPI starts.
type Job struct {
	Size, Rank           int
	LocalSize, LocalRank int // on this node
}

// LaunchedJob reads the environment. With no launcher the job has one process.
func LaunchedJob() Job {
	job := Job{Size: 1, LocalSize: 1}
	// Backwards, since mpirun inside a Slurm step knows better than Slurm.
	for _, names := range slices.Backward(launcherNames) {
		readLeadingNumber(names.size, &job.Size)
		readLeadingNumber(names.rank, &job.Rank)
		readLeadingNumber(names.localSize, &job.LocalSize)
		readLeadingNumber(names.localRank, &job.LocalRank)
	}
	job.LocalSize = max(job.LocalSize, job.LocalRank+1)
	return job
}

// readLeadingNumber also reads Slurm's "4(x2),3".
func readLeadingNumber(name string, into *int) {
	text := os.Getenv(name)
	if end := strings.IndexAny(text, "(,"); end >= 0 {
		text = text[:end]
	}
	if value, err := strconv.Atoi(text); err == nil && value >= 0 {
		*into = value
	}
}

// Finish ends a job, and has one of its processes report the error, if there is one.
type Finish func(err error, report func(error))

// Unconnected is the Finish for an error that every process met before MPI started.
// The others linger, since the launcher kills the job when one of them exits.
func Unconnected(err error, report func(error)) {
	if err == nil {
		return
	}
	if LaunchedJob().Rank == 0 {
		report(err)
	} else {
		time.Sleep(time.Second)
	}
}
