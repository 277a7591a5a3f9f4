// Package statement compiles SQL statements to commands, which portals then run.
//
// Compiling checks a statement and finds its columns, and has no effect. Each statement, or family of them,
// has a file here and a line in dispatch. DDL is the exception: package database classifies and stages it.
package statement

import (
	"context"
	"errors"
	"regexp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/backend/session/environment"
	"aurora-sql/internal/backend/session/frontend"
	"aurora-sql/internal/backend/session/portal"
	"aurora-sql/internal/backend/session/prepared"
	"aurora-sql/internal/backend/session/privilege"
	"aurora-sql/internal/backend/session/query"
	"aurora-sql/internal/backend/session/settings"
	"aurora-sql/internal/backend/session/transaction"
	"aurora-sql/internal/backend/session/write"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// Config is the parts of a session that its statements act on.
type Config struct {
	Database     *database.Database
	Client       frontend.Client
	Notices      *frontend.Notices
	Settings     *settings.State
	Transactions *transaction.Manager
	Privileges   *privilege.Checker
	Env          *environment.Env
	Queries      *query.Runner
	Writer       *write.Writer
	Portals      *portal.Table
	Prepared     *prepared.Table
}

// Compiler compiles the statements of one session.
type Compiler struct {
	session Config

	// A family of statements that share helpers has a type of its own.
	selects   *selects
	writes    writes
	copies    copies
	cursors   cursors
	explainer explainer
}

// NewCompiler returns the compiler of a session.
func NewCompiler(s Config) *Compiler {
	selects := &selects{env: s.Env, queries: s.Queries, settings: s.Settings, notices: s.Notices}
	return &Compiler{
		session:   s,
		selects:   selects,
		writes:    writes{s.Database, s.Env, s.Transactions, s.Privileges, s.Writer, s.Notices},
		copies:    copies{selects, s.Env, s.Settings, s.Client, s.Writer},
		cursors:   cursors{selects, s.Env, s.Transactions, s.Client, s.Portals},
		explainer: explainer{s.Database, s.Env, s.Transactions, s.Privileges, s.Client, s.Queries},
	}
}

// compile checks a statement and readies it to run. A nil statement is the empty one.
func (c *Compiler) compile(statement sqlfront.Statement, params *translate.Params) (*portal.Command, error) {
	if statement == nil {
		return &portal.Command{}, nil
	}
	if err := c.session.Transactions.CheckNotFailed(statement); err != nil {
		return nil, err
	}
	cmd, err := replanning(c.session.Database, func() (*portal.Command, error) {
		if !transaction.Ends(statement) {
			if err := c.session.Transactions.CheckDDL(); err != nil {
				return nil, err
			}
		}
		return c.dispatch(statement, params)
	})
	if err != nil {
		return nil, err
	}
	cmd.Statement = statement
	return cmd, nil
}

// Run compiles and runs a statement that has not been prepared, and returns its command tag.
func (c *Compiler) Run(ctx context.Context, statement sqlfront.Statement) (tag string, err error) {
	for {
		cmd, err := c.compile(statement, nil)
		if err != nil {
			return "", err
		}
		// The client learns the columns only once the statement has started, so until then they are free to change.
		if tag, err = c.session.Portals.Run(ctx, cmd); !errors.Is(err, errColumnsChanged) {
			return tag, err
		}
	}
}

func (c *Compiler) dispatch(statement sqlfront.Statement, params *translate.Params) (*portal.Command, error) {
	switch st := statement.(type) {
	case *sqlfront.Query:
		return c.selects.statement(st, params)
	case *sqlfront.LiteralInsert:
		return c.writes.literalInsert(st, params)
	case *sqlfront.Insert:
		return c.writes.insert(st, params)
	case *sqlfront.CreateTable:
		return c.createTable(st, params)
	case *sqlfront.Copy:
		return c.copies.statement(st, params)
	case *sqlfront.Advance:
		return c.advance(st, params)
	case *sqlfront.Backup:
		return portal.Action("BACKUP", c.backup), nil
	case *sqlfront.RestoreDocument:
		return c.restoreDocument(st), nil
	case *sqlfront.Dump:
		return c.dump(st), nil
	case *sqlfront.Declare:
		return c.cursors.declare(st, params)
	case *sqlfront.Fetch:
		return c.cursors.fetch(st, params)
	case *sqlfront.Prepare:
		return c.prepare(st), nil
	case *sqlfront.Explain:
		return c.explainer.statement(st, params)
	case *sqlfront.Show:
		return c.showSystemView(st)
	case *sqlfront.ShowCreate:
		return c.showCreate(st), nil
	case *sqlfront.Plain:
		return c.dispatchPlain(st, params)
	default:
		return c.ddl(statement)
	}
}

// dispatchPlain is dispatch for the statements whose syntax is exactly PostgreSQL's.
func (c *Compiler) dispatchPlain(statement *sqlfront.Plain, params *translate.Params) (*portal.Command, error) {
	switch node := statement.Node.Node.(type) {
	case *pg.Node_UpdateStmt:
		return c.writes.update(node.UpdateStmt, statement.SQL(), params)
	case *pg.Node_DeleteStmt:
		return c.writes.delete(node.DeleteStmt, statement.SQL(), params)
	case *pg.Node_ConstraintsSetStmt:
		return c.setConstraints(node.ConstraintsSetStmt), nil
	case *pg.Node_MergeStmt:
		return c.writes.merge(node.MergeStmt, statement.SQL(), params)
	case *pg.Node_TruncateStmt:
		return c.writes.truncate(node.TruncateStmt), nil
	case *pg.Node_VacuumStmt:
		return c.vacuum(node.VacuumStmt), nil
	case *pg.Node_LockStmt:
		return c.lock(node.LockStmt), nil
	case *pg.Node_CheckPointStmt:
		return portal.Action("CHECKPOINT", c.checkpoint), nil
	case *pg.Node_TransactionStmt:
		return c.transactionControl(node.TransactionStmt)
	case *pg.Node_VariableSetStmt:
		return c.set(node.VariableSetStmt), nil
	case *pg.Node_VariableShowStmt:
		return c.showParameter(node.VariableShowStmt.Name)
	case *pg.Node_ClosePortalStmt:
		return c.cursors.close(node.ClosePortalStmt.Portalname), nil
	case *pg.Node_ExecuteStmt:
		return c.execute(node.ExecuteStmt, params)
	case *pg.Node_DeallocateStmt:
		return c.deallocate(node.DeallocateStmt), nil
	case *pg.Node_UnlistenStmt: // no session can listen, but connection pools send this to reset one
		return portal.Action("UNLISTEN", doNothing), nil
	case *pg.Node_DiscardStmt:
		return c.discard(node.DiscardStmt), nil
	default:
		return c.ddl(statement)
	}
}

func doNothing(context.Context) error { return nil }

var leadingWords = regexp.MustCompile(`(?is)^(?:\s|--[^\n]*|/\*.*?\*/)*((?:create|alter|drop)\s+(?:or\s+replace\s+|materialized\s+|unique\s+|temp\w*\s+)?\w+|\w+)`)

// commandName names a statement by its first words, for an error.
func commandName(sql string) string {
	match := leadingWords.FindStringSubmatch(sql)
	if match == nil {
		return "this statement"
	}
	return strings.ToUpper(strings.Join(strings.Fields(match[1]), " "))
}
