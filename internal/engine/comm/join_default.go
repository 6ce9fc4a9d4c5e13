//go:build !mpi

package comm

import "github.com/mdsync/mdsync/internal/fault"

// Join refuses a launcher's job: this build has no MPI. For a process that may be alone, it returns no launcher.
func Join(job Job, _ bool) (Launcher, Finish, error) {
	if job.Size == 1 {
		return nil, Unconnected, nil
	}
	return nil, Unconnected, fault.Inputf("a launcher started several copies of a build without MPI: "+
		"build with -tags mpi, or start one copy and give it --ranks. %s", aloneAdvice)
}
