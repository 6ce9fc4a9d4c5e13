//go:build !mpi

package comm

import "github.com/mdsync/mdsync/internal/fault"

// Join refuses a launcher's job: this build has no MPI.
func Join(job Job, _ bool) (Launcher, Finish, error) {
	return nil, Unconnected, fault.Inputf("a launcher started %d copies of a build without MPI: build with -tags mpi, or run one copy with --ranks", job.Size)
}
