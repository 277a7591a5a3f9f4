package write

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/rowformat"
	"aurora-sql/internal/value/train"
)

// Opener begins the data of a load, once the role is known to be allowed to write. Each of its messages is one row. The
// context ends if the load is to stop, until done is called.
type Opener func(ctx context.Context, columns []format.Column, zone *datetime.Zone) (reader *format.Reader, done func())

// Loaded counts the rows of a load.
type Loaded struct {
	Written int64
	Ignored int64 // for repeating a stream's unique_key
}

// LineError is an error in one line of the data of a load.
type LineError struct {
	Line int64
	Err  error
}

func (e *LineError) Error() string { return e.Err.Error() }

func (e *LineError) Unwrap() error { return e.Err }

// load is a COPY whose rows come by name, and may each leave out any columns.
type load struct {
	*Copy
	defaults *defaults
	rows     *format.Rows
	lines    []int64 // of those rows
	read     int64
}

// Load writes rows to a relation, and commits them, all or none. The name is not SQL: it is one that the search path finds,
// or else a catalog label.
func (w *Writer) Load(ctx context.Context, relation string, open Opener) (Loaded, error) {
	name, definitions := &pg.RangeVar{Relname: relation, Location: -1}, w.session.Transactions.Catalog()
	if found := cmp.Or(definitions.Find(w.session.Transactions.Path(), "", relation), definitions.Labelled(relation)); found != nil {
		name.Schemaname, name.Relname = found.Schema, found.Name
	}
	c, err := w.NewCopy(name, nil, false)
	if err != nil {
		return Loaded{}, err
	}
	c.guard = c.session.Privileges.RelationGuard(c.target, access.Insert)
	reading, release := c.guard.Watch(ctx)
	defer release()
	if err := c.begin(ctx); err != nil {
		return Loaded{}, err
	}
	columns := lists.Map(c.columns, func(column rowformat.Column) format.Column {
		return format.Column{Name: column.Name, Type: column.Type}
	})
	l := &load{Copy: c, rows: format.NewRows(format.Types(columns))}
	if l.defaults, err = newDefaults(c.target, columns, c.session.Env.Translation(nil)); err != nil {
		return Loaded{}, err
	}
	reader, done := open(reading, columns, c.session.Env.Zone())
	defer done()
	if err = l.readAll(reading, reader); err == nil {
		err = c.commit(ctx)
		c.session.Transactions.ReportDisorder(c.unreported)
	}
	return Loaded{Written: c.loaded, Ignored: l.read - c.loaded}, err
}

func (l *load) readAll(ctx context.Context, reader *format.Reader) error {
	// A table does not say which row of a train has repeated a key.
	indexes := l.session.Transactions.Catalog().PartsOfKind(l.target, catalog.Index)
	isOneByOne := slices.ContainsFunc(indexes, func(index *catalog.Relation) bool { return index.Index.Unique })
	for trainStart := int64(0); ; {
		message, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return cmp.Or(l.flush(ctx), context.Cause(ctx))
		}
		if err != nil {
			return cmp.Or(context.Cause(ctx), l.flush(ctx), error(&LineError{reader.Line(), l.explain(err)}))
		}
		if err := reader.Decode(ctx, message, l.rows); err != nil {
			return cmp.Or(l.flush(ctx), error(&LineError{reader.LineOf(err), l.explain(err)})) // an earlier row may be at fault too
		}
		l.lines = append(l.lines, reader.Line())
		if isOneByOne || l.rows.Full() || reader.Offset()-trainStart > train.TargetBytes {
			if err := cmp.Or(l.flush(ctx), context.Cause(ctx)); err != nil {
				return err
			}
			trainStart = reader.Offset()
		}
	}
}

// explain says why a field that is named like a generated column has matched none.
func (l *load) explain(fault error) error {
	if !sqlerr.Is(fault, sqlerr.UndefinedColumn) || l.target.ColumnIndex(sqlerr.From(fault).Column) < 0 {
		return fault
	}
	return format.InField(sqlerr.New(sqlerr.GeneratedAlways, "cannot write to a generated column"), sqlerr.From(fault).Column)
}

// flush writes the rows that have been decoded.
func (l *load) flush(ctx context.Context) error {
	if l.rows.Len == 0 {
		return nil
	}
	filled, failures := l.defaults.fill(l.rows)
	if len(failures) > 0 {
		return &LineError{l.lines[failures[0].Row], failures[0].Err}
	}
	if err := l.write(ctx, filled); err != nil {
		return l.locate(err, filled)
	}
	l.read += int64(l.rows.Len)
	l.rows.Reset()
	l.lines = l.lines[:0]
	return nil
}

// locate finds the first row that is to blame for a train's failure, if any is.
func (l *load) locate(cause error, t *train.Train) error {
	inRow := func(row int, err error) error {
		return &LineError{l.lines[row], l.session.Privileges.Redact(err, l.target)}
	}
	if sqlerr.Is(cause, sqlerr.UniqueViolation) && t.Len == 1 {
		return inRow(0, cause)
	}
	columns, failures := l.complete.Run(t)
	if len(failures) > 0 {
		return inRow(failures[0].Row, failures[0].Err)
	}
	whole, ungenerated := l.generation.Run(&train.Train{Columns: columns, Len: t.Len})
	row, err := l.writer.constraints.Check(l.target, whole)
	switch {
	case len(ungenerated) > 0 && (err == nil || ungenerated[0].Row <= row):
		return inRow(ungenerated[0].Row, ungenerated[0].Err)
	case err != nil && row >= 0:
		return inRow(row, err)
	}
	return cause
}
