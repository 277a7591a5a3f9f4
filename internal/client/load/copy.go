package load

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/client/tabular"
	"aurora-sql/sqlfront"
)

// copyIn is one COPY FROM STDIN in progress.
type copyIn struct {
	out    *io.PipeWriter
	buffer []byte // whole rows
	err    error  // of out
	rows   int64
	// places maps the COPY's rows to places in the input. It has an entry wherever the two stop advancing together.
	places []placed

	done    chan struct{} // closed once the fields below are set
	tag     pgconn.CommandTag
	copyErr error
}

type placed struct {
	row   int64
	place tabular.Place
}

// isStreaming says whether rows are committed as they come.
func (j *job) isStreaming() bool { return !j.input.complete || j.Replay > 0 }

// startCopy starts a COPY in the background. It calls refused if the COPY fails, which may happen while its writer
// waits for input.
func (j *job) startCopy(ctx context.Context, fields []field, refused func()) *copyIn {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = sqlfront.QuoteIdentifier(f.name)
	}
	sql := fmt.Sprintf("COPY %s (%s) FROM STDIN", j.relation, strings.Join(names, ", "))
	if j.isStreaming() {
		sql += " WITH (streaming)"
	}
	data, out := io.Pipe()
	c := &copyIn{out: out, done: make(chan struct{})}
	go func() {
		defer close(c.done)
		defer data.Close()
		if j.DryRun {
			_, c.copyErr = io.Copy(io.Discard, data)
		} else if c.tag, c.copyErr = j.conn.CopyFrom(context.WithoutCancel(ctx), data, sql); c.copyErr != nil {
			refused()
		}
	}()
	return c
}

var escapes = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`)

func (c *copyIn) write(values []value, place tabular.Place) {
	c.rows++
	if n := len(c.places); n == 0 || int64(place.Number-c.places[n-1].place.Number) != c.rows-c.places[n-1].row {
		c.places = append(c.places, placed{c.rows, place})
	}
	for _, v := range values {
		text := `\N`
		if !v.isNull {
			text = escapes.Replace(v.text)
		}
		c.buffer = append(append(c.buffer, text...), '\t')
	}
	if c.buffer[len(c.buffer)-1] = '\n'; len(c.buffer) >= 64<<10 {
		c.flush()
	}
}

func (c *copyIn) failure() error { return c.err }

func (c *copyIn) flush() {
	if len(c.buffer) > 0 && c.err == nil {
		_, c.err = c.out.Write(c.buffer)
	}
	c.buffer = c.buffer[:0]
}

func (c *copyIn) end(fault error) (int64, error) {
	c.flush()
	c.out.CloseWithError(fault)
	switch <-c.done; {
	case c.copyErr == nil:
		return c.tag.RowsAffected(), fault
	case hasCode(c.copyErr, sqlerr.QueryCanceled) && fault != nil:
		return committed(c.copyErr), fault
	}
	return committed(c.copyErr), c.locate(c.copyErr)
}

var (
	copyLine      = regexp.MustCompile(`, line (\d+)(, column [^:]*)?`)
	committedRows = regexp.MustCompile(`had committed (\d+)`)
)

// locate turns the server's line of the COPY into a place in the input.
func (c *copyIn) locate(copyErr error) error {
	failure, ok := errors.AsType[*pgconn.PgError](copyErr)
	if ok && failure.Code == string(sqlerr.UniqueViolation) {
		return tabular.Faultf("%s: %s Pass --upsert to replace the rows that have the same primary key.", failure.Message, failure.Detail)
	}
	if !ok || !copyLine.MatchString(failure.Where) || len(c.places) == 0 {
		return copyErr
	}
	match := copyLine.FindStringSubmatch(failure.Where)
	row, _ := strconv.ParseInt(match[1], 10, 64)
	run := c.places[max(0, sort.Search(len(c.places), func(i int) bool { return c.places[i].row > row })-1)]
	run.place.Number += int(row - run.row)
	return tabular.Faultf("%s%s: %s", run.place, match[2], failure.Message)
}

// committed is how many rows a streaming COPY had stored when it failed.
func committed(copyErr error) (rows int64) {
	if failure, ok := errors.AsType[*pgconn.PgError](copyErr); ok {
		if match := committedRows.FindStringSubmatch(failure.Detail); match != nil {
			rows, _ = strconv.ParseInt(match[1], 10, 64)
		}
	}
	return rows
}
