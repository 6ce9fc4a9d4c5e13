//go:build !mpi

package comm

import "github.com/mdsync/mdsync/internal/fault"

// Start returns the launcher for a program run with the given number of ranks
// inside it. finish ends the job, and has one of its processes report the error.
func Start(ranks int, _ bool) (launcher Launcher, finish func(err error, report func(error)), err error) {
	job := LaunchedJob()
	finish = func(err error, report func(error)) { reportOnce(job, err, report) }
	if job.Size > 1 {
		return nil, finish, fault.Inputf("a launcher started %d copies of a build without MPI: build with -tags mpi, or run one copy with --ranks", job.Size)
	}
	return Goroutines(max(ranks, 1)), finish, nil
}
