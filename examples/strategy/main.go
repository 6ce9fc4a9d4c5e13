// Command strategy defines a sync strategy, and puts it through explain and compare.
package main

import (
	"context"
	"log"
	"os"

	"github.com/mdsync/mdsync"
	"github.com/mdsync/mdsync/gpu"
	"github.com/mdsync/mdsync/md"
)

func main() {
	// A cautious programmer's: positions cross at every output, in case someone wants them.
	cautious := gpu.Strategy{Name: "cautious", Always: md.X}

	options := mdsync.Options{Strategy: cautious, Set: []string{"lattice.cells=[10,10,10]"}, Log: os.Stdout}
	const steps, repeats = 1, 1
	if _, err := mdsync.Explain(context.Background(), "lj", steps, options); err != nil {
		log.Fatal(err)
	}
	if _, err := mdsync.Compare(context.Background(), "lj", repeats, options); err != nil {
		log.Fatal(err)
	}
}
