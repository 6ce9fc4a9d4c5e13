package placement

import (
	"strings"
	"testing"
)

func TestRefusedBindingIsOnlyANote(t *testing.T) {
	note := (Binding{Memory: Set{1000}}).BindThread()
	if !strings.Contains(note, "the run goes on without it: set_mempolicy") {
		t.Errorf("the note is %q", note)
	}
}

func TestPagesFollowTheBinding(t *testing.T) {
	allowed := CurrentLimits().Memory
	last := allowed[max(len(allowed)-1, 0):]
	if note := (Binding{Memory: last}).BindThread(); note != "" || len(last) == 0 {
		t.Skip("this system forbids binding: ", note)
	}
	facts := Request{}.Observe(0, make([]byte, 64<<20)[32<<20:][:1<<20])
	if facts.MemoryPolicy != "bind "+last.String() ||
		facts.PageNodes != nil && facts.PageNodes.String() != last.String() {
		t.Errorf("the policy is %q, and the pages are on %v", facts.MemoryPolicy, facts.PageNodes)
	}
}
