package statement

import (
	"context"
	"errors"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/exec/lock"
	"aurora-sql/exec/pipeline"
	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/backend/dump"
	"aurora-sql/internal/backend/sequence"
	"aurora-sql/internal/backend/session/portal"
	"aurora-sql/internal/backend/session/result"
	"aurora-sql/internal/backend/session/settings"
	"aurora-sql/internal/backend/session/transaction"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// dump compiles DUMP, which sends the client a script that restores the server.
func (c *Compiler) dump(statement *sqlfront.Dump) *portal.Command {
	s := &c.session
	return portal.Action("DUMP", func(ctx context.Context) error {
		if err := s.checkAlone("DUMP"); err != nil {
			return err
		}
		request := dump.Request{Catalog: s.Database.Catalog(), Role: s.Env.Role(), Warn: s.Notices.Warn}
		if !statement.SchemaOnly {
			contents, err := takeSnapshot(ctx, s)
			if err != nil {
				return err
			}
			request.Catalog, request.Contents = contents.definitions, contents
		}
		request.Documents = s.Database.Documents.All()
		out, err := s.Client.Archive()
		if err != nil {
			return err
		}
		if err := dump.Write(ctx, cancelableWriter{ctx, out}, request); err != nil {
			return err
		}
		return out.Close()
	})
}

// checkAlone refuses a statement that cannot share its transaction with others.
func (s *Config) checkAlone(verb string) error {
	if s.Transactions.Current().InBlock() || s.Transactions.HasWrites() || s.Transactions.Staged() != nil {
		return sqlerr.New(sqlerr.ActiveTransaction, "%s cannot run inside a transaction block", verb)
	}
	return nil
}

// dumpedContents implements dump.Contents.
type dumpedContents struct {
	session     *Config
	definitions *catalog.Snapshot
	position    int64
}

// takeSnapshot fixes the definitions and the rows at one position. As pg_dump does, it locks what it will read against DDL.
func takeSnapshot(ctx context.Context, s *Config) (*dumpedContents, error) {
	if err := s.Transactions.Current().SetMode(settings.TransactionIsolation, settings.RepeatableRead); err != nil {
		return nil, err
	}
	among := s.Database.Catalog()
	for _, r := range dump.Objects(among) {
		if r.IsLockable() && r.IsStored() && among.MayInspect(s.Env.Role(), r) {
			if err := s.Transactions.Locks().Acquire(ctx, lock.Relation(r.ID), lock.AccessShare); err != nil {
				return nil, err
			}
		}
	}
	contents := &dumpedContents{session: s}
	return contents, s.Database.WithoutDDL(ctx, func() (err error) {
		contents.definitions = s.Database.Catalog()
		contents.position, err = s.Transactions.Snapshot(&translate.Plan{Catalog: contents.definitions})
		return err
	})
}

func (d *dumpedContents) Rows(ctx context.Context, r *catalog.Relation, each func(*train.Train, int) error) error {
	names := lists.Map(r.Columns, func(c catalog.Column) string { return sqlfront.QuoteIdentifier(c.Name) })
	syntax, err := sqlfront.ParseQuery("SELECT " + strings.Join(names, ", ") + " FROM " + sqlfront.QuoteName(r.Schema, r.Name))
	if err != nil {
		return err
	}
	env := d.session.Env.Translation(nil)
	if env.Catalog.ByID(r.ID) != r {
		return errChangedInDump(r)
	}
	plan, err := translate.Query(syntax, env)
	if err != nil {
		return sqlerr.From(err).WithoutPosition()
	}
	source, err := d.session.Queries.Open(ctx, plan, "DUMP")
	if errors.Is(err, transaction.ErrStalePlan) { // the statement cannot start over, having sent a part of the script
		return errChangedInDump(r)
	} else if err != nil {
		return err
	}
	defer source.Close()
	_, err = result.Drain(ctx, source, d.session.Client.Flush, func(rows result.Rows) (err error) {
		for row := rows.Start; row < rows.End && err == nil; row++ {
			err = each(rows.Train, row)
		}
		return err
	})
	return err
}

func (d *dumpedContents) History(ctx context.Context, r *catalog.Relation, columns []int, each func(int64, *train.Train) error) error {
	db := d.session.Database
	if db.Catalog().ByID(r.ID) != r {
		return errChangedInDump(r)
	}
	if err := d.session.Privileges.Check(r, access.Select); err != nil {
		return err
	}
	return db.ReadHistory(ctx, database.History{Catalog: d.definitions, Stream: r, Columns: columns, Through: d.position}, each)
}

func errChangedInDump(r *catalog.Relation) error {
	return sqlerr.New(sqlerr.SerializationFailure, `%s "%s" was changed during the dump`, r.Kind, r.Label()).WithHint("Take the dump again.")
}

func (d *dumpedContents) Watermark(stream *catalog.Relation, column int) int64 {
	return d.session.Database.WatermarkAt(stream, column, d.position)
}

func (d *dumpedContents) Unrepeatable(r *catalog.Relation, query pipeline.Query) (expired, changed string) {
	return d.session.Database.Unrepeatable(r, query, d.position)
}

func (d *dumpedContents) Sequence(r *catalog.Relation) (sequence.State, error) {
	counter, err := d.session.Database.Counter(r)
	if err != nil {
		return sequence.State{}, err
	}
	state, _ := counter.State()
	return state, nil
}
