package stream

import (
	"encoding/json"
	"strconv"

	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/base/sqlerr"
)

// A mirrored table is stale while its source goes on with the others, and cannot keep this one current. Reading it, or a
// view of it, then gives the cause. That is in the log's metadata, so it holds even if the source is not running.

// Staleness is the error that a read of a stale table gives.
type Staleness struct {
	Code    sqlerr.Code `json:"code"`
	Message string      `json:"message"`
	Hint    string      `json:"hint,omitempty"`
}

// staleSpan is the last time that a table was stale.
type staleSpan struct {
	Staleness
	from, until int64 // until is the first position that is not in it
}

// StaleKey is where the log's metadata has a table's Staleness.
func StaleKey(table uint64) string { return "stale/" + strconv.FormatUint(table, 10) }

func (s *Stream) loadStaleness(id uint64) {
	if record, found := s.registry.config.Log.Metadata()[StaleKey(id)]; found {
		span := &staleSpan{until: saturating.Never}
		if err := json.Unmarshal(record, &span.Staleness); err != nil {
			span.Staleness = Staleness{Code: sqlerr.DataCorrupted, Message: "the table is stale, and the cause cannot be read: " + err.Error()}
		}
		s.stale.Store(span)
	}
}

// SetStale is called after a commit that has changed the table's Staleness, which is nil if it is current again.
func (s *Stream) SetStale(cause *Staleness, position int64) {
	if cause != nil {
		s.stale.Store(&staleSpan{*cause, position, saturating.Never})
		s.AlertFollowers(position)
	} else if span := s.stale.Load(); span != nil && span.until == saturating.Never {
		s.stale.Store(&staleSpan{span.Staleness, span.from, position})
	}
}

// Stale says why the inputs, or the tables beneath those that are views, are not current at a position, or gives nil.
func (in Inputs) Stale(position int64) error {
	var seen map[Producer]bool
	for open := []Inputs{in}; len(open) > 0; open = open[1:] {
		for _, input := range open[0] {
			if span := input.Stream.stale.Load(); span != nil && span.from <= position && position < span.until {
				return sqlerr.New(span.Code, "%s", span.Message).WithHint("%s", span.Hint)
			}
			if q := input.Stream.Producer(); q != nil && input.Spec.Contents != nil && !seen[q] {
				if seen == nil {
					seen = map[Producer]bool{}
				}
				seen[q], open = true, append(open, q.Inputs())
			}
		}
	}
	return nil
}
