package outfile

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
)

// Stdout is the path that means standard output.
const Stdout = "-"

// resolve returns the absolute path that writing to path would reach, whether or not the file exists yet.
func resolve(path string) string {
	const mostLinks = 40
	for range mostLinks {
		// Not Dir, which would drop a ".." that follows a link.
		folder, name := filepath.Split(path)
		if resolved, err := filepath.EvalSymlinks(folder + "."); err == nil {
			folder = resolved
		}
		path = filepath.Join(folder, name)
		target, err := os.Readlink(path)
		if err != nil || descriptorPath.MatchString(path) {
			break
		}
		if path = target; !filepath.IsAbs(target) {
			path = folder + "/" + target
		}
	}
	if here, err := syscall.Getwd(); err == nil && !filepath.IsAbs(path) {
		return filepath.Join(here, path)
	}
	return path
}

// identity is the same for all names of one file, hard links included.
func identity(path string) string {
	if info, err := os.Stat(path); err == nil {
		inode := info.Sys().(*syscall.Stat_t)
		return fmt.Sprint(inode.Dev, ":", inode.Ino)
	}
	return resolve(path)
}

var descriptorPath = regexp.MustCompile(`^/(dev|proc/\d+)/fd/(\d+)$`)

// descriptor returns the open descriptor that a path stands for. Opening
// such a path anew would erase what the shell has redirected it to.
func descriptor(path string) (fd int, isOpen bool) {
	if path == Stdout {
		return 1, true
	}
	if parts := descriptorPath.FindStringSubmatch(resolve(path)); parts != nil && (parts[1] == "dev" || parts[1] == fmt.Sprint("proc/", os.Getpid())) {
		fd, err := strconv.Atoi(parts[2])
		return fd, err == nil
	}
	for k, stream := range []*os.File{os.Stdout, os.Stderr} {
		target, unopened := os.Stat(path)
		if own, err := stream.Stat(); unopened == nil && err == nil && os.SameFile(target, own) {
			return 1 + k, true
		}
	}
	return 0, false
}

// isStream reports whether path is a descriptor, a pipe or a device, which is written to and never replaced.
func isStream(path string) bool {
	if _, isOpen := descriptor(path); isOpen || descriptorPath.MatchString(resolve(path)) {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular()
}
