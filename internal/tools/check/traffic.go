package check

import (
	"maps"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/summary"
)

// grown names the keys with a suffix that have more bytes in b.
func grown(a, b map[string]int64, suffix string) string {
	more := map[string]bool{}
	for key := range b {
		if strings.HasSuffix(key, suffix) && b[key] > a[key] {
			more[key] = true
		}
	}
	return list(more, nil)
}

func outputBytes(a, b *summary.Summary) Finding {
	was, is := a.TotalOutputBytes(), b.TotalOutputBytes()
	if is > was {
		more := grown(a.OutputBytes, b.OutputBytes, "")
		return failed("output_bytes", "output copied %d bytes in NEW and only %d in REF (more of: %s)", is, was, more)
	}
	return passed("output_bytes", "output copied %d bytes in NEW and %d in REF", is, was)
}

// traffic fails each count that has grown.
func traffic(a, b *summary.Summary) (findings []Finding) {
	whole := a.Traffic != nil && b.Traffic != nil
	before, after := a.Traffic, b.Traffic
	if !whole {
		before, after = earlierTraffic(a), earlierTraffic(b)
	}
	reference := maps.Collect(before.All)
	for key, is := range after.All {
		was, more := reference[key], ""
		if way, isBytes := strings.CutPrefix(key, "bytes"); isBytes {
			more = " (more of: " + grown(a.LinkBytes, b.LinkBytes, way) + ")"
		}
		switch {
		case !whole && (key == "reductions" || key == "waits"):
			findings = append(findings, undecided(key, "an earlier release wrote a summary, and did not count them"))
		case is > was:
			findings = append(findings, failed(key, "%s is %d in NEW and only %d in REF%s", key, is, was, more))
		default:
			findings = append(findings, passed(key, "%s is %d in NEW and %d in REF", key, is, was))
		}
	}
	return findings
}

// earlierTraffic is the part that every release has recorded. Its messages are the halo's alone.
func earlierTraffic(s *summary.Summary) *summary.Traffic {
	return &summary.Traffic{
		BytesDown: s.TotalLinkBytes("down"), BytesUp: s.TotalLinkBytes("up"),
		Messages: s.Halo.Messages, MessageBytes: s.Halo.Bytes,
	}
}
