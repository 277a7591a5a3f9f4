package write

import (
	"cmp"
	"context"
	"errors"
	"io"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/exec/lock"
	"aurora-sql/exec/rejects"
	exectxn "aurora-sql/exec/transaction"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/backend/session/frontend"
	"aurora-sql/internal/backend/session/privilege"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/function/generated"
	"aurora-sql/internal/value/rowformat"
	"aurora-sql/internal/value/train"
	"aurora-sql/translate"
)

// trainsPerStreamingCommit bounds the delay of a streaming COPY whose input never pauses.
const trainsPerStreamingCommit = 64

// CopyOptions is the options of a COPY FROM.
type CopyOptions struct {
	Format      rowformat.Options
	Streaming   bool // commit the rows as they arrive
	SkipBadRows bool // send the lines that cannot be read to aurora.rejects, and go on
}

// Copy is one COPY FROM STDIN.
type Copy struct {
	writer     *Writer
	session    *Config
	target     *catalog.Relation
	columns    []rowformat.Column // in the order in which the client sends them
	env        *eval.Env
	complete   *eval.Program // puts the columns in the target's order, and adds the defaults
	generation generated.Program

	options                    CopyOptions
	guard                      privilege.Guard
	loaded, committed, skipped int64
	bufferBytes                int // charged to the session so far
	reportedDisorder           bool
	unreported                 exectxn.Disorder
}

// NewCopy prepares a COPY into the named columns of a relation, or into all of them if there are no names. With keepGenerated
// the data has the values of the generated columns too, as a dump has.
func (w *Writer) NewCopy(relation *pg.RangeVar, names []string, keepGenerated bool) (*Copy, error) {
	env := w.session.Env.Translation(nil)
	target, err := translate.Target(relation, env)
	if err != nil {
		return nil, err
	}
	given, err := translate.CopyColumns(target, names)
	if keepGenerated {
		given, err = w.columnsWithGenerated(target, names)
	}
	if err != nil {
		return nil, err
	}
	c := &Copy{writer: w, session: &w.session, target: target, env: env.Eval}
	exprs := make([]*expr.Expr, len(target.Columns))
	for place, i := range given {
		column := target.Columns[i]
		exprs[i] = expr.NewColumn(place, column.Type)
		c.columns = append(c.columns, rowformat.Column{Name: column.Name, Type: column.Type, NotNull: column.NotNull})
	}
	for i, column := range target.Columns {
		if exprs[i] == nil {
			if exprs[i], err = translate.Default(column, env); err != nil {
				return nil, err
			}
		}
	}
	if !keepGenerated {
		if c.generation, err = w.generation(target); err != nil {
			return nil, err
		}
	}
	c.complete, err = eval.Compile(exprs, env.Eval)
	return c, err
}

// Columns returns the columns that the client is to send.
func (c *Copy) Columns() []rowformat.Column { return c.columns }

// Run reads the client's data and writes it. It returns the number of rows written.
func (c *Copy) Run(ctx context.Context, options CopyOptions) (int64, error) {
	c.options, c.guard = options, c.session.Privileges.RelationGuard(c.target, access.Insert)
	reading, release := c.guard.Watch(ctx) // so that REVOKE stops a COPY whose client is silent
	defer release()
	if err := c.begin(ctx); err != nil {
		return 0, err
	}
	source, err := c.session.Client.CopyIn(reading, len(c.columns), options.Format.Format == rowformat.Binary)
	if err != nil {
		return 0, err
	}
	options.Format.Charset = options.Format.CharsetFor(source.Charset())
	decoder := rowformat.NewDecoder(source, c.columns, options.Format, c.session.Env.Zone(), c.target.Name)
	defer decoder.Close()
	if options.Streaming {
		decoder.Ready = source.Ready
	}
	if options.SkipBadRows {
		decoder.OnBadRow = c.skip
	}

	err = c.readAll(ctx, reading, decoder)
	if options.Streaming {
		err = c.endStreaming(ctx, err)
	} else if err == nil {
		err = c.writer.constraints.EndStatement(ctx)
	}
	if err == nil && c.skipped > 0 {
		c.session.Rejects.SaveRejects() // they are the only record of those lines
		c.session.Notices.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, "skipped %s that could not be read", frontend.CountRows(c.skipped)).
			WithHint("They are listed in aurora.rejects."))
	}
	return c.loaded, err
}

