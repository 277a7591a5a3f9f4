package webhook_test

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// receiver keeps the requests that it gets.
type receiver struct {
	*httptest.Server
	mu       sync.Mutex
	requests []request
	answer   func(http.ResponseWriter, *http.Request)
}

type request struct {
	*http.Request
	key, body string
}

func newReceiver(t *testing.T) *receiver {
	r := &receiver{}
	r.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, from *http.Request) {
		body, err := io.ReadAll(from.Body)
		if err != nil {
			return
		}
		r.mu.Lock()
		r.requests = append(r.requests, request{from, from.Header.Get("Idempotency-Key"), string(body)})
		answer := r.answer
		if r.mu.Unlock(); answer != nil {
			answer(w, from)
		}
	}))
	r.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(r.Close)
	return r
}

func startReceiver(t *testing.T) *receiver {
	r := newReceiver(t)
	r.Start()
	return r
}

func (r *receiver) answerWith(answer func(http.ResponseWriter, *http.Request)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = answer
}

func (r *receiver) refuseWith(status int, header, value string) {
	r.answerWith(func(w http.ResponseWriter, from *http.Request) {
		w.Header().Set(header, value)
		http.Error(w, "cannot POST "+from.RequestURI, status)
	})
}

func (r *receiver) all() []request {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.requests
}

// distinct gives a line for each key, as a receiver that heeds them would see it. A key must always have the same body.
func (r *receiver) distinct() string {
	var lines []string
	bodies := map[string]string{}
	for _, request := range r.all() {
		if earlier, isRetry := bodies[request.key]; !isRetry || earlier != request.body {
			lines, bodies[request.key] = append(lines, request.body), request.body
		}
	}
	return strings.Join(lines, "\n")
}
