// Command bench measures mdsync beside the peers that are installed, and prints a Markdown table.
// LAMMPS is the one that MDSYNC_LAMMPS names. Run it from the repository's root, on an idle machine:
//
//	. .ci/install
//	go run ./tests/bench [-repeats N] [-only REGEXP]
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
)

// contender is one side of a comparison.
type contender struct {
	name    string
	measure func() (value float64, setup string)
}

// row compares its first contender with each of the others.
type row struct {
	name, unit string
	sides      []contender
}

var root, scratch string

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	repeats := flag.Int("repeats", 5, "runs of each side, interleaved")
	only := flag.String("only", "", "measure only the cases that match")
	flag.Parse()
	root, scratch = must(os.Getwd()), must(os.MkdirTemp("", "mdsync-bench"))
	defer func() { _ = os.RemoveAll(scratch) }()
	// A copy, since the file that the linker has just written adds up to 10 MB to a run's resident memory.
	run("go", "-C", root, "build", "-o", filepath.Join(scratch, "linked"), "./cmd/mdsync")
	run("cp", "linked", "mdsync")
	if installed("mpirun") && exec.Command("pkg-config", "ompi-c").Run() == nil {
		run("go", "-C", root, "build", "-tags", "mpi", "-o", filepath.Join(scratch, "mdsync-mpi"), "./cmd/mdsync")
	}

	fmt.Println(
		"| Case | Side | Precision, instructions | Median | Range | First side's ratio |\n|---|---|---|---|---|---|",
	)
	for _, r := range slices.Concat(rows(), potentialRows(), openCLRows(), predictionRows()) {
		r.sides = slices.DeleteFunc(r.sides, func(c contender) bool { return c.measure == nil })
		if regexp.MustCompile(*only).MatchString(r.name) && len(r.sides) > 0 {
			r.print(*repeats)
		}
	}
}

func (r row) print(repeats int) {
	values, setups := make([][]float64, len(r.sides)), make([]string, len(r.sides))
	for range repeats {
		for k, side := range r.sides {
			var value float64
			value, setups[k] = side.measure()
			values[k] = append(values[k], value)
		}
	}
	name, first := fmt.Sprintf("%s (%s)", r.name, r.unit), 0.0
	for k, side := range r.sides {
		slices.Sort(values[k])
		median, ratio := values[k][repeats/2], ""
		if k == 0 {
			first = median
		} else {
			name, ratio = "", fmt.Sprintf("%.2f", first/median)
		}
		fmt.Printf("| %s | %s | %s | %.3g | %.3g–%.3g | %s |\n",
			name, side.name, setups[k], median, values[k][0], values[k][repeats-1], ratio)
	}
}
