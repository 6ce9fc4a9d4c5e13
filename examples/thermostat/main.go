// Command thermostat holds the standard fluid at T = 2 with a fix of its own, and explains what that copies.
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"

	"github.com/mdsync/mdsync"
	"github.com/mdsync/mdsync/md"
)

// rescale brings the temperature to its target at every tenth step.
type rescale struct{ target float64 }

func (rescale) Name() string { return "rescale" }

func (rescale) Access(step int64) md.Access {
	if step%10 != 0 {
		return md.Access{}
	}
	return md.Access{At: md.EndOfStep, Reads: md.Needs{Sums: md.Kinetic}, Writes: md.V}
}

func (r rescale) Apply(_ md.Hook, state md.State) error {
	kinetic := state.Kinetic()
	temperature := (kinetic[0] + kinetic[1] + kinetic[2]) / (float64(3*state.Atoms()-3) * state.Units().Boltzmann)
	factor, v := math.Sqrt(r.target/temperature), state.Velocities()
	for i := range v {
		v[i] = md.Vec{factor * v[i][0], factor * v[i][1], factor * v[i][2]}
	}
	return nil
}

func main() {
	options := mdsync.Options{Fixes: []md.Fix{rescale{2}}, Set: []string{"lattice.cells=[10,10,10]"}, Log: os.Stdout}
	result, err := mdsync.Explain(context.Background(), "lj", 20, options)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("The temperature ends at %.3f.\n", result.Thermo[len(result.Thermo)-1]["temp"])
}
