package comm

import (
	"slices"
	"strings"
)

// withoutSmcuda edits Open MPI's btl selection for a job without CUDA, where
// smcuda would outrank the faster vader. Whatever else the user or the site
// selected stays, and a selection that names smcuda wins.
func withoutSmcuda(selection string) (edited, note string) {
	const excluded = "smcuda is excluded, since CUDA is not used"
	selection = strings.TrimSpace(selection)
	list, excluding := strings.CutPrefix(selection, "^")
	named := slices.Contains(strings.Split(strings.ReplaceAll(list, " ", ""), ","), "smcuda")
	switch {
	case list == "":
		return "^smcuda", excluded
	case excluding && !named:
		return selection + ",smcuda", excluded
	case !excluding && named:
		return selection, smcudaWarning
	}
	return selection, ""
}

// smcudaWarning is the library's note when smcuda was asked for by name.
const smcudaWarning = "the btl setting asks for smcuda, which is slower than vader when CUDA is not used"
