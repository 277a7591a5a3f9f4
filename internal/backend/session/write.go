package session

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"context"
	"strconv"

	"aurora-sql/exec"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// modification is an INSERT, an UPDATE or a DELETE.
type modification struct {
	verb, sql string
	translate func() (*translate.Write, error) // again for each attempt, since running uses up a plan
}

func (s *Session) compileInsert(insert *sqlfront.Insert, params *translate.Params) (*command, error) {
	return s.compileWrite(modification{"INSERT", insert.SQL(), func() (*translate.Write, error) {
		return translate.Insert(insert, s.environment(params))
	}})
}

func (s *Session) compileWrite(m modification) (*command, error) {
	first, err := m.translate()
	if err != nil {
		return nil, err
	}
	verb := m.verb
	if verb == "INSERT" {
		verb = insertVerb
	}
	run := func(ctx context.Context) (w *writer, err error) {
		err = s.attempt(ctx, m.verb, func() (err error) {
			statement := first
			if w != nil {
				if statement, err = m.translate(); err != nil {
					return err
				}
			}
			w = &writer{session: s, Write: statement}
			return s.withoutRow(w.run(ctx, m.sql), w.Target)
		})
		return w, err
	}
	if first.Returning == nil {
		return &command{run: func(ctx context.Context) (string, error) {
			w, err := run(ctx)
			if err != nil {
				return "", err
			}
			return verb + " " + strconv.FormatInt(w.count, 10), nil
		}}, nil
	}
	return &command{columns: describe(first.Columns), verb: verb, open: func(ctx context.Context) (rows, error) {
		w, err := run(ctx)
		if err != nil {
			return nil, err
		}
		return newFixedRows(w.returned...), nil
	}}, nil
}

// insertVerb has the OID that PostgreSQL once gave a lone row.
const insertVerb = "INSERT 0"

// attempt runs a write. One that is a transaction by itself, and meets another such, waits and runs again.
func (s *Session) attempt(ctx context.Context, verb string, write func() error) error {
	if err := s.checkWritable(verb); err != nil {
		return err
	}
	alone := s.txn.writes == nil && !s.txn.inBlock() && s.txn.mode.isolation != repeatableRead
	for {
		err := write()
		if err == nil || !alone {
			return err
		}
		wait, passing := exec.IsPassing(err)
		if !passing {
			return err
		}
		s.txn.writes.Abort()
		s.txn.writes = nil
		if err := wait(ctx); err != nil {
			return err
		}
	}
}

func (s *Session) compileTruncate(truncate *pg.TruncateStmt) *command {
	return action("TRUNCATE TABLE", func(ctx context.Context) error {
		return s.attempt(ctx, "TRUNCATE TABLE", func() error {
			for _, name := range truncate.Relations {
				statement, err := translate.Truncate(name.GetRangeVar(), s.environment(nil))
				if err == nil {
					err = (&writer{session: s, Write: statement}).run(ctx, "TRUNCATE")
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	})
}
