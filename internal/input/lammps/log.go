package lammps

import (
	"fmt"
	"io"
	"math"
	"regexp"
	"strings"

	"github.com/mdsync/mdsync/internal/text/textfile"
)

// Log is what a log of LAMMPS's says of its runs.
type Log struct {
	Release string // such as 22 Jul 2025, if the log has its first line
	Runs    []LoggedRun
	// Unaware is set if Kokkos said that it does without a GPU-aware MPI.
	Unaware bool
}

// LoggedRun is what LAMMPS prints after a run.
type LoggedRun struct {
	Seconds              float64
	Ranks                int
	Steps, Atoms, Builds int64   // Builds is −1 if it is not given
	Owned, Ghosts        float64 // on the fullest rank
}

// Rebuilds returns the mean steps between list builds, or 0.
func (r LoggedRun) Rebuilds() int64 {
	if r.Builds < 0 {
		return 0
	}
	return max(int64(math.Round(float64(r.Steps)/max(float64(r.Builds), 0.5))), 1)
}

// LAMMPS says the first for Open MPI, and the second for MPICH, MVAPICH and Spectrum MPI.
var unaware = regexp.MustCompile(`(Turning off|Disabling) GPU-aware MPI`)

var release = regexp.MustCompile(`^LAMMPS \((\d+ \w+ \d{4})`)

// ReadLog ignores the breakdown of each run's time, since kernels run behind the host's timers.
func ReadLog(text io.Reader, name string) (log Log, err error) {
	lines := textfile.NewLines(text, name)
	for line, more := lines.Next(); more; line, more = lines.Next() {
		line = strings.Join(strings.Fields(line), " ")
		log.Unaware = log.Unaware || unaware.MatchString(line)
		if match := release.FindStringSubmatch(line); match != nil {
			log.Release = match[1]
		}
		run, mean := LoggedRun{Builds: -1}, 0.0
		if strings.HasPrefix(line, "Loop time of") {
			_, err := fmt.Sscanf(line, "Loop time of %g on %d procs for %d steps with %d atoms",
				&run.Seconds, &run.Ranks, &run.Steps, &run.Atoms)
			if err != nil || !(run.Seconds >= 0 && run.Seconds < 1e12) || run.Ranks < 1 ||
				run.Steps < 0 || run.Atoms < 0 || max(run.Steps, run.Atoms) > 1<<50 {
				return log, lines.Errorf("expected a run's time, ranks, steps and atoms")
			}
			log.Runs = append(log.Runs, run)
		} else if len(log.Runs) > 0 && strings.HasPrefix(line, "N") {
			// Each fills in its numbers only from its own line.
			last := &log.Runs[len(log.Runs)-1]
			_, _ = fmt.Sscanf(line, "Nlocal: %g ave %g max", &mean, &last.Owned)
			_, _ = fmt.Sscanf(line, "Nghost: %g ave %g max", &mean, &last.Ghosts)
			_, _ = fmt.Sscanf(line, "Neighbor list builds = %d", &last.Builds)
		}
	}
	if err := lines.Err(); err != nil || log.Runs != nil {
		return log, err
	}
	return log, fmt.Errorf(`%s has no finished run: no line starts with "Loop time of"`, name)
}
