package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"time"

	"aurora-sql/internal/base/bytesize"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/server"
)

// shutdownGrace is how long sessions get to notice that the server is stopping.
const shutdownGrace = 10 * time.Second

// addresses is the flags that say where a server listens.
type addresses struct {
	Listen    string   `default:"127.0.0.1:5454" help:"Address for PostgreSQL clients."`
	HTTP      string   `default:"127.0.0.1:8454" help:"Address for the editor, its API, /healthz and /metrics; empty for none."`
	HTTPHosts []string `name:"http-hosts" placeholder:"NAME" help:"Host names under which browsers reach the editor, such as a proxy's."`
}

type serveCommand struct {
	Data string `default:"./aurora-data" placeholder:"DIR" help:"Data directory, made if missing (default ${default})."`
	addresses
	Init           string `placeholder:"FILE.sql" help:"SQL script to run at each start."`
	TLSCert        string `name:"tls-cert" placeholder:"FILE" help:"PEM certificate chain, which turns on TLS."`
	TLSKey         string `name:"tls-key" placeholder:"FILE" help:"PEM private key of the certificate."`
	Memory         string `placeholder:"SIZE" help:"Most memory to use, such as 8GB (default 75% of the machine or control group)."`
	MaxConnections uint16 `default:"5000" help:"Most sessions at once. Superusers may have a few more."`
	CPUProfile     string `name:"cpu-profile" placeholder:"FILE" help:"Profile the whole run for go tool pprof. The file is complete once the server has shut down."`
	logging
}

// passwordVariable has no flag, since any user of the machine can read a command line.
const passwordVariable = "AURORA_PASSWORD"

func (*serveCommand) Help() string {
	return "Set " + passwordVariable + " to give user aurora a password. Until it has one, the server listens on loopback only and trusts every client."
}

func (c *serveCommand) Run(ctx context.Context) (err error) {
	script := server.Script{Name: c.Init}
	if c.Init != "" {
		text, err := os.ReadFile(c.Init)
		if err != nil {
			return err
		}
		script.SQL = string(text)
	}
	if c.CPUProfile != "" {
		finish, failure := profileCPU(c.CPUProfile)
		if failure != nil {
			return fmt.Errorf("cannot use --cpu-profile: %w", failure)
		}
		defer func() { err = errors.Join(err, finish()) }()
	}
	return c.run(ctx, script, func(_, _ string) {})
}

// run serves until the context ends. Once clients can connect, it hands ready the command for that, and the editor's address.
func (c *serveCommand) run(ctx context.Context, script server.Script, ready func(psql, editor string)) error {
	logger := c.logger()
	memory, err := limitMemory(c.Memory)
	if err != nil {
		return err
	}
	if c.MaxConnections == 0 {
		return errors.New("--max-connections must be at least 1")
	}

	config := server.Config{DataDir: c.Data, Listen: c.Listen, HTTP: c.HTTP, HTTPHosts: c.HTTPHosts, FS: vfs.OS{}, Clock: clock.System{}, Logger: logger}
	config.Password, config.Memory, config.MaxConnections = os.Getenv(passwordVariable), memory, int(c.MaxConnections)
	if (c.TLSCert == "") != (c.TLSKey == "") {
		return errors.New("TLS needs both --tls-cert and --tls-key")
	}
	if c.TLSCert != "" {
		certificate, err := tls.LoadX509KeyPair(c.TLSCert, c.TLSKey)
		if err != nil {
			return fmt.Errorf("cannot use --tls-cert and --tls-key: %w", err)
		}
		config.Certificate = &certificate
	}
	config.Init = script
	s, err := server.Start(ctx, config)
	if err != nil {
		return err
	}
	psql := fmt.Sprintf("psql -h %s -p %d -U aurora aurora", s.Addr().IP, s.Addr().Port)
	logger.Info("listening", "address", s.Addr().String(), "data", c.Data, "memory", bytesize.Format(memory), "connect", psql, "editor", s.EditorURL(), "version", version())
	ready(psql, s.EditorURL())

	select {
	case <-ctx.Done():
	case err = <-s.Failed():
	}
	logger.Info("shutting down")
	grace, cancel := context.WithTimeout(context.Background(), shutdownGrace)
	defer cancel()
	return errors.Join(err, s.Shutdown(grace))
}
