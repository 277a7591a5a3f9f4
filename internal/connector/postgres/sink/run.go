package sink

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
)

const (
	// A sink that is behind ends a transaction at the first end of a commit past either of these.
	transactionRows, transactionBytes = 64 << 10, 32 << 20
	// statementBytes is about the most that is held before it is sent, however large a commit is.
	statementBytes = 2 << 20
	// checkInterval is how often an idle sink makes sure that the target is there, and has not been restored.
	checkInterval = 5 * time.Second
	// refusedRecord has how far the last transaction had got in which the target refused a row.
	refusedRecord = "refused"
)

// writer turns rows into statements.
type writer interface {
	// add holds the rows of a chunk.
	add(*driver.Chunk)
	// size is the bytes of the rows that it holds.
	size() int
	// flush sends those rows, and says how many bytes that took.
	flush(context.Context) (int, error)
}

// delivery is one run of a sink.
type delivery struct {
	*target
	out     driver.Outflow
	writer  writer
	mark    driver.Mark // as the target has it
	refused driver.Mark // as refusedRecord has it
}

func run(ctx context.Context, out driver.Outflow) error {
	t, err := open(ctx, out.Spec())
	if err != nil {
		return err
	}
	defer t.close()
	d := &delivery{target: t, out: out}
	if err := d.prepare(ctx); err != nil {
		return err
	}
	ready := sync.OnceFunc(out.Ready)
	if !d.isCareful() { // otherwise it is still failing, until the target has taken something
		ready()
	}
	for {
		first, err := d.await(ctx)
		if err == nil {
			err = d.deliver(ctx, first)
		}
		if err != nil {
			return err
		}
		ready()
	}
}

func (d *delivery) prepare(ctx context.Context) (err error) {
	if d.mark, err = d.resume(ctx, d.out); err != nil {
		return err
	}
	refused, err := driver.Load[driver.Mark](d.out, refusedRecord)
	if err != nil {
		return err
	}
	if len(d.spec.Key) == 0 {
		d.writer, err = newAppender(d.target)
	} else {
		d.writer, err = newUpserter(ctx, d.target)
	}
	if refused != nil {
		d.refused = *refused
	}
	return err
}

// isCareful reports whether each commit has its own transaction, so that all those before a bad row arrive.
func (d *delivery) isCareful() bool { return d.mark.Before(d.refused) }

// await waits for rows.
func (d *delivery) await(ctx context.Context) (*driver.Chunk, error) {
	for {
		waiting, cancel := context.WithCancel(ctx)
		stop := d.out.Clock().AfterFunc(checkInterval, cancel)
		chunk, err := d.out.Next(waiting)
		isDue := errors.Is(err, context.Canceled) && waiting.Err() != nil && ctx.Err() == nil
		stop()
		if cancel(); !isDue {
			return chunk, err
		}
		if err := d.expectMark(ctx, "", d.mark); err != nil {
			return nil, err
		}
	}
}

// deliver writes, in one transaction, the commit that a chunk begins and those that are waiting behind it.
func (d *delivery) deliver(ctx context.Context, chunk *driver.Chunk) error {
	if err := d.expectMark(ctx, d.opening(), d.mark); err != nil {
		return err
	}
	end, err := d.write(ctx, chunk)
	if err == nil {
		err = d.commitMark(ctx, end)
	}
	if err != nil {
		return d.explain(err, end)
	}
	d.mark = end
	return d.out.Commit(end, nil)
}

// write sends rows up to the end of some commit. It gives the mark after the last chunk that it has taken.
func (d *delivery) write(ctx context.Context, chunk *driver.Chunk) (end driver.Mark, err error) {
	for rows, bytes := 0, 0; chunk != nil; {
		d.writer.add(chunk)
		rows, end = rows+chunk.Len, chunk.End
		if err := d.out.Hold(3 * int64(d.writer.size())); err != nil { // as rows, as a statement, and as a message
			return end, err
		}
		isEnough := rows >= transactionRows || bytes >= transactionBytes || d.isCareful()
		if chunk = nil; !end.EndsCommit() || !isEnough {
			if chunk, err = d.out.Poll(); err != nil {
				return end, err
			}
		}
		if chunk == nil || d.writer.size() >= statementBytes {
			sent, err := d.writer.flush(ctx)
			if err != nil {
				return end, err
			}
			bytes += sent
			d.out.CountBytes(sent)
		}
	}
	return end, d.out.Hold(0)
}

// rowErrorClasses are the classes of SQLSTATE by which a type, a constraint or a trigger refuses a row.
var rowErrorClasses = []string{"22", "23", "P0"}

// explain says what a refusal means for the sink, and has the next run look for the commit that caused it.
func (d *delivery) explain(err error, reached driver.Mark) error {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || !slices.ContainsFunc(rowErrorClasses, func(class string) bool { return strings.HasPrefix(refusal.Code, class) }) {
		return err
	}
	if d.refused.Before(reached) {
		if err := driver.DeliverWith(d.out, d.out.Delivered(), refusedRecord, reached); err != nil {
			return err
		}
	}
	if cause := sqlerr.From(err); cause.Hint == "" {
		return cause.WithHint("The sink skips no row. It goes on by itself once table %s takes this one.", d.shown())
	}
	return err
}
