package differential

import (
	"crypto/rand"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// findPostgres gives the URL of a PostgreSQL, or "" if none is named or installed.
func findPostgres(t *testing.T) string {
	if url := os.Getenv("AURORA_TEST_POSTGRES"); url != "" {
		return url
	}
	for _, name := range []string{"/usr/lib/postgresql/15/bin/initdb", "initdb"} {
		if initdb, err := exec.LookPath(name); err == nil {
			return startPostgres(t, filepath.Dir(initdb))
		}
	}
	return ""
}

// scratchDatabase connects to a new database of a PostgreSQL, which is dropped when the test ends.
func scratchDatabase(t *testing.T, url string) connection {
	admin, name := connect(t, url), "differential_"+strings.ToLower(rand.Text())
	t.Cleanup(admin.close)
	check(t, admin.exec("CREATE DATABASE "+name+" TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C.UTF-8'").err)
	t.Cleanup(func() { check(t, admin.exec("DROP DATABASE "+name+" WITH (FORCE)").err) })
	config, err := pgconn.ParseConfig(url)
	check(t, err)
	config.Database, config.RuntimeParams["jit"], config.RuntimeParams["synchronous_commit"] = name, "off", "off"
	conn, err := pgconn.ConnectConfig(t.Context(), config)
	check(t, err)
	t.Cleanup(connection{conn}.close)
	return connection{conn}
}

// startPostgres starts a cluster that lasts as long as the test, and listens only in its own directory.
func startPostgres(t *testing.T, binaries string) string {
	dir, err := os.MkdirTemp("", "postgres") //nolint:usetesting // another user cannot enter t.TempDir
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	owner := unprivilegedOwner(t, dir)
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(binaries, name), append(args, "-D", dir)...)
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: owner}
		return cmd
	}
	if output, err := command("initdb", "--no-sync", "--auth=trust", "--username=postgres", "--locale=C.UTF-8").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, output)
	}
	postgres := command("postgres", "-F", "-h", "", "-k", dir)
	check(t, postgres.Start())
	t.Cleanup(func() {
		check(t, postgres.Process.Signal(syscall.SIGQUIT))
		_ = postgres.Wait() // its data is of no further use, however it ends
	})

	url := "postgres://postgres@/postgres?host=" + dir
	for deadline, retry := time.Now().Add(patience), time.Tick(20*time.Millisecond); ; <-retry {
		conn, err := pgconn.Connect(t.Context(), url)
		if err == nil {
			connection{conn}.close()
			return url
		}
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

// unprivilegedOwner gives a directory to nobody if this process is root, as which PostgreSQL will not run.
func unprivilegedOwner(t *testing.T, dir string) *syscall.Credential {
	if os.Geteuid() != 0 {
		return nil
	}
	nobody, err := user.Lookup("nobody")
	check(t, err)
	uid, err := strconv.Atoi(nobody.Uid)
	check(t, err)
	gid, err := strconv.Atoi(nobody.Gid)
	check(t, err)
	check(t, os.Chown(dir, uid, gid))
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}