func (c *Copy) begin(ctx context.Context) error {
	transactions := c.session.Transactions
	txn, mark := transactions.Current(), transactions.Locks().Mark()
	err := cmp.Or(txn.CheckWritableTo("COPY FROM", c.target), c.guard.Verify())
	if err == nil {
		err = transactions.Lock(ctx, c.target, lock.RowExclusive)
	}
	switch {
	case err != nil:
		return err
	case !c.options.Streaming:
		return transactions.Writes().Touch(c.target)
	case txn.Explicit():
		return sqlerr.New(sqlerr.ActiveTransaction, "a streaming COPY cannot run inside a transaction block").
			WithHint("It commits as rows arrive. Turn on autocommit, or leave out the option streaming.")
	case transactions.HasWrites() || transactions.Staged() != nil:
		return sqlerr.New(sqlerr.ActiveTransaction, "a streaming COPY cannot follow other changes in one message").
			WithHint("It commits as rows arrive, and a message is all or nothing. Send it by itself.")
	}
	transactions.Locks().ReleaseTo(mark) // it has the lock only while it has rows to commit, or DDL might wait for ever
	return nil
}

// readAll writes rows until the data or the context reading ends. Waits for the engine use ctx.
func (c *Copy) readAll(ctx, reading context.Context, decoder *rowformat.Decoder) error {
	for trains := 1; reading.Err() == nil; trains++ {
		t, err := decoder.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && t.Len > 0 {
			err = c.write(ctx, t)
		}
		if err == nil && c.options.Streaming && (t.Len == 0 || trains%trainsPerStreamingCommit == 0) {
			err = c.commit(ctx)
		}
		if err != nil {
			return err
		}
	}
	return context.Cause(reading)
}

func (c *Copy) write(ctx context.Context, t *train.Train) error {
	if err := c.guard.Verify(); err != nil {
		return err
	}
	// The rows are in memory three times: as the client's bytes, as a train, and as a block of the log.
	if more := 3*t.Footprint() - c.bufferBytes; more > 0 && c.bufferBytes+more > train.TargetBytes {
		if err := c.session.Memory.Take(more, "the rows that COPY is reading"); err != nil {
			return err
		}
		c.bufferBytes += more
	}
	if c.options.Streaming {
		c.env.Now = c.session.Env.Now() // for DEFAULT now(), each commit is a transaction of its own
		c.writer.constraints.SetNow(c.env.Now)
		if err := c.lockAgain(ctx); err != nil {
			return err
		}
	}
	whole, err := compute(c.complete, t)
	if err == nil {
		whole, err = generate(c.generation, whole)
	}
	if err != nil {
		return err
	}
	written, err := c.writer.append(ctx, c.target, whole)
	if err != nil {
		return c.session.Privileges.Redact(err, c.target)
	}
	c.loaded += int64(written.Len)
	return nil
}

// lockAgain takes the lock that a streaming COPY gives up at each commit. A table may have got a NOT NULL meanwhile. The engine
// refuses the rows if it has another layout, and holds those of a stream to its present definition when they commit.
func (c *Copy) lockAgain(ctx context.Context) error {
	transactions := c.session.Transactions
	if err := transactions.Locks().Acquire(ctx, lock.Relation(c.target.ID), lock.RowExclusive); err != nil || c.target.IsStream() {
		return err
	}
	if now := transactions.Catalog().ByID(c.target.ID); now != nil && now.SameLayout(c.target) {
		c.target = now
	}
	return nil
}

func (c *Copy) skip(_ int64, raw []byte, cause error) {
	c.skipped++
	fault := sqlerr.From(cause)
	c.session.Rejects.Reject(rejects.Reject{
		Relation: c.target.Label(), Reason: rejects.Malformed, Detail: fault.Message + " (" + fault.Where + ")", Data: string(raw),
		Inputs: []uint64{c.target.ID},
	})
}

// commit makes the rows so far visible. Only the first disorder is reported at once: a client that
// is sending may not be reading, and a notice for each commit would in time block it.
func (c *Copy) commit(ctx context.Context) error {
	disorder, err := c.session.Transactions.CommitSoFarQuietly(ctx)
	if err != nil {
		c.loaded = c.committed
		return err
	}
	for _, d := range disorder {
		if c.loaded -= d.Duplicates; d.Duplicates > 0 { // the command's tag tells of those
			continue
		}
		if c.reportedDisorder {
			c.unreported = exectxn.Disorder{Stream: d.Stream, Late: c.unreported.Late + d.Late, Ahead: c.unreported.Ahead + d.Ahead}
			continue
		}
		c.reportedDisorder = true
		c.session.Transactions.ReportDisorder(d)
		err = c.session.Client.Flush()
	}
	c.committed = c.loaded
	return err
}

// endStreaming commits the last rows. Those before an error are committed too, so that what is loaded does not
// depend on how the input happened to arrive.
func (c *Copy) endStreaming(ctx context.Context, fault error) error {
	err := c.commit(ctx)
	c.session.Transactions.ReportDisorder(c.unreported)
	if fault == nil {
		return err
	}
	return sqlerr.From(fault).WithDetail("The COPY had committed %s.", frontend.CountRows(c.committed))
}
