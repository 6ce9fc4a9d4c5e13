package comm

import (
	"os"
	"slices"
)

const aloneAdvice = "If this is the only copy, in a shell that a launcher started, set MDSYNC_ALONE=1"

// typedInSlurmShell reports whether this is a command in the shell of srun --pty. It has the variables of
// the step's first task, and yet no other task runs it.
func typedInSlurmShell(isTask func() bool) bool {
	// Slurm never sets these, so with any of them the command was an mpirun.
	byMpirun := slices.ContainsFunc([]string{"OMPI_COMM_WORLD_SIZE", "MPI_LOCALNRANKS", "PALS_RANKID", "PMI_ID"},
		func(name string) bool { return os.Getenv(name) != "" })
	rank, _ := leadingNumber("SLURM_PROCID")
	return os.Getenv("SLURM_PTY_PORT") != "" && rank == 0 && !byMpirun && !isTask()
}

// startedBySlurm tells a task, or a program that its script runs, from a command typed at its terminal.
// A shell gives each such command a process group of its own.
// The tasks of an srun that is typed there have no terminal.
func startedBySlurm() bool {
	task, known := leadingNumber("SLURM_TASK_PID")
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return known
	}
	_ = terminal.Close() // it was only opened
	return processGroup() == task
}
