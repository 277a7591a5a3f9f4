package server

import (
	"crypto/tls"
	"io"
	"log/slog"
	"net"
	"net/http"
	"time"

	"aurora-sql/internal/access"
	"aurora-sql/internal/login"
	"aurora-sql/internal/sqlerr"
)

// web serves the HTTP routes.
type web struct {
	http.Server
	address net.Addr
}

// startWeb serves the routes. Any that tells more than that the server is up goes through door.Protect.
func startWeb(config Config, door *login.Door, m metrics, failed chan<- error) (*web, error) {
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
		if err := m.engine.Health(); err != nil { // the message would tell anyone the paths of files
			http.Error(w, "the log takes no writes: SQLSTATE "+string(sqlerr.From(err).Code), http.StatusServiceUnavailable)
			return
		}
		_, _ = io.WriteString(w, "ok\n") // a client that has left needs no answer
	})
	routes.Handle("GET /metrics", door.Protect(access.ReadAllStats, m.handler()))
	w := &web{address: listener.Addr(), Server: http.Server{
		Handler: routes, ErrorLog: slog.NewLogLogger(config.Logger.Handler(), slog.LevelInfo),
		ReadTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 16 << 10,
	}}
	go func() { failed <- w.Serve(listener) }()
	return w, nil
}
