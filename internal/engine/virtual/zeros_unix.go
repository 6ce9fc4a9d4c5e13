//go:build unix

package virtual

import "syscall"

const addressSpaceLimit = "ulimit -v"

func mapZeros(bytes int) ([]byte, error) {
	return syscall.Mmap(-1, 0, bytes, syscall.PROT_READ, syscall.MAP_PRIVATE|syscall.MAP_ANON)
}
