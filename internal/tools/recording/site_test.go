package recording

import (
	"slices"
	"testing"
)

func TestSitesTakeTheOutermostHook(t *testing.T) {
	const (
		marks    = "_ZN9LAMMPS_NS10AtomKokkos8modifiedENS_14ExecutionSpaceEj"
		exchange = "_ZN9LAMMPS_NS10CommKokkos8exchangeEv"
		forward  = "_ZN9LAMMPS_NS10CommKokkos12forward_commEPNS_4PairEi"
		pair     = "_ZN9LAMMPS_NS13PairEAMKokkosIN6Kokkos4CudaEE7computeEii.isra.0"
		fix      = "_ZN9LAMMPS_NS11FixTempCSVR11end_of_stepEv"
		hook     = "_ZN9LAMMPS_NS12ModifyKokkos11end_of_stepEv"
		minimize = "_ZN9LAMMPS_NS12ModifyKokkos14min_post_forceEi"
	)
	got := sitesOf([]stack{
		{0, nil}, {1, []string{marks, fix, hook}}, {2, []string{forward, pair}}, {3, []string{marks}},
		{4, []string{marks}}, {4, []string{exchange}}, {5, []string{minimize, "_ZN9LAMMPS_NScut"}}, {-1, nil},
	})
	want := []Site{
		{Hook: Setup}, {Hook: EndOfStep, Class: "FixTempCSVR"}, {Forces, "PairEAMKokkos", true}, {Hook: Loop},
		{Hook: Exchange}, {Hook: Exchange, ForMessages: true}, {Hook: "post_force"}, {Hook: Unknown},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}
