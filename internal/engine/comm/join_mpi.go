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
		"use the mpirun of the library that mdsync was built with. %s", name, aloneAdvice)
	if name != "Open MPI" && os.Getenv("OMPI_COMM_WORLD_SIZE") != "" {
		return nil, finish, wrongLauncher
	}

	note, closeSettings := "", func() {}
	if name == "Open MPI" {
		closeSettings = openSettings()
		if !usesGPU {
			note = guardTransport()
		}
	}
	m := initMPI()
	m.library = describeLibrary()
	m.library.Note = note
	closeSettings()
	switch {
	case m.size < job.Size || m.size > job.Size && !job.SizeUnknown:
		finalizeMPI()
		return nil, finish, wrongLauncher
	case m.size == 1:
		finalizeMPI()
		return nil, finish, nil
	}
	m.listen()
	if !m.funneled {
		err = fmt.Errorf("%s provides only MPI_THREAD_SINGLE, "+
			"and a Go program needs MPI_THREAD_FUNNELED: use a build of it with thread support", name)
	}
	return m, m.finish, Agree(m, err)
}
