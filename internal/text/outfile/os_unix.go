//go:build unix

package outfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// duplicate opens one of this process's descriptors a second time.
func duplicate(fd int, name string) (*os.File, error) {
	second, err := syscall.Dup(fd)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(second), name), nil
}

func truncate(file *os.File, bytes int64) error { return file.Truncate(bytes) }

// absolute does not use filepath.Abs, which takes the shell's name for this folder, links and all.
func absolute(path string) string {
	if here, err := syscall.Getwd(); err == nil && !filepath.IsAbs(path) {
		return filepath.Join(here, path)
	}
	return path
}

func fileNumber(path string) (number string, exists bool) {
	info, err := os.Stat(path)
	if err != nil {
		return "", false
	}
	inode := info.Sys().(*syscall.Stat_t)
	return fmt.Sprint(inode.Dev, ":", inode.Ino), true
}

func hasEnded(process int) bool { return errors.Is(syscall.Kill(process, 0), syscall.ESRCH) }
