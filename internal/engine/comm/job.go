package comm

import (
	"os"
	"strconv"
	"strings"
	"time"
)

// launchers are the variables in which each kind of launcher describes a job. An empty name is never set.
// The innermost comes first: mpirun inside a Slurm step knows better than Slurm.
var launchers = []struct{ size, rank, localSize, localRank string }{
	{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
	{"PMI_SIZE", "PMI_RANK", "MPI_LOCALNRANKS", "MPI_LOCALRANKID"},
	{"", "PALS_RANKID", "PALS_LOCAL_SIZE", "PALS_LOCAL_RANKID"},
	{"", "PMI_ID", "PMI_LOCAL_SIZE", "PMI_LOCAL_RANK"},
	{"SLURM_STEP_NUM_TASKS", "SLURM_PROCID", "SLURM_STEP_TASKS_PER_NODE", "SLURM_LOCALID"},
	{"", "PMIX_RANK", "", ""},
}

// Job is this process's place in a job, as the launcher tells it before MPI starts.
type Job struct {
	Size, Rank           int
	LocalSize, LocalRank int // on this node
	// Some launchers give a rank and leave the rest to MPI. Size is then only the least that it can be.
	SizeUnknown, SeatUnknown bool
}

// LaunchedJob reads the environment. With no launcher the job has one process.
func LaunchedJob() Job {
	job := Job{Size: 1, LocalSize: 1}
	if os.Getenv("MDSYNC_ALONE") == "1" || typedInSlurmShell(startedBySlurm) {
		return job
	}
	described, seated := false, false
	for _, names := range launchers {
		size, sized := leadingNumber(names.size)
		// A batch script has a Slurm rank too, with no step behind it.
		if rank, ranked := leadingNumber(names.rank); !described && (sized || ranked && names.rank != "SLURM_PROCID") {
			job.Size, job.Rank, job.SizeUnknown, described = size, rank, !sized, true
		}
		if localRank, found := leadingNumber(names.localRank); found && !seated {
			localSize, _ := leadingNumber(names.localSize)
			job.LocalRank, job.LocalSize, seated = localRank, max(localSize, localRank+1), true
		}
	}
	if job.SizeUnknown {
		job.Size = max(job.Rank+1, job.LocalSize)
	}
	job.SeatUnknown = !seated && job.MayHavePeers()
	return job
}

// MayHavePeers reports whether the launcher may have started other processes.
func (j Job) MayHavePeers() bool { return j.Size > 1 || j.SizeUnknown }

// leadingNumber also reads Slurm's "4(x2),3".
func leadingNumber(name string) (value int, found bool) {
	text := os.Getenv(name)
	if end := strings.IndexAny(text, "(,"); end >= 0 {
		text = text[:end]
	}
	value, err := strconv.Atoi(text)
	return max(value, 0), err == nil && value >= 0
}

// Finish ends a job, and has one of its processes report the error, if there is one.
type Finish func(err error, report func(error))

// Unconnected is the Finish for an error that every process met before MPI started.
// The others linger, since the launcher kills the job when one of them exits.
func Unconnected(err error, report func(error)) {
	if err == nil {
		return
	}
	// With no word of its peers, rank 0 may have found nothing wrong.
	if job := LaunchedJob(); job.Rank == 0 || job.Rank == 1 && job.SizeUnknown && job.LocalSize == 1 {
		report(err)
	} else {
		time.Sleep(time.Second)
	}
}
