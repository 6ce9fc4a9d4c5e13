package tests

import (
	"slices"
	"strings"
	"testing"
)

func TestLayersUseOnlyThoseBelow(t *testing.T) {
	t.Parallel()
	const prefix = "github.com/mdsync/mdsync/internal/"
	layers := of("tools input style engine text fault")
	layerOf := func(path string) int {
		layer, _, _ := strings.Cut(strings.TrimPrefix(path, prefix), "/")
		return slices.Index(layers, layer)
	}
	listing := newFolder(t).exec("go", "-C", root, "list", "-f",
		`{{.ImportPath}} {{join .Imports " "}}`, "./internal/...").stdout
	wantText(t, listing, prefix+"engine/atom ")
	for line := range strings.Lines(listing) {
		user, imports := of(line)[0], of(line)[1:]
		if layerOf(user) < 0 {
			t.Errorf("%s is in no layer", user)
		}
		for _, used := range imports {
			if strings.HasPrefix(used, prefix) && layerOf(used) < layerOf(user) && user != prefix+"engine/sim" {
				t.Errorf("%s imports %s", user, used)
			}
		}
	}
}
