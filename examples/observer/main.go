// Command observer prints the fastest atom every 50 steps. It has one mistake, for the lesson's reader to mend.
package main

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/mdsync/mdsync"
	"github.com/mdsync/mdsync/md"
)

type fastest struct{}

func (fastest) Name() string { return "fastest" }

func (fastest) Needs(step int64) md.Needs {
	if step%50 != 0 {
		return md.Needs{}
	}
	return md.Needs{Fields: md.V}
}

func (fastest) Observe(frame md.Frame) error {
	top, index := 0.0, 0
	for i, v := range frame.Velocities() {
		if speed := math.Sqrt(v[0]*v[0] + v[1]*v[1] + v[2]*v[2]); speed > top {
			top, index = speed, i
		}
	}
	fmt.Printf("step %d: atom %d moves at %.2f\n", frame.Step(), frame.IDs()[index], top)
	return nil
}

func main() {
	log.SetFlags(0)
	options := mdsync.Options{Observers: []md.Observer{fastest{}}, Set: []string{"lattice.cells=[10,10,10]"}}
	if _, err := mdsync.Run(context.Background(), "lj", options); err != nil {
		log.Fatal(err)
	}
}
