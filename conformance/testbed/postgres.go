package testbed

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// nobody is the user that runs PostgreSQL when the tests run as root, which it refuses to be.
const nobody = 65534

// Postgres is a PostgreSQL cluster of a test's own. It trusts every user, and its superuser is postgres.
type Postgres struct{ *Daemon }

// StartPostgres makes a cluster and starts it, with settings such as "wal_level=logical".
func StartPostgres(t testing.TB, settings ...string) *Postgres {
	t.Helper()
	bin := filepath.Dir(Find(t, "initdb", "/usr/lib/postgresql/15/bin/initdb"))
	dir, err := os.MkdirTemp("", "postgres") //nolint:usetesting // another user could not enter the test's own directory
	Check(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	attributes := &syscall.SysProcAttr{}
	if os.Geteuid() == 0 {
		attributes.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		Check(t, os.Chown(dir, nobody, nobody))
	}
	command := func(program string, args ...string) *exec.Cmd {
		c := exec.Command(filepath.Join(bin, program), append(args, "-D", dir)...)
		c.Dir, c.SysProcAttr = "/", attributes
		return c
	}
	if out, err := command("initdb", "--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--locale=C").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	address := FreeAddress(t)
	host, port, _ := net.SplitHostPort(address)
	args := []string{"-h", host, "-p", port, "-k", "", "--fsync=off", "--timezone=UTC"}
	for _, setting := range settings {
		args = append(args, "--"+setting)
	}
	// SIGQUIT is PostgreSQL's immediate shutdown, after which it recovers as from a crash.
	p := &Postgres{StartDaemon(t, address, syscall.SIGQUIT, func() *exec.Cmd { return command("postgres", args...) })}
	p.awaitRecovery()
	return p
}

// Resume starts a cluster that has been stopped.
func (p *Postgres) Resume() {
	p.Daemon.Resume()
	p.awaitRecovery()
}

func (p *Postgres) awaitRecovery() {
	p.await(nil, func() bool {
		conn, err := pgconn.Connect(context.Background(), DSN(p.Address))
		return err == nil && conn.Close(context.Background()) == nil
	})
}

// Connect opens a session of the superuser.
func (p *Postgres) Connect() *Conn { return Connect(p.t, DSN(p.Address)) }

// DSN is the connection string of the superuser of a Postgres at an address, which may be that of a Proxy.
func DSN(address string) string {
	host, port, _ := net.SplitHostPort(address)
	return "host=" + host + " port=" + port + " user=postgres dbname=postgres sslmode=disable"
}
