package stream

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/commitlog"
)

// A mirrored table is stale until its source has filled it, and again if the source cannot keep it current. Nothing is
// answered from it then, or from a view of it. The spans are in the log's metadata, so they hold even if the source is not
// running, and a sink that is behind skips the same positions after a restart.

// maxStaleSpans is how many spans a table remembers. The oldest become one.
const maxStaleSpans = 16

// ErrUnfilled is in the error for a mirror that is waiting for its copy.
var ErrUnfilled = errors.New("has not yet been filled")

// Staleness is why a table is stale: it is unfilled, or else has been stopped by an error.
type Staleness struct {
	Unfilled bool        `json:"unfilled,omitempty"`
	Code     sqlerr.Code `json:"code,omitempty"`
	Message  string      `json:"message,omitempty"`
	Hint     string      `json:"hint,omitempty"`
}

type staleSpan struct {
	Staleness
	From  int64 `json:"from"`
	Until int64 `json:"until"` // the first position that is not in it
}

// StaleKey is where the log's metadata has the spans in which a table was stale.
func StaleKey(table uint64) string { return "stale/" + strconv.FormatUint(table, 10) }

// loadStaleness is called when a relation is given a definition. DDL has then halted the source of a mirror.
func (s *Stream) loadStaleness(relation *catalog.Relation) {
	if relation.Mirror == nil {
		return
	}
	var spans []staleSpan
	if record, found := s.registry.config.Log.Metadata()[StaleKey(relation.ID)]; found {
		if err := json.Unmarshal(record, &spans); err != nil {
			cause := Staleness{Code: sqlerr.DataCorrupted, Message: "the table is stale, and the cause cannot be read: " + err.Error()}
			spans = []staleSpan{{Staleness: cause, Until: saturating.Never}}
		}
	}
	s.stale.Store(&spans)
}

func (s *Stream) staleSpans() []staleSpan {
	if s == nil || s.stale.Load() == nil {
		return nil
	}
	return *s.stale.Load()
}

// SetStale has the commit at a position make a table stale, or with nil current again. Readers go by that once
// publish has been called, or the table has been defined again.
func (r *Registry) SetStale(txn *commitlog.Txn, table uint64, cause *Staleness, position int64) (publish func(), err error) {
	s := r.Find(table)
	spans := slices.Clone(s.staleSpans())
	if last := len(spans) - 1; last >= 0 {
		spans[last].Until = min(spans[last].Until, position)
	}
	if cause != nil {
		spans = append(spans, staleSpan{*cause, position, saturating.Never})
	}
	if len(spans) > maxStaleSpans {
		spans[1].From, spans = spans[0].From, spans[1:]
	}
	record, err := json.Marshal(spans)
	txn.Put(StaleKey(table), record)
	return func() { s.stale.Store(&spans) }, err
}

// Stale says why the table, or one beneath the view, is stale at a position, and until when. It gives nil if none is.
func (s *Stream) Stale(position int64) (until int64, cause error) {
	if until, cause = s.ownStaleness(position, true); cause == nil && s.Producer() != nil {
		return s.Producer().Inputs().staleness(position, true)
	}
	return until, cause
}

// Stale says why the inputs, or the tables beneath those that are views, are stale at a position, or gives nil.
func (in Inputs) Stale(position int64) error {
	_, cause := in.staleness(position, true)
	return cause
}

// Stopped is Stale for a query that is under way. A table that it reads can be unfilled only in columns that are new to it.
func (in Inputs) Stopped(position int64) error {
	_, cause := in.staleness(position, false)
	return cause
}

func (in Inputs) staleness(position int64, orUnfilled bool) (until int64, cause error) {
	var seen map[Producer]bool
	for open := []Inputs{in}; len(open) > 0; open = open[1:] {
		for _, input := range open[0] {
			if until, cause := input.Stream.ownStaleness(position, orUnfilled); cause != nil {
				return until, cause
			}
			if q := input.Stream.Producer(); q != nil && input.Spec.Contents != nil && !seen[q] {
				if seen == nil {
					seen = map[Producer]bool{}
				}
				seen[q], open = true, append(open, q.Inputs())
			}
		}
	}
	return 0, nil
}

func (s *Stream) ownStaleness(position int64, orUnfilled bool) (until int64, cause error) {
	for _, span := range s.staleSpans() {
		switch {
		case position < span.From || position >= span.Until:
		case !span.Unfilled:
			return span.Until, sqlerr.New(span.Code, "%s", span.Message).WithHint("%s", span.Hint)
		case orUnfilled:
			return span.Until, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `table "%s" %w`, s.Relation().Name, ErrUnfilled).
				WithHint("Try again once its source has copied it. aurora.connectors shows what the source is doing.")
		}
	}
	return 0, nil
}
