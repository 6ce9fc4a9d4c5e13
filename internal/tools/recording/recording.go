// Package recording reads the folder that mdsync record fills. docs/record.md describes its files.
package recording

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/lammps"
	"github.com/mdsync/mdsync/internal/text/textfile"
	"github.com/mdsync/mdsync/internal/text/words"
)

// The folder's files, besides the ranks'.
const (
	ScriptFile  = "script"
	LogFile     = "log"
	CommandFile = "command"
	InputsDir   = "inputs"
)

const (
	// MaxRanks is the most that are read.
	MaxRanks = 1 << 17
	// These are as in the library.
	maxRuns    = 100
	maxEntries = 1024
)

// Recording is one job.
type Recording struct {
	Folder string
	Ranks  []*Rank // those whose files are whole, in order
	Size   int     // of the job
	Log    lammps.Log
	HasLog bool
	// Gaps says which ranks' files are missing or damaged, or is empty.
	Gaps string
}

// RankFile is the name of a rank's file.
func RankFile(rank int) string { return fmt.Sprintf("rank-%d.jsonl", rank) }

var rankFile = regexp.MustCompile(`^rank-(0|[1-9]\d{0,8})\.jsonl$`)

// RanksIn lists the ranks that have a file in a folder.
func RanksIn(folder string) (ranks []int, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if match := rankFile.FindStringSubmatch(entry.Name()); match != nil {
			ranks = append(ranks, fault.Must(strconv.Atoi(match[1])))
		}
	}
	slices.Sort(ranks)
	return ranks, err
}

// IsFolder tells a recording's path from a file's.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Read takes the totals of every rank, and leaves out those whose files are damaged.
func Read(folder string) (_ *Recording, err error) {
	defer fault.Catch(&err)
	numbers := fault.Must(RanksIn(folder))
	if len(numbers) == 0 {
		fault.Raisef("%s is a folder, and holds no recording: it has no file such as %s", folder, RankFile(0))
	}
	if last := numbers[len(numbers)-1]; last >= MaxRanks {
		fault.Raisef("%s: a recording can have up to %d ranks", filepath.Join(folder, RankFile(last)), MaxRanks)
	}
	ranks, errs := make([]*Rank, len(numbers)), make([]error, len(numbers))
	var readers errgroup.Group
	readers.SetLimit(4 * runtime.GOMAXPROCS(0)) // they mostly wait for the file system
	for k, number := range numbers {
		readers.Go(func() error {
			ranks[k], errs[k] = readRank(filepath.Join(folder, RankFile(number)), number)
			return nil
		})
	}
	fault.Raise(readers.Wait())

	r, damaged := &Recording{Folder: folder}, map[int]error{}
	for k, number := range numbers {
		switch {
		case errors.As(errs[k], &formatError{}):
			fault.Raisef("%s: %w", filepath.Join(folder, RankFile(number)), errs[k])
		case errs[k] != nil:
			damaged[number] = errs[k]
		case len(r.Ranks) > 0 && ranks[k].Ranks != r.Ranks[0].Ranks:
			// A second job into the same folder finds the first one's files taken, but may have more ranks.
		default:
			r.Ranks = append(r.Ranks, ranks[k])
		}
	}
	if len(r.Ranks) == 0 {
		fault.Raisef("%s: %w, and no other rank's is whole. Was the file system full?",
			filepath.Join(folder, RankFile(numbers[0])), errs[0])
	}
	// The log only adds to what was measured, and a job that was killed has no finished run in it.
	r.Log, err = textfile.Parse(filepath.Join(folder, LogFile), lammps.ReadLog)
	r.HasLog = !errors.Is(err, fs.ErrNotExist)
	r.Size = r.sizeOf(numbers[len(numbers)-1])
	r.Gaps = r.describeGaps(numbers, damaged)
	for _, rank := range r.Ranks {
		r.takeFromLog(rank)
	}
	return r, nil
}

// sizeOf prefers the log to the launcher's variables, which lmp also inherits in the shell of srun --pty.
func (r *Recording) sizeOf(lastRank int) int {
	switch launched := r.Ranks[0].Ranks; {
	case r.Log.Runs != nil && r.Log.Runs[0].Ranks > lastRank:
		return min(r.Log.Runs[0].Ranks, MaxRanks)
	case launched > 0:
		return launched
	}
	return lastRank + 1
}

func (r *Recording) describeGaps(present []int, damaged map[int]error) (text string) {
	var missing []int
	for rank := range r.Size {
		if _, found := slices.BinarySearch(present, rank); !found {
			missing = append(missing, rank)
		}
	}
	if missing != nil {
		text = fmt.Sprintf("There is no file for %s. Every host must be able to write to the folder, and the launcher "+
			"must pass on KOKKOS_TOOLS_LIBS, which Open MPI's mpirun does with -x. ", NameRanks(missing))
	}
	if ranks := slices.Sorted(maps.Keys(damaged)); ranks != nil {
		text += fmt.Sprintf("The data of %s cannot be read (%s: %s). ",
			NameRanks(ranks), RankFile(ranks[0]), words.Printable(damaged[ranks[0]].Error()))
	}
	if text == "" {
		return ""
	}
	return fmt.Sprintf("%sSo the recording covers only %d of the job's %d ranks.", text, len(r.Ranks), r.Size)
}

// NameRanks spells sorted ranks as "rank 3" or "ranks 0-2, 7".
func NameRanks(ranks []int) string {
	if len(ranks) == 1 {
		return fmt.Sprint("rank ", ranks[0])
	}
	text := "ranks "
	for k, ranges := 0, 0; k < len(ranks); k, ranges = k+1, ranges+1 {
		if ranges == fault.MaxListed {
			return fmt.Sprintf("%s and %d more", text, len(ranks)-k)
		}
		if k > 0 {
			text += ", "
		}
		first := k
		for k+1 < len(ranks) && ranks[k+1] == ranks[k]+1 {
			k++
		}
		text += fmt.Sprint(ranks[first])
		if k > first {
			text += fmt.Sprint("-", ranks[k])
		}
	}
	return text
}

// Finished reports whether every rank came to its end.
func (r *Recording) Finished() bool {
	return !slices.ContainsFunc(r.Ranks, func(rank *Rank) bool { return !rank.Finished })
}

// Busiest is the rank that spent longest on copies in the loops. The others wait for it.
func (r *Recording) Busiest() *Rank {
	return slices.MaxFunc(r.Ranks, func(a, b *Rank) int {
		return cmp.Or(cmp.Compare(a.InLoops().Both().Seconds(), b.InLoops().Both().Seconds()),
			cmp.Compare(a.Outside.Both().Seconds(), b.Outside.Both().Seconds()))
	})
}

// Files lists those that no report may replace.
func (r *Recording) Files() (paths []string) {
	paths, _ = filepath.Glob(filepath.Join(r.Folder, InputsDir, "*")) // a folder's name may be a bad pattern
	for _, name := range []string{ScriptFile, LogFile, CommandFile} {
		paths = append(paths, filepath.Join(r.Folder, name))
	}
	for _, rank := range r.Ranks {
		paths = append(paths, rank.path)
	}
	return paths
}
