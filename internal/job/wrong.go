package job

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/md"
)

// FieldsToForget looks up the names that --forget gives.
func FieldsToForget(names []string) (fields md.Field, err error) {
	known := strings.Fields(atom.Observable.String())
	for _, name := range names {
		at := slices.Index(known, name)
		if at < 0 {
			return 0, fault.Inputf("--forget: %.60q is not one of %s", name, strings.Join(known, ", "))
		}
		fields |= slices.Collect(atom.Each(atom.Observable))[at]
	}
	return fields, nil
}

// wrong returns the words that mark each output of a run that skips syncs, or "".
func (o *Options) wrong() string {
	if o.Forget == 0 {
		return ""
	}
	return fmt.Sprintf("%s: --forget skips the syncs of %v", summary.WrongMark, o.Forget)
}
