package tests

import (
	"fmt"
	"strings"
	"testing"
)

// The file has several batches of atoms and of velocities, with ids that fall.
func TestLargeDataFileReachesAllRanks(t *testing.T) {
	t.Parallel()
	const edge, atoms = 52, 52 * 52 * 52
	var positions, velocities strings.Builder
	var want [2]float64
	for k := range atoms {
		x, speed := k%edge, k%7
		fmt.Fprintln(&positions, 2*(atoms-k), 1, x, k/edge%edge, k/edge/edge)
		fmt.Fprintln(&velocities, 2*(atoms-k), speed, 0, 0)
		want[0] += float64(speed)
		if x < 10 {
			want[1] += float64(speed * speed)
		}
	}
	f := newFolder(t)
	f.write("big.data", fmt.Sprintf("big\n%d atoms\n1 atom types\n0 %d xlo xhi\n0 %[2]d ylo yhi\n"+
		"0 %[2]d zlo zhi\nMasses\n\n1 1\nAtoms\n\n%s\nVelocities\n\n%s", atoms, edge, &positions, &velocities))
	const says = "region r block INF 9.5 INF INF INF INF\n" +
		"print 'says $(atoms) $(vcm(all,x)*atoms:%.0f) $(2*ke(all,r))'\n"
	f.write("in", "read_data big.data\n"+says+"write_restart a\nclear\nread_restart a\n"+says)
	line := fmt.Sprintf("says %d %.0f %.0f\n", atoms, want[0], want[1])
	wantText(t, f.exec(onRanks(3, "run", "in")...).stdout, line+line)

	// A pipe can be read only once, and by one rank.
	f.exec("mkfifo", "pipe")
	feeder := f.command("sh", "-c", "cat big.data >pipe")
	if err := feeder.Start(); err != nil {
		t.Fatal(err)
	}
	wantText(t, f.exec(onRanks(3, "run", f.write("in", "read_data pipe\n"+says))...).stdout, line)
	f.finish(feeder, feeder.Wait())
}
