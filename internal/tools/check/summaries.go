package check

import (
	"encoding/json"
	"iter"
	"math"

	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/fault"
)

// summaries reads a file's one summary, or its list of them.
type summaries struct {
	*json.Decoder
	name string
}

func newSummaries(from source) summaries { return summaries{json.NewDecoder(from), from.name} }

func (s summaries) check(err error) {
	if err != nil {
		fault.Raisef("%s: not a summary: %w", s.name, err)
	}
}

func (s summaries) token() json.Token {
	next, err := s.Token()
	s.check(err)
	return next
}

func (s summaries) expect(delimiter json.Delim) {
	if s.token() != delimiter {
		fault.Raisef("%s: not a summary: expected %v before byte %d", s.name, delimiter, s.InputOffset())
	}
}

// next returns a record whose summary is filled in once its rows have been read.
func (s summaries) next() record {
	rest := &summary.Summary{}
	return record{s.name, s.rows(rest), rest, &course{}}
}

func (s summaries) rows(rest *summary.Summary) iter.Seq[row] {
	return func(yield func(row) bool) {
		others := map[string]json.RawMessage{}
		s.expect('{')
		for s.More() {
			key, _ := s.token().(string)
			if key != "thermo" {
				var value json.RawMessage
				s.check(s.Decode(&value))
				others[key] = value
				continue
			}
			s.expect('[')
			for s.More() {
				if !yield(s.row()) {
					return
				}
			}
			s.expect(']')
		}
		s.expect('}')
		s.fill(rest, others)
	}
}

func (s summaries) fill(rest *summary.Summary, keys map[string]json.RawMessage) {
	text, err := json.Marshal(keys)
	s.check(err)
	s.check(json.Unmarshal(text, rest))
	if rest.Schema < 1 || rest.Schema > summary.Schema {
		fault.Raisef("%s: schema is %d, and this version reads 1 to %d", s.name, rest.Schema, summary.Schema)
	}
	if rest.Predicted() && rest.FOM <= 0 {
		fault.Raisef("%s: the prediction has no fom", s.name)
	}
	if rest.Wrong != "" {
		fault.Raisef("%s: %s", s.name, refusal)
	}
}

// row takes null, which is how JSON writers spell NaN, as NaN and not as 0.
func (s summaries) row() row {
	var given map[string]*float64
	s.check(s.Decode(&given))
	values := row{}
	for keyword, value := range given {
		values[keyword] = math.NaN()
		if value != nil {
			values[keyword] = *value
		}
	}
	return values
}
