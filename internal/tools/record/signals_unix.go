//go:build unix

package record

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// Batch systems send these to warn a job or to end it.
var forwarded = []os.Signal{
	syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2,
	syscall.SIGALRM, syscall.SIGXCPU,
}

// fromTerminal reports whether the job has had a signal already, as part of the terminal's foreground group.
// mpirun takes a second Ctrl-C as an order to abort without cleaning up.
func fromTerminal(s os.Signal) bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer func() { _ = terminal.Close() }() // it was only asked
	group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return (s == syscall.SIGINT || s == syscall.SIGQUIT) && err == nil && group == syscall.Getpgrp()
}
