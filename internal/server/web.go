package server

import (
	"io"
	"net/http"
	"time"
)

// web serves the HTTP routes.
type web struct{ http.Server }

func startWeb(address string, failed chan<- error) (*web, error) {
	listener, err := listenOnLoopback(address)
	if err != nil {
		return nil, err
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "ok\n") // a client that has left needs no answer
	})
	w := &web{http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}}
	go func() { failed <- w.Serve(listener) }()
	return w, nil
}
