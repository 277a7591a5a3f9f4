package process

import (
	"context"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// PostgresProgram finds one of PostgreSQL's programs, which need not be on the path if pg_config is.
func PostgresProgram(name string) string {
	if dir, err := Output(exec.Command("pg_config", "--bindir")); err == nil {
		return filepath.Join(strings.TrimSpace(dir), name)
	}
	return name
}

// Postgres starts a new cluster with any flags of postgres. By default it syncs each commit.
func Postgres(ctx context.Context, flags ...string) (*Server, error) {
	return launch(ctx, connectTo("postgres"), syscall.SIGQUIT, func(dir, port string) (func() *exec.Cmd, error) {
		owner, err := unprivileged(dir)
		if err != nil {
			return nil, err
		}
		command := func(name string, args ...string) *exec.Cmd {
			c := exec.Command(PostgresProgram(name), args...)
			c.Dir, c.SysProcAttr = dir, &syscall.SysProcAttr{Credential: owner}
			return c
		}
		_, err = Output(command("initdb", "--no-sync", "-U", "aurora", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", dir))
		return func() *exec.Cmd {
			return command("postgres", append([]string{"-D", dir, "-h", "127.0.0.1", "-p", port, "-k", "", "--timezone=UTC"}, flags...)...)
		}, err
	})
}

// unprivileged gives a directory to the user postgres if this is root, as whom PostgreSQL refuses to run.
func unprivileged(dir string) (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	owner, err := user.Lookup("postgres")
	if err != nil {
		return nil, err
	}
	uid, _ := strconv.Atoi(owner.Uid) // they are numbers on every Unix
	gid, _ := strconv.Atoi(owner.Gid)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, os.Chown(dir, uid, gid)
}
