package cache

import (
	"bytes"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func TestAnEntryIsWholeOrMissing(t *testing.T) {
	t.Setenv("MDSYNC_CACHE", filepath.Join(t.TempDir(), "new", "folder"))
	entry, other := For("kernel", "a", "bc"), For("kernel", "ab", "c")
	entry.Store([]byte("contents"))
	if got := entry.Load(); string(got) != "contents" || other.Load() != nil {
		t.Fatalf("loaded %q, and under another key %q", got, other.Load())
	}
	whole, _ := os.ReadFile(entry.path)
	for k := range whole {
		flipped := bytes.Clone(whole)
		flipped[k] ^= 1
		for _, damaged := range [][]byte{whole[:k], flipped} {
			if err := os.WriteFile(entry.path, damaged, 0o600); err != nil || entry.Load() != nil {
				t.Errorf("%q gives %q (%v)", damaged, entry.Load(), err)
			}
		}
	}
	if err := os.WriteFile(other.path, whole, 0o600); err != nil || other.Load() != nil {
		t.Errorf("another entry's file gives %q (%v)", other.Load(), err)
	}
}

func TestWritersMayCrowd(t *testing.T) {
	t.Setenv("MDSYNC_CACHE", t.TempDir())
	var crowd sync.WaitGroup
	for writer := range byte(8) {
		crowd.Go(func() {
			entry := For("kernel")
			for range 5 {
				entry.Store(bytes.Repeat([]byte{writer}, 1<<16))
				if got := entry.Load(); len(got) != 1<<16 || bytes.Count(got, got[:1]) != len(got) {
					t.Errorf("a reader got %d bytes that no one writer stored", len(got))
				}
			}
		})
	}
	crowd.Wait()
}

func TestNoFolderMeansNoCache(t *testing.T) {
	for _, name := range []string{"MDSYNC_CACHE", "XDG_CACHE_HOME", "HOME"} {
		t.Setenv(name, "")
	}
	t.Chdir(t.TempDir())
	For("kernel").Store([]byte("contents"))
	if left, _ := os.ReadDir("."); len(left) > 0 || For("kernel").Load() != nil {
		t.Errorf("the working folder holds %v", left)
	}
}
