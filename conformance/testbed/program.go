package testbed

import (
	"net"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"
)

// Lacking skips a test that needs something which is not installed. CI installs everything, so there it is a failure.
func Lacking(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("AURORA_TEST_ALL_DRIVERS") != "" {
		t.Fatalf("%s is not installed", what)
	}
	t.Skipf("%s is not installed", what)
}

// Find gives the path of a program under the first of its names that exists.
func Find(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Lacking(t, names[0])
	return ""
}

// FreeAddress gives an address on this machine at which nothing listens.
func FreeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// Daemon is another system's server, in a process that lasts as long as the test.
type Daemon struct {
	Address string

	t       testing.TB
	command func() *exec.Cmd
	signal  syscall.Signal
	log     lockedBuffer
	stop    func()
}

// StartDaemon runs a command, and waits until it listens at an address. Stop will send it a signal.
func StartDaemon(t testing.TB, address string, signal syscall.Signal, command func() *exec.Cmd) *Daemon {
	t.Helper()
	d := &Daemon{Address: address, t: t, command: command, signal: signal}
	t.Cleanup(d.Stop)
	d.Resume()
	return d
}

// Resume starts a daemon that has been stopped.
func (d *Daemon) Resume() {
	d.t.Helper()
	process, ended := d.command(), make(chan struct{})
	process.Stdout, process.Stderr, process.WaitDelay = &d.log, &d.log, time.Second
	Check(d.t, process.Start())
	go func() {
		_ = process.Wait() // its log says more
		close(ended)
	}()
	d.stop = func() {
		_ = process.Process.Signal(d.signal) // it may have ended already
		<-ended
	}
	d.await(ended, func() bool {
		conn, err := net.Dial("tcp", d.Address)
		return err == nil && conn.Close() == nil
	})
}

// await waits until the daemon is ready, and fails the test if it ends first.
func (d *Daemon) await(ended <-chan struct{}, isReady func() bool) {
	d.t.Helper()
	poll, timeout := time.NewTicker(4*pollInterval), time.After(Patience)
	defer poll.Stop()
	for !isReady() {
		select {
		case <-poll.C:
			continue
		case <-ended:
		case <-timeout:
		}
		log := d.log.String()
		d.t.Fatalf("nothing answers at %s:\n%s", d.Address, log[max(len(log)-4000, 0):])
	}
}

// Stop ends the daemon, and waits for that.
func (d *Daemon) Stop() {
	if stop := d.stop; stop != nil {
		d.stop = nil
		stop()
	}
}
