package exec

import (
	"errors"

	"aurora-sql/catalog"
	"aurora-sql/internal/graph"
	"aurora-sql/window"
)

// retainedFrom is the first position that has not expired at a time.
func (s *stream) retainedFrom(now int64) int64 {
	kept := s.relation().Options.Retention
	if s.relation().HasContents() {
		kept = s.relation().Options.ChangeRetention
	}
	return max(s.stored.First(), s.stored.PositionAtCommitTime(window.Sub(now, kept)))
}

// Starts gives the first position that each stream under a graph retains.
func (e *Engine) Starts(g *graph.Graph) (map[uint64]int64, error) {
	starts := map[uint64]int64{}
	for _, box := range g.Boxes {
		if spec, ok := box.Spec.(*graph.Scan); ok && spec.Contents == nil {
			s, err := e.stream(spec.Stream, spec.Name)
			if err != nil {
				return nil, err
			}
			starts[spec.Stream] = s.retainedFrom(e.now())
		}
	}
	return starts, nil
}

// ExpiredInput names a stream from which rows that a persistent query has read have expired, or gives "".
func (e *Engine) ExpiredInput(relation *catalog.Relation) string {
	for _, s := range e.allStreams() {
		if start, read := relation.Query.Starts[s.relation().ID]; read && s.hasRowsBetween(start, s.retainedFrom(e.now())) {
			return s.relation().Name
		}
	}
	return ""
}

// hasRowsBetween reports whether a commit at or after one position and before another added rows, or may have.
func (s *stream) hasRowsBetween(from, before int64) bool {
	reader := s.stored.NewReader(from, nil)
	defer reader.Close()
	for {
		if _, ok, err := reader.Peek(before - 1); err != nil || !ok {
			return err != nil
		}
		if t, err := reader.Next(); err != nil || t.Len > 0 {
			return true
		}
	}
}

// FreeExpired deletes expired history from disk. It spares what a restart needs: the inputs of
// persistent queries, and the changes of tables and views. No persistent query may be created meanwhile.
func (e *Engine) FreeExpired() error {
	streams := e.allStreams()
	spared := map[*stream]bool{}
	for _, s := range streams {
		if s.producer() != nil {
			for _, input := range s.producer().scans {
				spared[input.stream] = true
			}
		}
	}
	var failures []error
	for _, s := range streams {
		if !spared[s] && s.relation().IsStream() {
			failures = append(failures, s.stored.Trim(s.retainedFrom(e.now())))
		}
	}
	return errors.Join(failures...)
}
