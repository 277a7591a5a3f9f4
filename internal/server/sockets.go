package server

import (
	"cmp"
	"net"
	"net/http"
	"sync/atomic"

	"aurora-sql/internal/storage/commitlog"
)

const (
	// minNewcomers is how many clients may be logging in at once, if the limit on open files allows.
	minNewcomers = 128
	// maxSpareFiles is for the journal, the files of state, and the files that are in the middle of a call.
	maxSpareFiles = 400
)

// sockets is how many connections of each kind there may be.
type sockets struct{ sessions, newcomers, http int }

// allotSockets shares out what the data directory leaves of the limit on open files, so that clients
// cannot take the descriptors that a commit needs.
func allotSockets(config Config) sockets {
	limit, wanted := config.FS.MaxOpenFiles(), cmp.Or(config.MaxConnections, DefaultMaxConnections)
	left := limit - commitlog.MaxOpenFiles(config.FS) - min(maxSpareFiles, limit/4)
	sessions := min(wanted, left*3/4)
	newcomers := min(max(sessions, minNewcomers), (left-sessions)/2)
	if sessions < wanted {
		config.Logger.Warn("the limit on open files allows fewer sessions than --max-connections", "open_files", limit, "sessions", sessions,
			"hint", "Raise it with ulimit -n, or with LimitNOFILE under systemd.")
	}
	return sockets{sessions, newcomers, left - sessions - newcomers}
}

// limitHTTP gives a hook for an http.Server that closes the connections which are too many.
func limitHTTP(most int) func(net.Conn, http.ConnState) {
	var open atomic.Int64
	return func(conn net.Conn, state http.ConnState) {
		switch {
		case state == http.StateNew && open.Add(1) > int64(most):
			conn.Close()
		case state == http.StateClosed || state == http.StateHijacked:
			open.Add(-1)
		}
	}
}
