package server

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"aurora-sql/internal/backend/session"
	"aurora-sql/internal/backend/session/frontend"
	"aurora-sql/internal/backend/session/transaction"
	"aurora-sql/internal/base/sqlerr"
)

// Script is SQL to run before the first client is let in.
type Script struct {
	Name, SQL string
}

// run runs the script as one Query message. Its rows are discarded, and its notices logged.
func (s Script) run(ctx context.Context, config session.Config, logger *slog.Logger) error {
	runner := session.OpenInternal(config, scriptClient{logger: logger})
	defer runner.Close()
	if err := runner.Query(ctx, s.SQL); err != nil {
		fault, place := sqlerr.From(err), s.Name
		if fault.Offset > 0 {
			place += fmt.Sprintf(":%d", 1+strings.Count(s.SQL[:min(fault.Offset-1, len(s.SQL))], "\n"))
		}
		return fmt.Errorf("%s: %w (SQLSTATE %s) %s", place, fault, fault.Code, fault.Hint)
	}
	if runner.Status() != transaction.Idle {
		return fmt.Errorf("%s: the script ends inside a transaction, so its rows were not committed", s.Name)
	}
	return nil
}

// scriptClient stands in for a connection.
type scriptClient struct {
	frontend.Discard
	logger *slog.Logger
}

func (c scriptClient) Notify(severity frontend.Severity, notice *sqlerr.Error) {
	c.logger.Info("init script", "severity", string(severity), "message", notice.Message)
}

func (scriptClient) CopyIn(context.Context, int, bool) (frontend.CopySource, error) {
	return nil, sqlerr.Unsupported("COPY FROM STDIN in a script").WithHint("Use INSERT.")
}

// Flush is called only by a statement that is about to wait, which here could keep clients out for ever.
func (scriptClient) Flush() error {
	return sqlerr.Unsupported("a statement that waits for rows, in a script,").WithHint("Make it persistent with CREATE STREAM … AS.")
}
