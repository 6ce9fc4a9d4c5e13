// Command translate turns PTX files into the C++ that the stand-in driver runs, on standard output.
// It refuses whatever it does not know, so that no instruction is ever skipped or guessed at.
package main

import (
	"fmt"
	"os"
)

func main() {
	for _, path := range os.Args[1:] {
		if err := translateFile(path); err != nil {
			fmt.Fprintf(os.Stderr, "translate: %s: %v\n", path, err)
			os.Exit(1)
		}
	}
}

func translateFile(path string) error {
	ptx, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	source, err := translate(string(ptx))
	if err != nil {
		return err
	}
	_, err = os.Stdout.WriteString(source)
	return err
}
