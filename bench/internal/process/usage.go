package process

import (
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Usage is what a process has taken, without its children.
type Usage struct {
	CPU     time.Duration // user and system, with that of threads that have ended
	MiB     int           // resident, without the files that it has mapped
	PeakMiB int           // the most that was ever resident, with those files
}

// Usage needs Linux.
func (s *Server) Usage() (Usage, error) { return UsageOf(s.running.Process.Pid) }

// UsageOf needs Linux.
func UsageOf(pid int) (u Usage, err error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return u, err
	}
	for field, size := range map[string]*int{"RssAnon:": &u.MiB, "VmHWM:": &u.PeakMiB} {
		_, kib, _ := strings.Cut(string(status), field)
		if _, err := fmt.Sscan(kib, size); err != nil {
			return u, fmt.Errorf("reading %s %w", field, err)
		}
		*size /= 1024
	}
	var ran unix.Timespec
	err = unix.ClockGettime(int32(^pid<<3|2), &ran) // the clock that clock_getcpuclockid(3) names
	u.CPU = time.Duration(ran.Nano())
	return u, err
}

// Cost is what a piece of work has taken of a process.
type Cost struct {
	CPU, Elapsed time.Duration
	PeakMiB      int // since the process began
}

// Measure does some work, and reads a process's usage before and after.
func Measure(usage func() (Usage, error), work func() error) (Cost, error) {
	before, err := usage()
	if err != nil {
		return Cost{}, err
	}
	began := time.Now()
	if err := work(); err != nil {
		return Cost{}, err
	}
	elapsed := time.Since(began)
	after, err := usage()
	return Cost{CPU: after.CPU - before.CPU, Elapsed: elapsed, PeakMiB: after.PeakMiB}, err
}
