package recording

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
)

// Row is the copies of one array in one direction, from one site, in one run.
type Row struct {
	Run int // an index of the rank's runs, or −1 outside them
	Site
	Array   string // Kokkos's label, or for a per-atom array its name in LAMMPS
	PerAtom bool
	Way     Way
	Total
}

// Span is one copy. Its times count from the rank's start.
type Span struct {
	*Row
	Step                       int64 // counted from the run's start
	StartNS, WaitNS, NS, Bytes float64
}

// details is the second line of a rank's file.
type details struct {
	Sites  []stack `json:"sites"`
	Arrays []struct {
		Name    string `json:"name"`
		Outside Totals `json:"outside"`
	} `json:"arrays"`
	Rows [][7]int64 `json:"rows"` // run, site, array, way, and a Total
}

var errIndex = errors.New("an entry refers to one that the file does not have")

func within(index int64, length int) bool { return index >= 0 && index < int64(length) }

func (d details) rows(runs int) (rows []Row) {
	sites := sitesOf(d.Sites)
	add := func(row Row) {
		if !plausible(row.Total[:]...) {
			fault.Raisef("a total of %.40q is out of range", row.Array)
		}
		if row.Array == "VerletKokkos::f_merge_copy" { // the forces of a style on the host go up into this
			row.Array = "atom:f"
		}
		row.Array, row.PerAtom = strings.CutPrefix(row.Array, "atom:")
		rows = append(rows, row)
	}
	for _, r := range d.Rows {
		if !within(r[0], runs) || !within(r[1], len(sites)) || !within(r[2], len(d.Arrays)) || !within(r[3], 2) {
			fault.Raise(errIndex)
		}
		add(Row{
			Run: int(r[0]), Site: sites[r[1]], Array: d.Arrays[r[2]].Name, Way: Way(r[3]),
			Total: Total{float64(r[4]), float64(r[5]), float64(r[6])},
		})
	}
	for _, array := range d.Arrays {
		for way, total := range array.Outside {
			if total.Count() > 0 {
				add(Row{Run: -1, Site: Site{Hook: Unknown}, Array: array.Name, Way: Way(way), Total: total})
			}
		}
	}
	return rows
}

// Relays reports whether ghost atoms went through the host, as they do if MPI is not GPU-aware.
func Relays(rows []Row) bool {
	return slices.ContainsFunc(rows, func(row Row) bool { return row.PerAtom && row.Hook == ForwardComm })
}

// Details reads the rest of a rank's file: all copies by row, and the first large ones of each run one by one.
func (r *Rank) Details() (rows []Row, spans []Span, err error) {
	err = fault.Try(func() {
		var second details
		var third struct {
			Spans [][6]int64 `json:"spans"`
		}
		fault.Raise(decodeLines(r.path, &struct{}{}, &second, &third))
		if len(second.Sites) > maxEntries || len(second.Arrays) > maxEntries || len(second.Rows) > 8*maxEntries {
			fault.Raisef("its tables are larger than the library's")
		}
		rows = second.rows(len(r.Runs))
		for _, s := range third.Spans {
			if !within(s[0], len(second.Rows)) {
				fault.Raise(errIndex)
			}
			spans = append(spans, Span{&rows[s[0]], s[1], float64(s[2]), float64(s[3]), float64(s[4]), float64(s[5])})
		}
	})
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", r.path, err)
	}
	return rows, spans, nil
}
