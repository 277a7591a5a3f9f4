package session

import (
	"context"
	"errors"
	"io"
	"math"
	"strconv"

	"aurora-sql/catalog/constraint"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/rowformat"
	"aurora-sql/internal/value/train"
	"aurora-sql/pgwire"
)

const (
	unlimited = math.MaxInt64
	// maxIdleBuffer bounds the memory for encoding that a session keeps between statements.
	maxIdleBuffer = 1 << 20
)

// portal is a command that is running or ready to. A cursor is a portal too, so FETCH and Execute
// can each be used on what the other made.
type portal struct {
	command   *command
	columns   []pgwire.Column
	describes bool // it sends a RowDescription before its rows, as in the simple protocol

	hold bool // it outlives its transaction, if that commits
	// born is the transaction that made it, until that commits, and depth is how many savepoints that had.
	born  *transaction
	depth int

	bytes int64 // of the session's memory
	// These are for pg_cursors.
	sql     string
	binary  bool
	created int64

	started bool
	rows    rows
	broken  bool // a fetch has failed after it had taken rows, which its client will have thrown away
}

func (p *portal) close() {
	if p.rows != nil {
		p.rows.close()
	}
}

// start opens a portal's rows, unless it has.
func (s *Session) start(ctx context.Context, p *portal) (err error) {
	if p.broken {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "the cursor cannot go on, because an earlier fetch failed after it had taken rows").
			WithHint("Declare it again. To wait only so long for rows, use FETCH … WITH (timeout = '1 second') and not statement_timeout.")
	}
	if p.rows != nil {
		return nil
	}
	if p.rows, err = p.command.open(ctx); s.txn.writes != nil {
		p.depth = len(s.txn.savepoints) // it may read rows that going back to an earlier savepoint would erase
	}
	return err
}

// portal finds a portal, which the client knows by some noun.
func (s *Session) portal(noun, name string) (*portal, error) {
	if p := s.portals[name]; p != nil {
		return p, nil
	}
	return nil, sqlerr.New(sqlerr.InvalidCursorName, `%s "%s" does not exist`, noun, name)
}

func (s *Session) addPortal(name string, p *portal) error {
	if s.portals[name] != nil {
		return sqlerr.New(sqlerr.DuplicateCursor, `cursor "%s" already exists`, name)
	}
	if len(s.portals) >= maxPortals && name != "" {
		return errTooMany("cursors and portals", maxPortals, "CLOSE those that are no longer needed.")
	}
	p.born, p.depth, p.bytes, p.created = s.txn, len(s.txn.savepoints), s.keep(), s.now()
	s.portals[name] = p
	return nil
}

func (s *Session) closePortals(doomed func(*portal) bool) {
	for name, p := range s.portals {
		if doomed(p) {
			s.ClosePortal(name)
		}
	}
}

// run runs a portal until it is done or has sent so many rows.
func (s *Session) run(ctx context.Context, p *portal, maxRows int64) (tag string, suspended bool, err error) {
	if p.command.open == nil {
		if p.started {
			return "", false, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "portal cannot be run again")
		}
		p.started = true
		tag, err = p.command.run(ctx)
		return tag, false, err
	}

	if err := s.start(ctx, p); err != nil {
		return "", false, err
	}
	if p.describes {
		s.client.Describe(p.columns)
	}
	var patience patience
	if maxRows != unlimited {
		patience = s.usualPatience()
	}
	batch := s.newBatch(p, maxRows, patience)
	defer batch.close()
	sent, err := s.pump(ctx, batch, rowformat.NewDataRowEncoder(s.wireColumns(p.columns), s.settings.zone))
	if err != nil || p.command.uncounted {
		return p.command.verb, err == nil && !batch.exhausted, err
	}
	return p.command.verb + " " + strconv.FormatInt(sent, 10), !batch.exhausted, nil
}

// pump sends rows to the client until they end, and counts them.
func (s *Session) pump(ctx context.Context, source rows, encoder *rowformat.Encoder) (int64, error) {
	defer func() {
		if cap(s.buffer) > maxIdleBuffer {
			s.buffer = nil
		}
	}()
	return s.drain(ctx, source, func(r rowRange) error {
		step := r.len()
		if constraint.TextBytes(r.train, r.start, r.end) > 4*train.TargetBytes {
			step = 1 // so that long rows are not all copied at once
		}
		err := constraint.CheckSizes(r.train, r.start, r.end)
		for err == nil && r.len() > 0 {
			part := r.take(step)
			s.buffer = encoder.AppendRows(s.buffer[:0], part.train, part.start, part.end)
			err = s.client.Send(s.buffer)
		}
		return err
	})
}

// drain hands rows to a function until they end, and counts them.
func (s *Session) drain(ctx context.Context, source rows, consume func(rowRange) error) (count int64, err error) {
	for {
		r, err := source.next(ctx, unlimited)
		switch {
		case errors.Is(err, io.EOF):
			return count, nil
		case err != nil:
		case r.len() > 0:
			count += r.len()
			err = consume(r)
		default:
			if err = s.client.Flush(); err == nil {
				err = source.wait(ctx, nil)
			}
		}
		if err != nil {
			return count, err
		}
	}
}

func (s *Session) wireColumns(columns []pgwire.Column) []rowformat.Column {
	converted := make([]rowformat.Column, len(columns))
	for i, column := range columns {
		converted[i] = rowformat.Column{Name: column.Name, Type: column.Type, Binary: column.Binary, Style: s.settings.style}
	}
	return converted
}
