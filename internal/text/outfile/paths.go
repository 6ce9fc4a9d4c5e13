package outfile

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
)

// Stdout is the path that means standard output.
const Stdout = "-"

// Resolve returns the absolute path that writing to path would reach, whether or not the file exists yet.
func Resolve(path string) string {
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
		path = target
		if !filepath.IsAbs(target) {
			path = folder + "/" + target
		}
	}
	return absolute(path)
}

// identity is the same for all names of one file, hard links included.
func identity(path string) string {
	if number, exists := fileNumber(path); exists {
		return number
	}
	return Resolve(path)
}

var descriptorPath = regexp.MustCompile(`^/(dev|proc/\d+)/fd/(\d+)$`)

// destination is what a path stands for.
type destination struct {
	// stream is a descriptor, a pipe or a device, which is written to and never replaced.
	stream bool
	// fd is this process's open descriptor, or -1.
	// Opening its path anew would erase what the shell has redirected it to.
	fd int
}

func destinationOf(path string) destination {
	if path == Stdout {
		return destination{true, 1}
	}
	parts := descriptorPath.FindStringSubmatch(Resolve(path))
	if parts != nil && (parts[1] == "dev" || parts[1] == fmt.Sprint("proc/", os.Getpid())) {
		if fd, err := strconv.Atoi(parts[2]); err == nil {
			return destination{true, fd}
		}
	}
	info, err := os.Stat(path)
	if err != nil {
		return destination{parts != nil, -1}
	}
	for k, stream := range []*os.File{os.Stdout, os.Stderr} {
		if own, err := stream.Stat(); err == nil && os.SameFile(info, own) {
			return destination{true, 1 + k}
		}
	}
	return destination{parts != nil || !info.Mode().IsRegular(), -1}
}

// IsStream reports whether a path is written to and never replaced, as a pipe or a device is.
func IsStream(path string) bool { return destinationOf(path).stream }
