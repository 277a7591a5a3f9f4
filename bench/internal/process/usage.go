package process

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Usage is what a server's own process has taken.
type Usage struct {
	CPU time.Duration
	MiB int // resident, without the files that it has mapped
}

// Usage needs Linux.
func (s *Server) Usage() (u Usage, err error) {
	dir := fmt.Sprint("/proc/", s.running.Process.Pid)
	status, err := os.ReadFile(dir + "/status")
	if err != nil {
		return u, err
	}
	_, resident, _ := strings.Cut(string(status), "RssAnon:")
	if _, err := fmt.Sscan(resident, &u.MiB); err != nil {
		return u, err
	}
	u.MiB /= 1024
	threads, err := filepath.Glob(dir + "/task/*/schedstat")
	for _, thread := range threads {
		var ran time.Duration
		if text, err := os.ReadFile(thread); err == nil { // or else it has just ended
			_, _ = fmt.Sscan(string(text), &ran)
		}
		u.CPU += ran
	}
	return u, err
}
