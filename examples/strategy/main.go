// Command strategy defines a sync strategy, and compares what it copies with the built-in ones.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/mdsync/mdsync"
	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/md"
)

func main() {
	// A cautious programmer's: positions cross at every output, in case someone wants them.
	cautious := gpu.Strategy{Name: "cautious", Always: md.X}

	for _, strategy := range append(gpu.Strategies(), cautious) {
		result, err := mdsync.Run(context.Background(), "lj", mdsync.Options{Strategy: strategy, Set: []string{"lattice.cells=[10,10,10]"}})
		if err != nil {
			log.Fatal(err)
		}
		bytes, last := result.OutputBytes, result.Thermo[len(result.Thermo)-1]
		fmt.Printf("%-9s x %7d  v %7d  sums %d  temp %.3f\n", strategy.Name, bytes["x"], bytes["v"], bytes["sums"], last["temp"])
	}
}
