package server

import (
	"crypto/tls"
	"io"
	"net/http"
	"time"

	"aurora-sql/internal/login"
)

// web serves the HTTP routes.
type web struct{ http.Server }

// startWeb serves the routes. Any that tells more than that the server is up goes through door.Protect.
func startWeb(config Config, door *login.Door, failed chan<- error) (*web, error) {
	listener, err := listen(config.HTTP, door.Policy())
	if err != nil {
		return nil, err
	}
	if isExposed(listener) {
		door.Exposed = true
		if config.Certificate != nil { // basic authentication sends passwords as they are
			listener = tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{*config.Certificate}, MinVersion: tls.VersionTLS12})
		}
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "ok\n") // a client that has left needs no answer
	})
	w := &web{http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}}
	go func() { failed <- w.Serve(listener) }()
	return w, nil
}
