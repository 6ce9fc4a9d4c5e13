package datafile

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/atom"
)

// Write prints the data at full precision, with some atoms that it sorts by id.
func (d *Data) Write(out io.Writer, title string, atoms []atom.Record) (err error) {
	printf := func(format string, args ...any) {
		if err == nil {
			_, err = fmt.Fprintf(out, format, args...)
		}
	}
	types := len(d.Masses) - 1
	printf("%s\n\n%d atoms\n%d atom types\n\n", title, len(atoms), types)
	for axis, name := range "xyz" {
		printf("%v %v %clo %chi\n", d.Box.Lo[axis], d.Box.Hi[axis], name, name)
	}
	if d.Triclinic {
		printf("0 0 0 xy xz yz\n")
	}
	// LAMMPS reads labels only if every type has one.
	labels := make([]string, types)
	for label, t := range d.Labels {
		labels[t-1] = max(labels[t-1], label)
	}
	if !slices.Contains(labels, "") {
		printf("\nAtom Type Labels\n\n")
		for k, label := range labels {
			printf("%d %s\n", k+1, label)
		}
	}
	printf("\nMasses\n\n")
	for t := 1; t <= types; t++ {
		printf("%d %v\n", t, d.Masses[t])
	}

	section, skipped := "Pair Coeffs", 1 // a like pair's type is written once
	if d.Pairs.Every {
		section, skipped = "PairIJ Coeffs", 0
	}
	if len(d.Pairs.Lines) > 0 {
		printf("\n%s # %s\n\n", section, d.Pairs.Style)
	}
	for _, line := range d.Pairs.Lines {
		printf("%s\n", strings.Join(line.Words[skipped:], " "))
	}

	slices.SortFunc(atoms, func(a, b atom.Record) int { return cmp.Compare(a.ID, b.ID) })
	printf("\nAtoms # atomic\n\n")
	for _, a := range atoms {
		printf("%d %d %v %v %v %d %d %d\n", a.ID, a.Type, a.X[0], a.X[1], a.X[2], a.Image[0], a.Image[1], a.Image[2])
	}
	printf("\nVelocities\n\n")
	for _, a := range atoms {
		printf("%d %v %v %v\n", a.ID, a.V[0], a.V[1], a.V[2])
	}
	return err
}
