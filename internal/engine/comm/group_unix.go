//go:build unix

package comm

import "syscall"

func processGroup() int { return syscall.Getpgrp() }
