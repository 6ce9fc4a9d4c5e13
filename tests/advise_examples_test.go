//go:build peers

package tests

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mdsync/mdsync/internal/tools/advise"
	"github.com/mdsync/mdsync/internal/tools/predict"
)

// everyExample lists Debian's in.* files, by their paths under its folder.
func everyExample() (names []string) {
	_ = fs.WalkDir(os.DirFS(examples), ".", func(name string, entry fs.DirEntry, _ error) error {
		info, err := os.Stat(filepath.Join(examples, name))
		if err == nil && !info.IsDir() && strings.HasPrefix(entry.Name(), "in.") {
			names = append(names, name)
		}
		return nil
	})
	return names
}

func TestAdviceAnswersEveryExample(t *testing.T) {
	t.Parallel()
	names := everyExample()
	for _, name := range names {
		if _, err := advise.Script(filepath.Join(examples, name), advise.Options{}); err != nil {
			t.Error(err)
		}
	}
	t.Logf("%d examples", len(names))
	if len(names) < 600 {
		t.Error("too few examples")
	}
}

func BenchmarkAdviceOnEveryExample(b *testing.B) {
	slowest, names := 0.0, everyExample()
	for b.Loop() {
		for _, name := range names {
			start := b.Elapsed()
			must(advise.Script(filepath.Join(examples, name), advise.Options{}))
			slowest = max(slowest, (b.Elapsed() - start).Seconds())
		}
	}
	b.ReportMetric(slowest, "s/slowest")
}

var (
	// Some examples start programs, or open sockets.
	reachesOut = regexp.MustCompile(`(?m)^[^#\n]*\b(shell|python|kim\w*|mdi|message|server|client|plugin|ipi|imd)\b`)
	continued  = regexp.MustCompile(`&[ \t]*\r?\n`)
)

// cutExample keeps a script up to its first run, in a form that works with no kernels. It returns "" if it cannot.
func cutExample(name string) string {
	var kept []string
	text := continued.ReplaceAllString(read(filepath.Join(examples, name)), "")
	for line := range strings.Lines(text) {
		switch words := append(strings.Fields(line), ""); words[0] {
		case "minimize":
		case "boundary":
			kept = append(kept, strings.NewReplacer("s", "f", "m", "f").Replace(line))
		case "run":
			if cut := strings.Join(kept, ""); !reachesOut.MatchString(cut) {
				return cut + "neigh_modify every 10 delay 0 check no\nrun 41\n"
			}
			return ""
		default:
			kept = append(kept, line)
		}
	}
	return ""
}

// Many-body styles and molecules need these settings to be recorded.
const (
	halfLists = "package kokkos newton on neigh half atom/map no\n"
	halfMark  = " (half lists)"
)

func TestAdviceMatchesRecordedExamples(t *testing.T) {
	t.Parallel()
	stored := openRecordings(t, "examples.tsv")
	names := stored.names()
	if recorder == "update" {
		names = slices.DeleteFunc(everyExample(), func(name string) bool { return cutExample(name) == "" })
	}
	var counted, closeEnough, sameSide float64
	var lock sync.Mutex
	each(t, names, func(f folder, key string) {
		name := strings.TrimSuffix(key, halfMark)
		for _, path := range must(filepath.Glob(filepath.Join(examples, filepath.Dir(name), "*"))) {
			if filepath.Base(path) != "in.lmp" && os.Symlink(path, f.file(filepath.Base(path))) != nil {
				f.Fatal("cannot link to ", path)
			}
		}
		f.write("in.lmp", map[bool]string{true: halfLists}[key != name]+cutExample(name))
		want, finished := stored.bytes(f, key)
		if !finished && recorder == "update" {
			f.write("in.lmp", halfLists+cutExample(name))
			want, finished = stored.bytes(f, name+halfMark)
		}
		if !finished {
			return
		}
		advice := must(advise.Script(f.file("in.lmp"), advise.Options{}))
		if len(advice.Refused) > 0 {
			f.Errorf("%s runs in LAMMPS, but: %v", name, advice.Refused)
		}
		got := predicted(advice)
		lock.Lock()
		defer lock.Unlock()
		counted++
		if near(got, want, 0.2) {
			closeEnough++
		} else {
			t.Logf("%s: %.1f bytes, and in LAMMPS %.1f", name, got, want)
		}
		if (got > 20) == (want > 20) {
			sameSide++
		}
	})
	maps.DeleteFunc(stored.fresh, func(_, result string) bool { return result == stopped })
	t.Logf("of %g examples, %g are within 20%%, and %g on the right side of 20",
		counted, closeEnough, sameSide)
	if counted < 135 || closeEnough < 0.85*counted || sameSide < 0.97*counted {
		t.Error("want 135 examples, 85% and 97%")
	}
}

func TestPredictionTakesEveryExample(t *testing.T) {
	t.Parallel()
	for k, name := range everyExample() {
		if k%10 != 0 && !full {
			continue
		}
		_, err := predict.Request{
			Input: filepath.Join(examples, name), Set: []string{"run.steps=5"}, Ranks: 2, Atoms: 10_000,
		}.Run(t.Context())
		if err != nil && !strings.Contains(err.Error(), "runs no step") {
			t.Errorf("%s: %v", name, err)
		}
	}
}
