package outfile

import (
	"fmt"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Name returns a dump's file: the first * of its pattern is the step, and the first % the rank.
func Name(pattern string, step int64, rank int) string { return PaddedName(pattern, 0, step, rank) }

// PaddedName gives the step at least so many digits.
func PaddedName(pattern string, digits int, step int64, rank int) string {
	ofRank := strings.Replace(pattern, "%", strconv.Itoa(rank), 1)
	return strings.Replace(ofRank, "*", fmt.Sprintf("%0*d", digits, step), 1)
}

// StepIn returns the step for which a pattern with a * gives a path.
func StepIn(pattern, path string) (step int64, fits bool) {
	before, after, starred := strings.Cut(pattern, "*")
	step, err := strconv.ParseInt(strings.TrimSuffix(strings.TrimPrefix(path, before), after), 10, 64)
	return step, starred && err == nil && Name(pattern, step, 0) == path
}

// Latest returns the file of the highest step that a pattern has.
func Latest(pattern string) (string, error) {
	existing := newSeries(pattern, "", 0, 1).existing
	if existing == nil {
		return "", fmt.Errorf("no file matches %s", pattern)
	}
	return existing[len(existing)-1].path, nil
}

// Later returns the files that a pattern has for the steps after one.
func Later(pattern string, digits int, step int64) (paths []string) {
	for _, m := range newSeries(pattern, "", digits, 1).existing {
		if m.step > step {
			paths = append(paths, m.path)
		}
	}
	return paths
}

// Steps is the multiples of Every from First to Last.
type Steps struct{ First, Last, Every int64 }

// Start returns the earliest of them, and whether there is any.
func (s Steps) Start() (step int64, found bool) {
	step = (s.First + s.Every - 1) / s.Every * s.Every
	return step, step <= s.Last
}

// Has reports whether a step is among them.
func (s Steps) Has(step int64) bool { return s.First <= step && step <= s.Last && step%s.Every == 0 }

// Series is the files that a dump with a * writes. They may be too many to list.
type Series struct {
	pattern, use string
	folder       string
	names        *regexp.Regexp
	Digits       int // as for PaddedName
	ranks        int
	runs         []Steps
	existing     []member // by step
	ended        bool
}

type member struct {
	step int64
	path string
}

func newSeries(pattern, use string, digits, ranks int) *Series {
	folder, name := filepath.Split(pattern)
	expression := strings.Replace(regexp.QuoteMeta(strings.ToValidUTF8(name, "\uFFFD")), "%", `(?P<rank>0|[1-9]\d*)`, 1)
	expression = strings.Replace(expression, `\*`, `(?P<step>\d+)`, 1)
	s := &Series{
		pattern: pattern, use: use, folder: filepath.Dir(Resolve(pattern)),
		names: regexp.MustCompile("^" + expression + "$"), Digits: digits, ranks: ranks,
	}
	entries, _ := os.ReadDir(folder + ".") // in a folder that cannot be listed, only names can clash
	for _, entry := range entries {
		if step, fits := s.stepOf(entry.Name()); fits {
			s.existing = append(s.existing, member{step, folder + entry.Name()})
		}
	}
	slices.SortFunc(s.existing, func(a, b member) int { return int(a.step - b.step) })
	return s
}

// stepOf returns the step in a file's name, if the name fits the pattern.
func (s *Series) stepOf(name string) (step int64, fits bool) {
	parts := s.names.FindStringSubmatch(name)
	if parts == nil || s.names.SubexpIndex("step") < 0 {
		return 0, false
	}
	if at := s.names.SubexpIndex("rank"); at > 0 {
		if rank, err := strconv.Atoi(parts[at]); err != nil || rank >= s.ranks {
			return 0, false
		}
	}
	written := parts[s.names.SubexpIndex("step")]
	step, err := strconv.ParseInt(written, 10, 64)
	return step, err == nil && written == PaddedName("*", s.Digits, step, 0)
}

// Writes reports whether a path is among the files so far.
func (s *Series) Writes(path string) bool { return s.writes(Resolve(path)) }

// writes reports whether a resolved path is among the files so far.
func (s *Series) writes(resolved string) bool {
	step, fits := s.stepOf(filepath.Base(resolved))
	return fits && filepath.Dir(resolved) == s.folder &&
		slices.ContainsFunc(s.runs, func(run Steps) bool { return run.Has(step) })
}

// add notes a run's steps, and returns the files of those steps that exist already.
func (s *Series) add(run Steps) (paths []string) {
	if last := len(s.runs) - 1; last >= 0 && s.runs[last].Last == run.First && s.runs[last].Every == run.Every {
		s.runs[last].Last = run.Last
	} else {
		s.runs = append(s.runs, run)
	}
	first, _ := slices.BinarySearchFunc(s.existing, run.First, func(m member, step int64) int {
		return int(m.step - step)
	})
	for _, m := range s.existing[first:] {
		if m.step > run.Last {
			break
		}
		if run.Has(m.step) {
			paths = append(paths, m.path)
		}
	}
	return paths
}

// firstShared returns the first step of a run at which the series' latest run also writes.
func (s *Series) firstShared(run Steps) (step int64, found bool) {
	if len(s.runs) == 0 {
		return 0, false
	}
	a, b := s.runs[len(s.runs)-1].Every, run.Every
	divisor := new(big.Int).GCD(nil, nil, big.NewInt(a), big.NewInt(b)).Int64()
	run.Every = math.MaxInt64 / 2
	if a/divisor <= run.Every/b {
		run.Every = a / divisor * b
	}
	return run.Start()
}

// End lets later outputs replace the files.
func (s *Series) End() { s.ended = true }
