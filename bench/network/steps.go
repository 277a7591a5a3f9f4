package main

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"aurora-sql/bench/internal/process"
)

const (
	copies, rowsPerCopy = 60, 50_000
	inserts             = 2000
)

// network is a server with some number of queries, each of which sums the rows of one key by the hour.
type network struct {
	*process.Server
	ctx  context.Context
	size int
}

var steps = []struct {
	name     string
	run      func(*network) error
	restarts bool
}{
	{name: "Create them", run: (*network).create},
	{name: "COPY 3 million rows in 60 commits, and close the windows", run: (*network).load},
	{name: "INSERT 2,000 rows, one at a time", run: (*network).insert},
	{name: "Read `aurora.queries`", run: (*network).catchUp},
	{name: "Idle for 2 seconds", run: func(*network) error { time.Sleep(2 * time.Second); return nil }},
	{name: "Crash, and replay it all", run: (*network).crash, restarts: true},
	{name: "`CHECKPOINT`", run: func(n *network) error { return n.exec("CHECKPOINT") }},
	{name: "Crash, and restore that", run: (*network).crash, restarts: true},
}

// at is so many seconds into the data.
func at(seconds int) string {
	return time.Date(2025, 1, 1, 0, 0, seconds, 0, time.UTC).Format(time.DateTime)
}

func (n *network) exec(format string, args ...any) error {
	_, err := n.Conn.Exec(n.ctx, fmt.Sprintf(format, args...))
	return err
}

func (n *network) create() error {
	err := n.exec("CREATE STREAM s (k text, ts timestamptz, v int)")
	for i := 0; i < n.size && err == nil; i++ {
		err = n.exec("CREATE %s q%d AS SELECT window_start, sum(v * %d) FROM s WHERE k = 'k%[2]d' WINDOW TUMBLE (SIZE '1 hour')", *kind, i, i+2)
	}
	return err
}

// load moves the watermark with each commit.
func (n *network) load() error {
	for second := range copies {
		rows, time := []byte(nil), at(second)
		for i := range rowsPerCopy {
			rows = fmt.Appendf(rows, "k%d,%s,1\n", i%n.size, time)
		}
		if _, err := n.Conn.PgConn().CopyFrom(n.ctx, bytes.NewReader(rows), "COPY s FROM STDIN (FORMAT csv)"); err != nil {
			return err
		}
	}
	if err := n.exec("ADVANCE STREAM s TO '%s'", at(3600)); err != nil {
		return err
	}
	return n.catchUp()
}

func (n *network) insert() (err error) {
	for i := 0; i < inserts && err == nil; i++ {
		err = n.exec("INSERT INTO s VALUES ('k%d', '%s', 1)", i%n.size, at(3600+i))
	}
	return err
}

// catchUp waits for all the queries, and checks the result of one.
func (n *network) catchUp() error {
	relation := "history.q0"
	if *kind != "STREAM" {
		relation = "q0"
	}
	var sum int
	if err := n.Conn.QueryRow(n.ctx, "SELECT sum FROM "+relation).Scan(&sum); err != nil {
		return err
	}
	if want := 2 * copies * ((rowsPerCopy + n.size - 1) / n.size); sum != want {
		return fmt.Errorf("the first query has summed %d, not %d", sum, want)
	}
	for {
		var lag int64
		if err := n.Conn.QueryRow(n.ctx, "SELECT max(lag) FROM aurora.queries").Scan(&lag); err != nil || lag == 0 {
			return err
		}
		time.Sleep(200 * time.Millisecond)
	}
}

func (n *network) crash() error {
	if err := n.Crash(n.ctx); err != nil {
		return err
	}
	return n.catchUp()
}
