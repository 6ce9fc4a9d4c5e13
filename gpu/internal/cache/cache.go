// Package cache keeps what is slow to make and safe to lose: compiled kernels, and the checks that a driver has passed.
//
// Nothing here can fail a run. An entry that is missing, unreadable or damaged is made again, and one that cannot be
// written is made again the next time. Each is replaced in one step, so any number of processes may share the folder.
package cache

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/mdsync/mdsync/internal/text/outfile"
)

// Entry is one file. It starts with a checksum of its key and its contents.
type Entry struct {
	path string // empty if this user has no cache folder
	key  [sha256.Size]byte
}

// For returns the entry for something of a given name, and for all that it depends on.
func For(name string, dependsOn ...string) Entry {
	e := Entry{key: sha256.Sum256(fmt.Appendf(nil, "%q", dependsOn))}
	folder := os.Getenv("MDSYNC_CACHE")
	if folder == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return e
		}
		folder = filepath.Join(base, "mdsync")
	}
	e.path = filepath.Join(folder, fmt.Sprintf("%s-%x", name, e.key[:16]))
	return e
}

func (e Entry) checksum(contents []byte) []byte {
	sum := sha256.Sum256(append(e.key[:], contents...))
	return sum[:]
}

// Load returns the contents, or nil.
func (e Entry) Load() []byte {
	data, err := os.ReadFile(e.path)
	if err != nil || len(data) < sha256.Size || !bytes.Equal(data[:sha256.Size], e.checksum(data[sha256.Size:])) {
		return nil
	}
	return data[sha256.Size:]
}

// Store keeps the contents, if it can. Only the user may write there, since a driver runs what it finds.
func (e Entry) Store(contents []byte) {
	if e.path == "" || len(contents) == 0 || os.MkdirAll(filepath.Dir(e.path), 0o700) != nil {
		return
	}
	_ = outfile.Atomically(e.path, 0o600, func(out io.Writer) error {
		_, err := out.Write(append(e.checksum(contents), contents...))
		return err
	})
}
