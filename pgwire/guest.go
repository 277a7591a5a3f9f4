package pgwire

import (
	"context"
	"math"
)

// Host runs a session that has come by another protocol. Like a connection it has a PID, by which it
// can be stopped, and Shutdown ends it and waits for it. The context's cause says why it is to stop.
func (s *Server) Host(ctx context.Context, work func(ctx context.Context, pid int32) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	pid, admitted := s.admitGuest(stop)
	if !admitted {
		return errTerminated
	}
	defer s.releaseGuest(pid)
	defer context.AfterFunc(s.closing, func() { stop(errTerminated) })()
	return work(ctx, pid)
}

func (s *Server) admitGuest(stop context.CancelCauseFunc) (pid int32, admitted bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closing.Err() != nil {
		return 0, false
	}
	pid = s.freePID()
	s.guests[pid] = stop
	s.connected.Add(1)
	return pid, true
}

func (s *Server) releaseGuest(pid int32) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.guests, pid)
	s.connected.Done()
}

// stopGuest reports whether there was such a guest.
func (s *Server) stopGuest(pid int32, cause error) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	stop := s.guests[pid]
	if stop != nil {
		stop(cause)
	}
	return stop != nil
}

// freePID is called with s.mu held.
func (s *Server) freePID() int32 {
	for {
		s.lastPID = s.lastPID%math.MaxInt32 + 1
		if s.conns[s.lastPID] == nil && s.guests[s.lastPID] == nil {
			return s.lastPID
		}
	}
}

// Deaf is a Client that discards all that it is sent. A client that is no connection embeds it.
type Deaf struct{}

// Describe implements Client.
func (Deaf) Describe([]Column) {}

// Send implements Client.
func (Deaf) Send([]byte) error { return nil }

// Complete implements Client.
func (Deaf) Complete(string) {}

// Suspended implements Client.
func (Deaf) Suspended() {}

// EmptyQuery implements Client.
func (Deaf) EmptyQuery() {}

// ReportParameter implements Client.
func (Deaf) ReportParameter(string, string) {}

// BeginCopyOut implements Client.
func (Deaf) BeginCopyOut(int, bool) {}

// EndCopyOut implements Client.
func (Deaf) EndCopyOut() {}
