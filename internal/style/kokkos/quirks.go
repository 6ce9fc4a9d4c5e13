package kokkos

import (
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/BurntSushi/toml"

	"github.com/mdsync/mdsync/internal/fault"
)

// Quirks is what a release does that depends on a line's arguments. quirks.toml describes each key.
type Quirks struct {
	Stop  []Stop
	Visit []Visit
	Bias  []Bias
}

// Rule picks some lines of a script, in some releases.
type Rule struct {
	Line         *regexp.Regexp
	Since, Until time.Time
}

func (r Rule) holdsIn(release *Release) bool {
	day := func(t time.Time) string { return t.Format(time.DateOnly) } // TOML's dates are in the local zone
	return day(r.Since) <= day(release.Date) && (r.Until.IsZero() || day(release.Date) <= day(r.Until))
}

// Stop is an error with which LAMMPS-Kokkos ends.
type Stop struct {
	Rule
	With []*regexp.Regexp
	Why  string
}

// Visit takes a fix of the GPU's to the host.
type Visit struct {
	Rule
	Hook                Hook
	Every               int
	Reads, Writes, Down Mask
	Why                 string
}

// Bias is what each hook of a GPU thermostat copies for a thermometer on the host.
type Bias struct {
	Rule
	Down, Up float64
}

// BiasOf returns the first rule that matches a fix's line. The last matches every one.
func (q Quirks) BiasOf(line string) Bias {
	return q.Bias[slices.IndexFunc(q.Bias, func(b Bias) bool { return b.Line.MatchString(line) })]
}

func (m *Mask) UnmarshalText(list []byte) error {
	*m = parse[Mask](string(list), maskNames)
	return nil
}

func (h *Hook) UnmarshalText(list []byte) error {
	*h = parse[Hook](string(list), hookNames)
	return nil
}

var allQuirks = sync.OnceValue(func() (q Quirks) {
	keys := fault.Must(toml.Decode(read("quirks.toml"), &q))
	if unknown := keys.Undecoded(); len(unknown) > 0 {
		fault.Raisef("quirks.toml has the unknown key %v", unknown[0])
	}
	return q
})

func within[T interface{ holdsIn(*Release) bool }](release *Release, rules []T) []T {
	return slices.DeleteFunc(slices.Clone(rules), func(rule T) bool { return !rule.holdsIn(release) })
}

// Quirks returns those of this release.
func (r *Release) Quirks() Quirks {
	all := allQuirks()
	return Quirks{within(r, all.Stop), within(r, all.Visit), within(r, all.Bias)}
}
