package domain

import (
	"fmt"
	"testing"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
)

func TestGridHasLeastSurface(t *testing.T) {
	for _, c := range []struct {
		edges       md.Vec
		ranks       int
		given, want Cell
	}{
		{md.Vec{1, 1, 1}, 8, Cell{}, Cell{2, 2, 2}},
		{md.Vec{1, 1, 1}, 7, Cell{}, Cell{1, 1, 7}},
		{md.Vec{4, 1, 1}, 4, Cell{}, Cell{4, 1, 1}},
		{md.Vec{1, 3, 2}, 48, Cell{}, Cell{2, 6, 4}},
		{md.Vec{1, 1, 1}, 16, Cell{0, 0, 1}, Cell{4, 4, 1}},
	} {
		g := NewGrid(md.Box{Hi: c.edges}, atom.Space{}, c.given, make([]Seat, c.ranks), false)
		if g.Shape != c.want {
			t.Errorf("%+v: got %v", c, g)
		}
	}
}

func TestNUMAMapGivesCompactBlocks(t *testing.T) {
	seats := make([]Seat, 512)
	for rank := range seats { // dealt round-robin, which the plain map would scatter
		seats[rank] = Seat{Host: fmt.Sprint(rank % 8), Node: rank / 8 % 8}
	}
	g := NewGrid(md.Box{Hi: md.Vec{8, 8, 8}}, atom.Space{}, Cell{}, seats, true)
	for a, cell := range g.cells {
		if owner := g.Owner(g.Subdomain(a).Lo); owner != a {
			t.Fatalf("rank %d's corner belongs to %d", a, owner)
		}
		for b, other := range g.cells {
			together := func(edge int) bool {
				return cell[0]/edge == other[0]/edge && cell[1]/edge == other[1]/edge && cell[2]/edge == other[2]/edge
			}
			if together(4) != (seats[a].Host == seats[b].Host) || together(2) != (seats[a] == seats[b]) {
				t.Fatalf("ranks %d and %d are at %v and %v", a, b, cell, other)
			}
		}
	}
	if fault.Try(func() { NewGrid(g.Box, atom.Space{}, Cell{}, seats[:12], true) }) == nil {
		t.Error("uneven hosts were accepted")
	}
}
