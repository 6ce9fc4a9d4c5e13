//go:build mpi

package comm

import (
	"fmt"
	"os"

	"github.com/mdsync/mdsync/internal/fault"
)

// Join connects the processes that a launcher started. It must be called from main's goroutine.
// For a process that turns out to be alone, it returns no launcher.
func Join(job Job, usesGPU bool) (launcher Launcher, finish Finish, err error) {
	defer fault.Catch(&err)
	finish = Unconnected
	name, _ := libraryVersion()
	wrongLauncher := fault.Inputf("the launcher started processes that %s cannot connect: "+
		"use the mpirun of the library that mdsync was built with", name)
	if name != "Open MPI" && os.Getenv("OMPI_COMM_WORLD_SIZE") != "" {
		return nil, finish, wrongLauncher
	}

	var note string
	if !usesGPU && name == "Open MPI" {
		note, err = guardTransport()
		if err != nil {
			return nil, finish, err
		}
	}
	m := initMPI()
	switch {
	case m.size < job.Size || m.size > job.Size && !job.SizeUnknown:
		finalizeMPI()
		return nil, finish, wrongLauncher
	case m.size == 1:
		finalizeMPI()
		return nil, finish, nil
	}
	m.library = describeLibrary()
	m.library.Note = note
	m.listen()
	if !m.funneled {
		err = fmt.Errorf("%s provides only MPI_THREAD_SINGLE, "+
			"and a Go program needs MPI_THREAD_FUNNELED: use a build of it with thread support", name)
	}
	return m, m.finish, Agree(m, err)
}
