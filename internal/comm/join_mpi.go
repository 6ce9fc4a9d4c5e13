//go:build mpi

package comm

import (
	"os"

	"github.com/mdsync/mdsync/internal/fault"
)

// Join connects the processes that a launcher started. It must be called from main's goroutine.
func Join(job Job, usesGPU bool) (launcher Launcher, finish Finish, err error) {
	defer fault.Catch(&err)
	finish = Unconnected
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
