package outfile

import (
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"time"
)

const (
	// abandonedAfter is the age at which another host's temporary folder is removed, since its process cannot be seen.
	abandonedAfter = 24 * time.Hour
	// sweepInterval keeps a job that writes often from listing a large folder each time.
	sweepInterval = 10 * time.Minute
)

var (
	temporaryName = regexp.MustCompile(`^\.mdsync-([0-9a-f]{8})-(\d+)-\d+\.tmp$`)
	sweptAt       sync.Map // by folder
)

// hostTag is the same for processes that can see each other's numbers.
var hostTag = sync.OnceValue(func() string {
	host, _ := os.Hostname()
	namespace, _ := os.Readlink("/proc/self/ns/pid") // only Linux has one
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(host+namespace)))
})

// TempDir makes a hidden folder for unfinished files, which the caller removes.
// Its name says whose it is, so that a later process can remove it if this one is killed.
func TempDir(parent string) (string, error) {
	if last, swept := sweptAt.Load(parent); !swept || time.Since(last.(time.Time)) > sweepInterval {
		sweptAt.Store(parent, time.Now())
		sweep(parent)
	}
	return os.MkdirTemp(parent, fmt.Sprintf(".mdsync-%s-%d-*.tmp", hostTag(), os.Getpid()))
}

// sweep removes what killed processes have left, as far as it may.
func sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if parts := temporaryName.FindStringSubmatch(entry.Name()); parts != nil && abandoned(entry, parts) {
			_ = os.RemoveAll(filepath.Join(parent, entry.Name()))
		}
	}
}

func abandoned(entry os.DirEntry, parts []string) bool {
	if process, err := strconv.Atoi(parts[2]); err == nil && parts[1] == hostTag() {
		return hasEnded(process)
	}
	info, err := entry.Info()
	return err == nil && time.Since(info.ModTime()) > abandonedAfter
}
