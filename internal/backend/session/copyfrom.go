package session

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/exec"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/rowformat"
	"aurora-sql/internal/value/train"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// trainsPerStreamingCommit bounds the delay of a streaming COPY whose input never pauses.
const trainsPerStreamingCommit = 64

// load is a COPY FROM STDIN.
type load struct {
	session   *Session
	target    *catalog.Relation
	permit    permit
	columns   []rowformat.Column // as they come
	options   rowformat.Options
	streaming bool
	skipsBad  bool
	env       *eval.Env
	complete  *eval.Program // puts the columns in the target's order, and adds the defaults

	loaded, committed, skipped int64
	buffers                    int // the memory that has been counted
	unreported                 exec.Disorder
	reportedDisorder           bool
}

func (s *Session) compileCopyFrom(statement *sqlfront.Copy) (*command, error) {
	env := s.environment(nil)
	target, err := translate.Target(statement.Stmt.Relation, env)
	if err != nil {
		return nil, err
	}
	l := &load{session: s, target: target, env: env.Eval}
	if err := l.chooseColumns(columnNames(statement.Stmt.Attlist), env); err != nil {
		return nil, err
	}
	if err := l.takeOwnOptions(statement.Options); err != nil {
		return nil, err
	}
	l.options, err = rowformat.ParseOptions(formatOptions(statement.Options, "streaming", "on_error"), rowformat.From, l.columns)
	return &command{run: l.run}, err
}

func (l *load) chooseColumns(names []string, env *translate.Env) (err error) {
	if names == nil {
		for _, column := range l.target.Columns {
			names = append(names, column.Name)
		}
	}
	exprs := make([]*expr.Expr, len(l.target.Columns))
	for place, name := range names {
		i := l.target.ColumnIndex(name)
		if i < 0 {
			return sqlerr.New(sqlerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, l.target.Name)
		}
		if exprs[i] != nil {
			return sqlerr.New(sqlerr.DuplicateColumn, `column "%s" specified more than once`, name)
		}
		column := l.target.Columns[i]
		exprs[i] = expr.NewColumn(place, column.Type)
		l.columns = append(l.columns, rowformat.Column{Name: name, Type: column.Type, NotNull: column.NotNull})
	}
	for i, column := range l.target.Columns {
		if exprs[i] == nil {
			if exprs[i], err = translate.Default(column, env); err != nil {
				return err
			}
		}
	}
	l.complete, err = eval.Compile(exprs, env.Eval)
	return err
}

func (l *load) takeOwnOptions(options []sqlfront.Option) error {
	for i, option := range options {
		var err error
		switch option.Name {
		case "streaming":
			if l.streaming = true; option.Value != nil {
				l.streaming, err = parseBool(option.Text)
			}
		case "on_error":
			var choice string
			choice, err = oneOf(option.Text, "stop", "ignore")
			l.skipsBad = choice == "ignore"
		default:
			continue
		}
		if err != nil {
			return sqlerr.From(invalidValue(option.Name, option.Text, err)).At(option.Location)
		}
		if slices.ContainsFunc(options[:i], func(earlier sqlfront.Option) bool { return earlier.Name == option.Name }) {
			return sqlerr.New(sqlerr.SyntaxError, "conflicting or redundant options").At(option.Location)
		}
	}
	return nil
}

func (l *load) run(ctx context.Context) (string, error) {
	s := l.session
	l.permit = s.permitToWrite(l.target, access.Insert)
	ctx, release := l.permit.guard(ctx)
	defer release()
	if err := l.begin(); err != nil {
		return "", err
	}
	source, err := s.client.CopyIn(ctx, len(l.columns), l.options.Format == rowformat.Binary)
	if err != nil {
		return "", err
	}
	decoder := rowformat.NewDecoder(source, l.columns, l.options, s.settings.zone, l.target.Name)
	defer decoder.Close()
	if l.streaming {
		decoder.Ready = source.Ready
	}
	if l.skipsBad {
		decoder.OnBadRow = l.skip
	}

	err = l.readAll(ctx, decoder)
	if l.streaming {
		err = l.endStreaming(err)
	}
	if err == nil && l.skipped > 0 {
		s.Database.Engine.SaveRejects() // they are all that is left of those lines
		s.notice(sqlerr.New(sqlerr.SuccessfulCompletion, "skipped %s that could not be read", countRows(l.skipped)).
			WithHint("They are listed in aurora.rejects."))
	}
	return copyTag(l.loaded), err
}

