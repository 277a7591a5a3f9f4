package exec

import (
	"errors"

	"aurora-sql/window"
)

// retainedFrom is the first position that has not expired at a time.
func (s *stream) retainedFrom(now int64) int64 {
	return max(s.stored.First(), s.stored.PositionAtCommitTime(window.Sub(now, s.relation.Options.Retention)))
}

// FreeExpired deletes expired history from disk. It spares the inputs of persistent queries, which
// rebuild their state from them after a restart. No persistent query may be created meanwhile.
func (e *Engine) FreeExpired() error {
	streams := e.allStreams()
	spared := map[*stream]bool{}
	for _, s := range streams {
		if s.producer != nil {
			for _, input := range s.producer.scans {
				spared[input.stream] = true
			}
		}
	}
	var failures []error
	for _, s := range streams {
		if !spared[s] {
			failures = append(failures, s.stored.Trim(s.retainedFrom(e.now())))
		}
	}
	return errors.Join(failures...)
}
