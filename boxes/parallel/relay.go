package parallel

import (
	"runtime"

	"aurora-sql/internal/value/train"
)

// relay carries a settling part's calls of its outlet to the query's goroutine. The part waits for the
// answer, so trains are lent and not copied, while the other parts go on.
type relay struct {
	calls     chan call
	answered  chan struct{}
	abandoned <-chan struct{}
}

type call struct {
	do      func() error
	inserts bool // it sends a train that takes nothing back
}

// forward does not return if the query has stopped: the box would reuse a train that may still be on loan.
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
func (p *shard) Send(port int, t *train.Train) error {
	if p.relay == nil {
		return p.Outlet.Send(port, t)
	}
	return p.relay.forward(call{func() error { return p.Outlet.Send(port, t) }, t.Len > 0 && t.Diff(0) > 0})
}

// Reject implements operator.Outlet.
func (p *shard) Reject(t *train.Train, row int, cause error) error {
	if p.relay == nil {
		return p.Outlet.Reject(t, row, cause)
	}
	return p.relay.forward(call{do: func() error { return p.Outlet.Reject(t, row, cause) }})
}

// Poll implements operator.Outlet.
func (p *shard) Poll() error {
	if p.relay == nil {
		return p.Outlet.Poll()
	}
	return p.relay.forward(call{do: p.Outlet.Poll})
}

// settling is a part that has more to send.
type settling struct {
	*shard
	job  *job
	next call // one that has been received, and held back
}

// settleTogether takes a call from each part in turn. If each sends its retractions first, so does the whole.
func settleTogether(parts []*shard) error {
	abandoned := make(chan struct{})
	defer close(abandoned)
	var active []*settling
	for _, p := range parts {
		p.relay = &relay{calls: make(chan call), answered: make(chan struct{}, 1), abandoned: abandoned}
		active = append(active, &settling{shard: p, job: p.start(p.settle)})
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

// receive reports false once the part has settled.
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

// answer leaves a part whose call fails waiting, to be abandoned with the rest.
func (s *settling) answer() error {
	if err := s.next.do(); err != nil {
		return err
	}
	s.next = call{}
	s.relay.answered <- struct{}{}
	return nil
}