func (l *load) begin() error {
	s := l.session
	switch err := cmp.Or(s.checkWritable("COPY FROM"), l.permit.verify()); {
	case err != nil:
		return err
	case !l.streaming:
		return s.writes().Touch(l.target)
	case s.txn.explicit:
		return sqlerr.New(sqlerr.ActiveTransaction, "a streaming COPY cannot run inside a transaction block").
			WithHint("It commits as rows arrive. Turn on autocommit, or leave out the option streaming.")
	case s.txn.writes != nil || s.staged() != nil:
		return sqlerr.New(sqlerr.ActiveTransaction, "a streaming COPY cannot follow other changes in one message").
			WithHint("It commits as rows arrive, and a message is all or nothing. Send it by itself.")
	}
	return nil
}

func (l *load) readAll(ctx context.Context, decoder *rowformat.Decoder) error {
	for trains := 1; ctx.Err() == nil; trains++ {
		t, err := decoder.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && t.Len > 0 {
			err = l.write(t)
		}
		if err == nil && l.streaming && (t.Len == 0 || trains%trainsPerStreamingCommit == 0) {
			err = l.commit()
		}
		if err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

func (l *load) write(t *train.Train) error {
	if err := l.permit.verify(); err != nil {
		return err
	}
	// Rows are in memory as they came, as a train, and as a block.
	if more := 3*t.Footprint() - l.buffers; more > 0 && l.buffers+more > train.TargetBytes {
		if err := l.session.take(more, "the rows that COPY is reading"); err != nil {
			return err
		}
		l.buffers += more
	}
	if l.streaming {
		l.env.Now = l.session.now() // each commit is a transaction of its own to DEFAULT now()
	}
	whole, err := compute(l.complete, t)
	if err != nil {
		return err
	}
	if err := l.session.write(l.target, whole); err != nil {
		return err
	}
	l.loaded += int64(t.Len)
	return nil
}

func (l *load) skip(_ int64, raw []byte, cause error) {
	l.skipped++
	fault := sqlerr.From(cause)
	l.session.Database.Engine.Reject(exec.Reject{
		Relation: l.target.Name, Reason: exec.Malformed, Detail: fault.Message + " (" + fault.Where + ")", Data: string(raw),
		Inputs: []uint64{l.target.ID},
	})
}

// commit makes the rows so far visible. Only the first disorder is reported at once: a client that
// is sending may not be reading, and a notice for each commit would in time block it.
func (l *load) commit() error {
	disorder, err := l.session.commitQuietly(l.session.statementCtx)
	if err != nil {
		l.loaded = l.committed
		return err
	}
	l.committed = l.loaded
	for _, d := range disorder {
		if l.reportedDisorder {
			l.unreported = exec.Disorder{Stream: d.Stream, Late: l.unreported.Late + d.Late, Ahead: l.unreported.Ahead + d.Ahead}
			continue
		}
		l.reportedDisorder = true
		l.session.reportDisorder(d)
		err = l.session.client.Flush()
	}
	return err
}

// endStreaming commits the last rows. Those before a fault stay too, so that what is loaded does not
// depend on how the input happened to arrive.
func (l *load) endStreaming(fault error) error {
	err := l.commit()
	l.session.reportDisorder(l.unreported)
	if fault == nil {
		return err
	}
	return sqlerr.From(fault).WithDetail("The COPY had committed %s.", countRows(l.committed))
}
