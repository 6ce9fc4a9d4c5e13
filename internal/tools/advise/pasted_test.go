package advise

import (
	"context"
	"errors"
	"testing"
)

// stopsAfter ends once it has been asked so many times.
type stopsAfter struct {
	context.Context
	asked int
}

func (c *stopsAfter) Err() error {
	c.asked--
	if c.asked < 0 {
		return context.Canceled
	}
	return nil
}

func TestPastedStopsAmongALongScriptsRuns(t *testing.T) {
	const script = "fix 1 all nve\nvariable i loop 900\nlabel a\nthermo $i\nrun 1000\nnext i\njump SELF a\n"
	ctx := &stopsAfter{context.Background(), 100}
	if _, err := Pasted(ctx, script, "", Options{}); !errors.Is(err, context.Canceled) || ctx.asked < -2 {
		t.Errorf("it went on for %d more checks, and gave %v", -ctx.asked, err)
	}
}
