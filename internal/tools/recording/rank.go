package recording

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/mdsync/mdsync/internal/text/textfile"
)

// Format is the version of the ranks' files.
const Format = 1

// Way is a copy's direction.
type Way int

const (
	Down Way = iota // from the GPU to the host
	Up
)

func (w Way) String() string { return [...]string{"down", "up"}[w] }

// Total is some copies' number, bytes and nanoseconds. Their wait for earlier kernels is left out.
type Total [3]float64

func (t Total) Count() float64   { return t[0] }
func (t Total) Bytes() float64   { return t[1] }
func (t Total) Seconds() float64 { return t[2] / 1e9 }

func (t Total) Plus(more Total) Total { return Total{t[0] + more[0], t[1] + more[1], t[2] + more[2]} }

func (t Total) Times(factor float64) Total { return Total{factor * t[0], factor * t[1], factor * t[2]} }

// Totals has one for each Way.
type Totals [2]Total

func (t Totals) Both() Total { return t[Down].Plus(t[Up]) }

func (t Totals) Plus(more Totals) Totals {
	return Totals{t[Down].Plus(more[Down]), t[Up].Plus(more[Up])}
}

// Rank is the first line of a rank's file. A number that the library could not find is −1.
type Rank struct {
	Format    int     `json:"format"`
	Finished  bool    `json:"finished"`
	StartUnix int64   `json:"start_unix_ns"`
	NS        float64 `json:"ns"`

	Rank        int    `json:"rank"`
	Ranks       int    `json:"ranks"`
	LocalRank   int    `json:"local_rank"`
	Host        string `json:"host"`
	CPUs        string `json:"cpus"`
	Space       string `json:"space"` // Kokkos's memory space for the atoms
	VisibleGPUs string `json:"visible_gpus"`
	GPUUUID     string `json:"gpu_uuid"`
	GPUIndex    int    `json:"gpu_index"`
	GPUNode     int    `json:"gpu_node"`
	CPUNode     int    `json:"cpu_node"`
	PageNodes   []int  `json:"page_nodes"`

	Directory string   `json:"directory"` // these two only for rank 0
	Command   []string `json:"command"`

	Runs    []Run      `json:"runs"`
	Outside Totals     `json:"outside"` // of any loop
	Speeds  [2][]Total `json:"speeds"`  // of large copies, in bins from the slowest

	path string
}

// Run is one pass through the loop of an integrator or a minimizer. The last may hold all that came after it.
type Run struct {
	Function     string  `json:"function"`
	Loops        int64   `json:"loops"`
	Steps        int64   `json:"steps"`
	Slots        int64   `json:"slots"`
	StartNS      float64 `json:"start_ns"`
	NS           float64 `json:"ns"`
	KernelWaitNS float64 `json:"kernel_wait_ns"`
	Copies       Totals  `json:"copies"`
	Setup        Totals  `json:"setup"` // since the run before
}

func (r Run) Seconds() float64 { return r.NS / 1e9 }

// HidesCopies reports whether the library cannot see what crosses to a memory space. That holds for managed memory,
// whose pages the driver moves, and for any space that it does not know. A job with no atoms yet has no space.
func HidesCopies(space string) bool {
	return !slices.Contains([]string{"", "Host", "Cuda", "HIP", "SYCLDeviceUSM", "OpenMPTargetSpace", "OpenACCSpace"},
		space)
}

// InLoops adds up the copies of all runs.
func (r *Rank) InLoops() (sum Totals) {
	for _, run := range r.Runs {
		sum = sum.Plus(run.Copies)
	}
	return sum
}

// MemoryNodes lists the NUMA nodes of the sampled pages of a host array.
func (r *Rank) MemoryNodes() []int {
	nodes := slices.DeleteFunc(append([]int{}, r.PageNodes...), func(node int) bool { return node < 0 })
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

// GBPerS is the median speed of the large copies, which a few that were interrupted do not move.
// It is 0 if there were too few.
func (r *Rank) GBPerS(way Way) float64 {
	const fewest = 3
	all, slower := r.Large(way), 0.0
	for _, bin := range r.Speeds[way] {
		slower += bin.Count()
		if 2*slower >= all.Count() && all.Count() >= fewest && bin.Seconds() > 0 {
			return bin.Bytes() / bin.Seconds() / 1e9
		}
	}
	return 0
}

// Large adds up the copies that give the link's speed.
func (r *Rank) Large(way Way) (sum Total) {
	for _, bin := range r.Speeds[way] {
		sum = sum.Plus(bin)
	}
	return sum
}

var errCutShort = errors.New("the file is cut short")

type formatError struct{ format int }

func (e formatError) Error() string {
	return fmt.Sprintf("it has the recording format %d, and this mdsync reads format %d", e.format, Format)
}

// decodeLines reads the first lines of a rank's file, and no more.
func decodeLines(path string, lines ...any) error {
	const most = 16 << 20 // several times what the library's tables can fill
	_, err := textfile.Parse(path, func(text io.Reader, _ string) (_ bool, err error) {
		decoder := json.NewDecoder(io.LimitReader(text, most))
		for k := 0; k < len(lines) && err == nil; k++ {
			err = decoder.Decode(lines[k])
		}
		return err == nil, err
	})
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutShort
	}
	return err
}

func readRank(path string, number int) (*Rank, error) {
	rank := &Rank{path: path}
	err := decodeLines(path, rank)
	switch {
	case rank.Format != Format && rank.Format != 0:
		return nil, formatError{rank.Format}
	case err != nil:
		return nil, err
	case rank.Format == 0 || rank.Rank != number || !rank.plausible():
		return nil, errors.New("the file is not what the library writes for this rank")
	}
	return rank, checkEnd(path)
}

func checkEnd(path string) error {
	const tail = 64
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	_, err = file.Seek(-tail, io.SeekEnd)
	end, _ := io.ReadAll(file) // a failed read leaves the mark out
	if err != nil || !bytes.Contains(end, []byte(`"end":true}`)) {
		return errCutShort
	}
	return nil
}

// plausible keeps sums and quotients of a damaged file's numbers finite.
func plausible(numbers ...float64) bool {
	return !slices.ContainsFunc(numbers, func(n float64) bool { return n != 0 && (n < 1 || n > 1e18) })
}

func (r *Rank) plausible() bool {
	numbers, totals := []float64{r.NS}, slices.Concat(r.Outside[:], r.Speeds[Down], r.Speeds[Up])
	for _, run := range r.Runs {
		numbers = append(numbers, float64(run.Loops)-1, 1e3*float64(run.Loops), 1e3*float64(run.Steps),
			float64(run.Slots), run.StartNS, run.NS, run.KernelWaitNS)
		totals = append(append(totals, run.Copies[:]...), run.Setup[:]...)
	}
	return r.Ranks <= MaxRanks && len(r.Runs) <= maxRuns && plausible(numbers...) &&
		!slices.ContainsFunc(totals, func(t Total) bool { return !plausible(t[:]...) })
}
