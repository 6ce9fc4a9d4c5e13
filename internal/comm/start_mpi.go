//go:build mpi

package comm

import (
	"os"

	"github.com/mdsync/mdsync/internal/fault"
)

// Start joins the MPI job, or with no launcher runs ranks as goroutines. It must be
// called from main's goroutine. finish ends the job, and has one of its processes report the error.
func Start(ranks int, usesGPU bool) (launcher Launcher, finish func(err error, report func(error)), err error) {
	defer fault.Catch(&err)
	job := LaunchedJob()
	finish = func(err error, report func(error)) { reportOnce(job, err, report) }
	if job.Size == 1 {
		return Goroutines(max(ranks, 1)), finish, nil
	}
	if ranks != 0 && ranks != job.Size {
		return nil, finish, fault.Inputf("--ranks %d conflicts with the launcher's %d processes", ranks, job.Size)
	}
	name, _ := libraryVersion()
	wrongLauncher := fault.Inputf("the launcher started %d processes that %s cannot connect: use the mpirun of the library that mdsync was built with", job.Size, name)
	if name != "Open MPI" && os.Getenv("OMPI_COMM_WORLD_SIZE") != "" {
		return nil, finish, wrongLauncher
	}

	var note string
	if !usesGPU && name == "Open MPI" {
		if note, err = guardTransport(); err != nil {
			return nil, finish, err
		}
	}
	m := initMPI()
	if m.size != job.Size {
		finalizeMPI()
		return nil, finish, wrongLauncher
	}
	m.library = describeLibrary()
	m.library.Note = note
	m.listen()
	return m, m.finish, nil
}
