//go:build (cuda && standin) || oclgrind

package tests

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var shippedPTX = filepath.Join(root, "gpu/internal/cuda/kernels.ptx")

// wantEveryKernel looks for a line with a word and each GPU kernel's name. The PTX has them all.
// No command runs those of the unfused step, which the tests of its package do.
func wantEveryKernel(t *testing.T, log, word string) {
	entries := regexp.MustCompile(`\.entry (\w+)`).FindAllStringSubmatch(read(shippedPTX), -1)
	for _, entry := range entries {
		if !strings.HasPrefix(entry[1], "integrator_") && !strings.Contains(log, word+" "+entry[1]+"\n") {
			t.Errorf("%s never ran", entry[1])
		}
	}
	if len(entries) == 0 {
		t.Error("the PTX has no kernels")
	}
}
