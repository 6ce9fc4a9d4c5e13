package mdsync_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"strings"

	"github.com/mdsync/mdsync"
	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/md"
)

// small makes a bundled input 256 atoms.
var small = []string{"lattice.cells=[4,4,4]"}

func ExampleRun() {
	result, err := mdsync.Run(context.Background(), "lj", mdsync.Options{Set: small, Ranks: 2, Precision: "double"})
	if err != nil {
		log.Fatal(err)
	}
	last := result.Thermo[len(result.Thermo)-1]
	fmt.Printf("step %v: temp %.4f\n", last["step"], last["temp"])
	fmt.Println(len(result.PerRank), "ranks copied", result.LinkBytes["output_down"], "bytes for output")
	// Output:
	// step 100: temp 0.7263
	// 2 ranks copied 768 bytes for output
}

// counter is an observer that needs the ids, at step 50 alone.
type counter struct{}

func (counter) Name() string { return "counter" }

func (counter) Needs(step int64) md.Needs {
	if step != 50 {
		return md.Needs{}
	}
	return md.Needs{Fields: md.ID}
}

func (counter) Observe(frame md.Frame) error {
	fmt.Println(len(frame.IDs()), "atoms at step", frame.Step())
	return nil
}

func ExampleRun_observer() {
	options := mdsync.Options{Set: small, Observers: []md.Observer{counter{}}}
	result, err := mdsync.Run(context.Background(), "lj", options)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.OutputBytes["id"], "bytes of id, and", result.OutputBytes["x"], "of x")
	// Output:
	// 256 atoms at step 50
	// 1024 bytes of id, and 0 of x
}

// quench is a fix that stops every atom at step 100.
type quench struct{}

func (quench) Name() string { return "quench" }

func (quench) Access(step int64) md.Access {
	if step != 100 {
		return md.Access{}
	}
	return md.Access{At: md.EndOfStep, Writes: md.V}
}

func (quench) Apply(_ md.Hook, state md.State) error {
	clear(state.Velocities())
	return nil
}

func ExampleRun_fix() {
	result, err := mdsync.Run(context.Background(), "lj", mdsync.Options{Set: small, Fixes: []md.Fix{quench{}}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("temp", result.Thermo[len(result.Thermo)-1]["temp"])
	fmt.Println(result.LinkBytes["fix_down"], "bytes down, and", result.LinkBytes["fix_up"], "up")
	// Output:
	// temp 0
	// 6144 bytes down, and 6144 up
}

func ExampleRun_pairFunction() {
	screened := md.PairFunction{Name: "screened", Coefficients: []string{"A"}}
	screened.At = func(c []float64, r float64) (energy, force float64) {
		energy = c[0] * math.Exp(-r) / r
		return energy, energy * (1 + 1/r)
	}
	// Each atom has 12 neighbours within the cutoff, at a distance of 1, so its energy is 6 A/e.
	set := []string{
		fmt.Sprintf(`lattice={style="fcc", scale=%v, cells=[4,4,4]}`, math.Sqrt2),
		`pair={style="screened", cutoff=1.2, coeff=[{args="1"}]}`,
		"run.steps=0",
	}
	options := mdsync.Options{Set: set, PairFunctions: []md.PairFunction{screened}}
	result, err := mdsync.Run(context.Background(), "lj", options)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f, and 6/e is %.4f\n", result.Thermo[0]["pe"], 6/math.E)
	// Output: 2.2073, and 6/e is 2.2073
}

func ExampleCompare() {
	options := mdsync.Options{Set: small, Strategy: gpu.Strategy{Name: "cautious", Always: md.X}}
	results, err := mdsync.Compare(context.Background(), "lj", 1, options)
	if err != nil {
		log.Fatal(err)
	}
	for _, result := range results[1:] {
		fmt.Println(result.Sync, result.OutputBytes["x"], result.OutputBytes["v"])
	}
	// Output:
	// selective 0 18432
	// reduce 0 0
	// async 0 0
	// cautious 18432 0
}

func ExampleExplain() {
	var text strings.Builder
	options := mdsync.Options{Set: small, Fixes: []md.Fix{quench{}}, Log: &text}
	if _, err := mdsync.Explain(context.Background(), "lj", 100, options); err != nil {
		log.Fatal(err)
	}
	for line := range strings.Lines(text.String()) {
		if strings.Contains(line, "quench") {
			fmt.Println(strings.Fields(line))
		}
	}
	// Output:
	// [down v 6144 quench]
	// [up v 6144 quench]
}
