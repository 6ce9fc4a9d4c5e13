package tests

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mdsync/mdsync/internal/engine/comm"
	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/job"
)

const everyColumn = `["id","type","mass","x","y","z","xs","yu","iz","vx","vy","vz","fx","fy","fz","pe"]`

var strategies = of("full selective reduce async")

// inProcess runs an input inside the test.
func inProcess(
	t *testing.T, launcher comm.Launcher, options job.Options, input string, assignments ...string,
) *summary.Summary {
	t.Helper()
	s, err := job.Run(context.Background(), launcher, must(job.Load(input, assignments, nil)), options)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestDeviceDumpsAreIdentical(t *testing.T) {
	t.Parallel()
	matrix(t, func(f folder, v []string) {
		dump := func(flags ...string) string {
			f.run(atoi(v[1]), slices.Concat([]string{v[0], "--precision", v[2], "--simd", v[3]}, set(
				"lattice.cells=[7,7,7]", "run.steps=45", "thermo.every=7", "neighbor={skin=0.3,every=20,check=false}",
				`dump=[{file="a.dump",every=11,float_format="%.17g",columns=`+everyColumn+`}]`), flags)...)
			return f.read("a.dump")
		}
		first := dump("--sync", "full", "--threads", "1")
		if rows := len(dumpRows(first)); rows != 5*1372 {
			f.Fatalf("%d rows", rows)
		}
		for _, flags := range []string{
			"--sync full --threads 1", "--sync selective --threads 2 --set thermo.every=1 --audit",
			"--sync reduce --threads 3 --set thermo.every=0 --halo separate",
			`--sync async --threads 2 --set thermo.columns=["step","fmax"] --set payload.style=full --barrier`,
			"--sync async --audit --set link.host_memory=pageable",
		} {
			if dump(of(flags)...) != first {
				f.Errorf("the dump differs with %s", flags)
			}
		}
	}, of("lj eam"), of("1 3"), of("mixed double"), kernels())
}

func TestDeviceMovesExactBytes(t *testing.T) {
	t.Parallel()
	const atoms, outputs, sums = 500, 7, 128 // thermo at 0, 7, … 35 and 40; dumps at 0, 11, 22 and 33
	const dump = `dump=[{file="a.dump",every=11,columns=["id","x","y","z"]}]`
	// Ids cross once for each list build that a dump follows: those of steps 0 and 20.
	withDump := map[string]int64{"sums": outputs * sums, "id": 2 * 4 * atoms, "x": 4 * 24 * atoms}
	for _, c := range []struct {
		sync, set string
		want      map[string]int64
	}{
		{"reduce", "dump=[]", map[string]int64{"sums": outputs * sums}},
		{"async", "dump=[]", map[string]int64{"sums": outputs * sums}},
		{"selective", "dump=[]", map[string]int64{"sums": outputs * sums, "v": outputs * 24 * atoms}},
		{"reduce", dump, withDump},
		{"async", dump, withDump},
	} {
		s := newFolder(t).run(1, append(small("run.steps=40", "thermo.every=7", c.set), "--sync", c.sync)...)
		for name, bytes := range s.OutputBytes {
			if bytes != c.want[name] {
				t.Errorf("%s, %s: %d bytes of %s, want %d", c.sync, c.set, bytes, name, c.want[name])
			}
		}
		if s.UnreadBytes != 0 || len(s.OutputBytes) != 10 {
			t.Errorf("%s, %s: %d bytes unread, of %v", c.sync, c.set, s.UnreadBytes, s.OutputBytes)
		}
	}
}

func TestDeviceFullCopiesWholeAllocations(t *testing.T) {
	t.Parallel()
	for style, extra := range map[string]int64{"atomic": 0, "charge": 8, "full": 80} {
		s := newFolder(t).run(1,
			append(small("run.steps=10", "thermo.every=5", "payload.style="+style), "--sync", "full")...)
		slots := s.OutputBytes["id"] / 4
		want := map[string]int64{
			"id": 4 * slots, "type": 4 * slots, "mask": 4 * slots, "image": 12 * slots, "payload": extra * slots,
			"x": 3 * 24 * slots, "v": 3 * 24 * slots, "f": 3 * 24 * slots, "pe": 0, "sums": 3 * 128,
		}
		diff := cmp.Diff(want, s.OutputBytes)
		if diff != "" || slots < 2000 || s.UnreadBytes != s.TotalOutputBytes()-3*128 {
			t.Errorf("%s: %d slots, %d bytes unread\n%s", style, slots, s.UnreadBytes, diff)
		}
	}
}

func TestDeviceUploadsAtomsOnce(t *testing.T) {
	t.Parallel()
	matrix(t, func(f folder, v []string) {
		uploads := func(assignments ...string) (atoms, all int64) {
			args := append(small(assignments...), "--sync", v[0], "--precision", v[1])
			for name, bytes := range f.run(1, args...).LinkBytes {
				if strings.HasSuffix(name, "_up") {
					all += bytes
				}
				if name == "setup_up" {
					atoms = bytes
				}
			}
			return atoms, all
		}
		fewest := "run.steps=0"
		if v[1] == "auto" {
			// A run of no steps would be in double, whose pair table is larger.
			fewest = "run.steps=1"
		}
		_, quiet := uploads(fewest)
		atoms, all := uploads("run.steps=45", "thermo.every=1",
			`dump=[{file="a.dump",every=3,columns=`+everyColumn+`}]`)
		if atoms != 500*72 || all != quiet {
			f.Errorf("uploaded %d bytes of atoms and %d in all, and %d with %s", atoms, all, quiet, fewest)
		}
	}, strategies, of("auto mixed double"))
}

func TestDeviceHostSumsAgree(t *testing.T) {
	t.Parallel()
	thermo := func(sync string) []row {
		return newFolder(t).run(2, reference("mixture.lmp"), "--sync", sync).Thermo
	}
	agree(t, thermo("selective"), thermo("reduce"), tolerance{1e-12, 1e-12})
}

// fillWaitCache makes many goroutines sleep at once. The runtime allocates a record for each that sleeps unless it has
// a spare one, and on a busy machine the pool's threads sleep often enough to use up its few spares.
func fillWaitCache() {
	var asleep, ended sync.WaitGroup
	wake := make(chan struct{})
	for range 2048 {
		asleep.Add(1)
		ended.Go(func() { asleep.Done(); <-wake })
	}
	asleep.Wait()
	close(wake)
	ended.Wait()
}

func TestPlainStepAllocatesNothing(t *testing.T) {
	for _, input := range of("lj eam snap") {
		for threads := 1; threads <= 2; threads++ {
			// The runtime's own goroutines allocate now and then, so the steps are judged one by one.
			var stats runtime.MemStats
			counts := make([]uint64, 0, 64)
			options := job.Options{Device: "cpu", Threads: threads, Progress: func(_, _ int64) {
				if len(counts) == 1 {
					runtime.GC() // a collection frees the spares, so none may be due
					fillWaitCache()
				}
				runtime.ReadMemStats(&stats)
				counts = append(counts, stats.Mallocs)
			}}
			inProcess(t, comm.Goroutines(1), options, input, "lattice.cells=[8,8,8]",
				"run.steps=40", "thermo.every=0", "neighbor={skin=1.5}", "velocity.temperature=0.1")
			if allocating := len(slices.Compact(counts[3:])) - 1; len(counts) != 41 || allocating > 3 {
				t.Errorf("%s on %d threads: %d steps of %d allocated", input, threads, allocating, len(counts))
			}
		}
	}
}

func TestThermoKeywordsAreConsistent(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	keywords := "step time temp pe ke epair emol etotal enthalpy press " +
		"pxx pyy pzz pxy pxz pyz vol density lx ly lz atoms fmax fnorm cpu"
	last := f.run(2, small("run.steps=10", `thermo.columns=["`+strings.ReplaceAll(keywords, " ", `","`)+`"]`,
		`dump=[{file="a.dump",every=10,float_format="%.17g",columns=`+everyColumn+`}]`)...).Thermo[1]
	edge := 5 * math.Cbrt(4/0.8442)
	want := row{
		"step": 10, "time": 0.05, "atoms": 500, "density": 0.8442, "lx": edge, "ly": edge, "lz": edge,
		"vol": edge * edge * edge, "emol": 0,
	}
	for _, atom := range dumpRows(f.read("a.dump"))[500:] {
		want["pe"] += atom["pe"] / 500
		for _, axis := range of("x y z") {
			want["ke"] += atom["v"+axis] * atom["v"+axis] / 1000
			want["fmax"], want["fnorm"] =
				max(want["fmax"], math.Abs(atom["f"+axis])), math.Hypot(want["fnorm"], atom["f"+axis])
		}
	}
	want["epair"], want["etotal"], want["temp"] = want["pe"], want["pe"]+want["ke"], want["ke"]*1000/1497
	want["press"] = (last["pxx"] + last["pyy"] + last["pzz"]) / 3
	want["enthalpy"] = want["etotal"] + want["press"]/0.8442
	agree(t, []row{last}, []row{want}, tolerance{1e-12, 1e-12})
	if !(last["cpu"] > 0) {
		t.Errorf("cpu is %v", last["cpu"])
	}
}

func TestRanksWriteTheirOwnDumps(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.run(3, small("run.steps=20", `dump=[{file="all.dump.gz",every=20},{file="part.%.*.dump",every=20}]`)...)
	var parts []row
	for rank := range 3 {
		parts = append(parts, dumpRows(f.read(fmt.Sprintf("part.%d.20.dump", rank)))...)
	}
	slices.SortFunc(parts, func(a, b row) int { return int(a["id"] - b["id"]) })
	whole := must(io.ReadAll(must(gzip.NewReader(must(os.Open(f.file("all.dump.gz")))))))
	agree(t, parts, dumpRows(string(whole))[500:], tolerance{})
}
