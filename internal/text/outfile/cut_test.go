package outfile

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mdsync/mdsync/internal/fault"
)

// threeLines is the layout of the frames below.
func threeLines(first string, rest *Scanner) (step int64) {
	if _, err := fmt.Sscanf(first, "step %d", &step); err != nil {
		return NoStep
	}
	rest.Skip(2)
	return step
}

var frames = []string{"step 0\na\nb\n", "step 10\ncc\ndd\n", "step 20\ne\nf\n", "step 30\ng\nh\n"}

// encoded makes each piece a gzip member, if the name asks for that.
func encoded(name string, pieces ...string) []byte {
	var file bytes.Buffer
	for _, piece := range pieces {
		fault.Raise(encode(&file, name, func(out io.Writer) error {
			_, err := io.WriteString(out, piece)
			return err
		}))
	}
	return file.Bytes()
}

func decoded(name string, file []byte) (string, error) {
	if !strings.HasSuffix(name, ".gz") || len(file) == 0 {
		return string(file), nil
	}
	text, err := io.ReadAll(fault.Must(gzip.NewReader(bytes.NewReader(file))))
	return string(text), err
}

func TestCutAfterLeavesWholeFramesWhereverAFileStops(t *testing.T) {
	for _, c := range []struct {
		name   string
		pieces []string
	}{{"a", frames}, {"a.gz", frames}, {"one-member.gz", []string{strings.Join(frames, "")}}} {
		whole := encoded(c.name, c.pieces...)
		for length := range len(whole) + 1 {
			path := filepath.Join(t.TempDir(), c.name)
			fault.Raise(os.WriteFile(path, whole[:length], 0o644))
			cut := fault.Must(CutAfter(path, 25, threeLines))
			left := fault.Must(os.ReadFile(path))
			text, err := decoded(c.name, left)
			kept := min(cut.Last+10, 40) / 10
			if err != nil || text != strings.Join(frames[:kept], "") || cut.Last > 25 {
				t.Fatalf("%s at %d: %+v leaves %q: %v", c.name, length, cut, text, err)
			}
			next := min(kept+1, int64(len(c.pieces)))
			if kept < 3 && length >= len(encoded(c.name, c.pieces[:next]...)) {
				t.Fatalf("%s at %d: frame %d was whole, and has gone", c.name, length, kept)
			}
			aside, _ := os.ReadFile(cut.Aside) // there may be none
			if start, found := bytes.CutSuffix(whole[:length], aside); !found || !bytes.HasPrefix(left, start) {
				t.Fatalf("%s at %d: bytes are lost", c.name, length)
			}
		}
	}
}

func TestMarkFitsOnlyItsOwnFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a")
	fault.Raise(os.WriteFile(path, []byte("first\n"), 0o644))
	var file Frames
	fault.Raise(file.Open(path, true))
	mark := fault.Must(file.Mark())
	fault.Raise(file.Close())
	for text, fits := range map[string]bool{"first\n": true, "first\nsec": true, "first": false, "other\nsec": false} {
		fault.Raise(os.WriteFile(path, []byte(text), 0o644))
		if mark.Fits(path) != fits {
			t.Errorf("%q: want %v", text, fits)
		}
	}
	for _, want := range []string{".cut-1", ".cut-2"} {
		fault.Raise(os.WriteFile(path, []byte("first\n"+want), 0o644))
		cut := fault.Must(CutAt(path, mark))
		if cut.Aside != path+want || string(fault.Must(os.ReadFile(cut.Aside))) != want {
			t.Errorf("%+v, want %s", cut, want)
		}
	}
}

func TestOnlyAbandonedTemporaryFoldersAreRemoved(t *testing.T) {
	dead := exec.Command("true")
	fault.Raise(dead.Run())
	parent := t.TempDir()
	cases := []struct {
		name  string
		age   time.Duration
		stays bool
	}{
		{fmt.Sprintf(".mdsync-%s-%d-1.tmp", hostTag(), dead.Process.Pid), 0, false},
		{fmt.Sprintf(".mdsync-%s-%d-1.tmp", hostTag(), os.Getpid()), 2 * abandonedAfter, true},
		{".mdsync-00000000-7-1.tmp", 0, true},
		{".mdsync-00000000-7-2.tmp", 2 * abandonedAfter, false},
		{".mdsync-notes.tmp", 2 * abandonedAfter, true},
	}
	for _, c := range cases {
		path, then := filepath.Join(parent, c.name), time.Now().Add(-c.age)
		fault.Raise(os.MkdirAll(filepath.Join(path, "unfinished"), 0o755))
		fault.Raise(os.Chtimes(path, then, then))
	}
	fault.Raise(Replace(filepath.Join(parent, "a"), func(io.Writer) error { return nil }))
	for _, c := range cases {
		if _, err := os.Stat(filepath.Join(parent, c.name)); (err == nil) != c.stays {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
