package api

import (
	"context"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"aurora-sql/internal/backend/session"
	"aurora-sql/internal/base/sqlerr"
)

const (
	// maxBrowserStreams leaves a browser two of its six connections, without which all its tabs would hang.
	maxBrowserStreams = 4
	// drainTimeout is how long a stream that has been stopped waits for its client to take the rest.
	drainTimeout = time.Second
)

var errCrowdedOut = sqlerr.New(sqlerr.QueryCanceled, "stopped to make way for a newer stream of rows").
	WithHint("A browser can follow %d at once, in all its tabs.", maxBrowserStreams)

// stream runs some work in a session, and answers with its output as JSON lines for as long as it runs.
func (s *service) stream(r *request, client *lines, settings map[string]string, do work) (any, error) {
	ctx, stop := context.WithCancelCause(r.Context())
	defer stop(nil)
	if fromBrowser(r.Request) && r.ProtoMajor == 1 {
		defer s.streams.add(browserOf(r), stop)()
	}
	return answered{}, s.inSession(ctx, r, client, settings, func(ctx context.Context, opened *session.Session, pid int32) error {
		controller := http.NewResponseController(r.w)
		_ = controller.SetReadDeadline(time.Time{})
		defer limitWritesAfter(ctx, controller)()
		client.begin(pid)
		client.end(s.guard(ctx, func() error { return do(ctx, opened, pid) }))
		return nil
	})
}

// limitWritesAfter sets a deadline on writes once a context ends, so that a client that reads nothing cannot hold up a
// stopped stream.
func limitWritesAfter(ctx context.Context, controller *http.ResponseController) (release func()) {
	return afterEnd(ctx, func() { _ = controller.SetWriteDeadline(time.Now().Add(drainTimeout)) })
}

// afterEnd is context.AfterFunc for a function that uses a ResponseController, which must not outlive its handler.
func afterEnd(ctx context.Context, do func()) (release func()) {
	done := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(done)
		do()
	})
	return func() {
		if !stop() {
			<-done
		}
	}
}

// browser identifies a browser, as far as that is possible.
type browser struct{ address, agent, secret string }

func browserOf(r *request) browser {
	address, _, _ := net.SplitHostPort(r.RemoteAddr)
	return browser{address, r.UserAgent(), r.secret()}
}

// streams is the streams of rows that each browser has open, oldest first.
type streams struct {
	mu   sync.Mutex
	open map[browser][]*context.CancelCauseFunc
}

func (s *streams) add(b browser, stop context.CancelCauseFunc) (remove func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open == nil {
		s.open = map[browser][]*context.CancelCauseFunc{}
	}
	if s.open[b] = append(s.open[b], &stop); len(s.open[b]) > maxBrowserStreams {
		(*s.open[b][0])(errCrowdedOut)
		s.open[b] = s.open[b][1:]
	}
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.open[b] = slices.DeleteFunc(s.open[b], func(other *context.CancelCauseFunc) bool { return other == &stop })
		if len(s.open[b]) == 0 {
			delete(s.open, b)
		}
	}
}
