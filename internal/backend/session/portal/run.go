package portal

import (
	"context"
	"strconv"

	"aurora-sql/internal/backend/session/frontend"
	"aurora-sql/internal/backend/session/result"
	"aurora-sql/internal/base/sqlerr"
)

// Run runs a command to its end in a portal without a name. It describes the columns to the client before any rows.
func (t *Table) Run(ctx context.Context, cmd *Command) (tag string, err error) {
	if cmd.Open == nil {
		return cmd.Run(ctx)
	}
	p := &Portal{Command: cmd, Columns: cmd.Columns}
	defer p.Close()
	if err := t.Open(ctx, p); err != nil {
		return "", err
	}
	if err := t.client.Describe(p.Columns); err != nil {
		return "", err
	}
	tag, _, err = t.send(ctx, p, result.Unlimited)
	return tag, err
}

// Execute runs a portal until it ends, or is suspended after at most maxRows rows.
func (t *Table) Execute(ctx context.Context, p *Portal, maxRows int64) (tag string, suspended bool, err error) {
	if p.Command.Open == nil {
		if p.ran {
			return "", false, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "portal cannot be run again")
		}
		p.ran = true
		tag, err = p.Command.Run(ctx)
		return tag, false, err
	}
	first := p.source == nil
	if err := t.Open(ctx, p); err != nil {
		return "", false, err
	}
	if tag, suspended, err = t.send(ctx, p, maxRows); suspended && first {
		p.bytes += t.memory.RetainSince(0) // it may hold the rows of RETURNING
	}
	return tag, suspended, err
}

// Open starts a portal that returns rows, unless it has started.
func (t *Table) Open(ctx context.Context, p *Portal) (err error) {
	if p.lostRows {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "the cursor cannot go on, because an earlier fetch failed after it had taken rows").
			WithHint("Declare it again. To wait only so long for rows, use FETCH … WITH (timeout = '1 second') and not statement_timeout.")
	}
	if p.source != nil {
		return nil
	}
	if p.source, err = p.Command.Open(ctx); t.transaction.HasWrites() {
		p.depth = t.transaction.Depth() // it may read rows that a rollback to an earlier savepoint would erase
	}
	return err
}

func (t *Table) send(ctx context.Context, p *Portal, maxRows int64) (tag string, suspended bool, err error) {
	var timeout Timeout
	if maxRows != result.Unlimited {
		timeout = t.DefaultTimeout()
	}
	rows := t.Fetch(p, maxRows, timeout)
	defer rows.Close()
	sent, err := frontend.Send(ctx, t.client, t.client.Rows(p.Columns, frontend.Format(t.settings.Current())), rows)
	if err != nil {
		return "", false, err
	}
	if tag = p.Command.Verb; !p.Command.Uncounted {
		tag += " " + strconv.FormatInt(sent, 10)
	}
	return tag, !rows.exhausted, nil
}
