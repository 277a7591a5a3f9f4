package server

import (
	"crypto/tls"
	"io"
	"log/slog"
	"net"
	"net/http"
	"time"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/editor/api"
	"aurora-sql/web"
)

// webServer serves the HTTP routes.
type webServer struct {
	http.Server
	address net.Addr
	scheme  string
}

func (w *webServer) url() string {
	address := *w.address.(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return w.scheme + "://" + address.String() + "/"
}

// siteOf gathers the names that the server has been given.
func siteOf(config Config) api.Site {
	site := api.Site{Hosts: append([]string{config.HTTP}, config.HTTPHosts...)}
	if config.Certificate != nil {
		site.Certificate = config.Certificate.Leaf
	}
	return site
}

// startWeb serves the HTTP routes. All but the health check and the editor's static files authenticate the client.
func startWeb(config Config, parts api.Config, maxConnections int, failed chan<- error) (*webServer, error) {
	parts.Site, parts.Page, parts.Logger = siteOf(config), web.Bundle(), config.Logger
	editor, err := api.New(parts)
	if err != nil {
		return nil, err
	}
	auth, db, scheme := parts.Auth, parts.Sessions.Database, "http"
	m := metrics{db.Monitor(), db.Memory(), db.Connectors, parts.Sessions.Registry, config.Clock, config.FS, config.DataDir}
	listener, err := listen(config.HTTP, auth.Policy())
	if err != nil {
		return nil, err
	}
	if isExposed(listener) {
		auth.Exposed = true
		if config.Certificate != nil { // basic authentication sends passwords as they are
			scheme = "https"
			listener = tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{*config.Certificate}, MinVersion: tls.VersionTLS12})
		}
	}
	routes := http.NewServeMux()
	routes.Handle("/", editor)
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		if err := m.engine.Health(); err != nil { // the message would tell anyone the paths of files
			http.Error(w, "the log takes no writes: SQLSTATE "+string(sqlerr.From(err).Code), http.StatusServiceUnavailable)
			return
		}
		_, _ = io.WriteString(w, "ok\n") // a client that has left needs no answer
	})
	routes.Handle("GET /metrics", auth.Protect(access.ReadAllStats, m.handler()))
	w := &webServer{address: listener.Addr(), scheme: scheme, Server: http.Server{
		Handler: routes, ConnState: limitHTTP(maxConnections), ErrorLog: slog.NewLogLogger(config.Logger.Handler(), slog.LevelInfo),
		ReadTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 16 << 10,
	}}
	go func() { failed <- w.Serve(listener) }()
	return w, nil
}
