package parallel

import (
	"runtime"

	"aurora-sql/internal/value/train"
)

// relay carries a settling shard's calls of its outlet to the query's goroutine. That shard waits for the call to
// finish, so its trains need not be copied, while the other shards go on.
type relay struct {
	calls     chan call
	answered  chan struct{}
	abandoned <-chan struct{}
}

type call struct {
	do      func() error
	inserts bool // it sends a train without retractions
}

// forward has the query's goroutine make a call. If the query has stopped, it ends the shard's goroutine instead of
// returning, because the box would overwrite a train that may still be in use.
func (r *relay) forward(c call) error {
	select {
	case r.calls <- c:
	case <-r.abandoned:
		runtime.Goexit()
	}
	select {
	case <-r.answered:
	case <-r.abandoned:
		runtime.Goexit()
	}
	return nil
}

// Send implements operator.Outlet.
func (sh *shard) Send(port int, t *train.Train) error {
	if sh.relay == nil {
		return sh.Outlet.Send(port, t)
	}
	return sh.relay.forward(call{func() error { return sh.Outlet.Send(port, t) }, t.Len > 0 && t.Diff(0) > 0})
}

// Reject implements operator.Outlet.
func (sh *shard) Reject(t *train.Train, row int, cause error) error {
	if sh.relay == nil {
		return sh.Outlet.Reject(t, row, cause)
	}
	return sh.relay.forward(call{do: func() error { return sh.Outlet.Reject(t, row, cause) }})
}

// Poll implements operator.Outlet.
func (sh *shard) Poll() error {
	if sh.relay == nil {
		return sh.Outlet.Poll()
	}
	return sh.relay.forward(call{do: sh.Outlet.Poll})
}

// settling is a shard that has more to send.
type settling struct {
	*shard
	job  *job
	next call // a call that has been received, and not yet made
}

// settleTogether settles several shards at once, and makes one call for each in turn, so that the order is
// deterministic. It holds insertions back until no shard offers a retraction: if each shard sends its retractions
// first, so does the box.
func settleTogether(shards []*shard) error {
	abandoned := make(chan struct{})
	defer close(abandoned)
	var active []*settling
	for _, sh := range shards {
		sh.relay = &relay{calls: make(chan call), answered: make(chan struct{}, 1), abandoned: abandoned}
		active = append(active, &settling{shard: sh, job: sh.start(sh.settle)})
	}
	for mayAdd := false; len(active) > 0; {
		remaining, held := active[:0], 0
		for _, s := range active {
			if !s.receive() {
				if err := s.job.wait(); err != nil {
					return err
				}
				s.relay = nil
				continue
			}
			if remaining = append(remaining, s); s.next.inserts && !mayAdd {
				held++
			} else if err := s.answer(); err != nil {
				return err
			}
		}
		active, mayAdd = remaining, mayAdd || held == len(remaining)
	}
	return nil
}

// receive waits for the shard's next call. It reports false once the shard has settled.
func (s *settling) receive() bool {
	if s.next.do != nil {
		return true
	}
	select {
	case s.next = <-s.relay.calls:
		return true
	case <-s.job.done:
		return false
	}
}

// answer makes the shard's call. If that fails, the shard is left waiting, and is abandoned with the others.
func (s *settling) answer() error {
	if err := s.next.do(); err != nil {
		return err
	}
	s.next = call{}
	s.relay.answered <- struct{}{}
	return nil
}
