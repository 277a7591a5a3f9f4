package session

import (
	"context"
	"regexp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/function/eval"
	"aurora-sql/pgwire"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// command is a compiled statement. It either gives rows, and has columns and open, or has run.
type command struct {
	statement sqlfront.Statement
	columns   []pgwire.Column
	open      func(ctx context.Context) (rows, error)
	verb      string // the tag of a command that gives rows, before their number
	uncounted bool   // its tag has no number

	run func(ctx context.Context) (tag string, err error)
}

// action is a command with no rows and a fixed tag.
func action(tag string, run func(context.Context) error) *command {
	return &command{run: func(ctx context.Context) (string, error) { return tag, run(ctx) }}
}

// compile checks a statement and readies it to run, with no effect yet. A nil statement is the empty one.
func (s *Session) compile(statement sqlfront.Statement, params *translate.Params) (*command, error) {
	if statement == nil {
		return &command{}, nil
	}
	if err := s.checkNotFailed(statement); err != nil {
		return nil, err
	}
	cmd, err := s.replanning(func() (*command, error) {
		if !endsTransaction(statement) {
			if err := s.checkDefinitions(); err != nil {
				return nil, err
			}
		}
		return s.dispatch(statement, params)
	})
	if err != nil {
		return nil, err
	}
	cmd.statement = statement
	return cmd, nil
}

func (s *Session) dispatch(statement sqlfront.Statement, params *translate.Params) (*command, error) {
	switch st := statement.(type) {
	case *sqlfront.Query:
		return s.compileSelect(st, params)
	case *sqlfront.LiteralInsert:
		return s.compileLiteralInsert(st, params)
	case *sqlfront.Insert:
		return s.compileInsert(st, params)
	case *sqlfront.Copy:
		return s.compileCopy(st, params)
	case *sqlfront.Advance:
		return s.compileAdvance(st, params)
	case *sqlfront.Backup:
		return action("BACKUP", s.backup), nil
	case *sqlfront.Declare:
		return s.compileDeclare(st, params)
	case *sqlfront.Fetch:
		return s.compileFetch(st, params)
	case *sqlfront.Prepare:
		return s.compilePrepare(st), nil
	case *sqlfront.Explain:
		return s.compileExplain(st, params)
	case *sqlfront.Show:
		return s.compileShowAll(st)
	case *sqlfront.ShowCreate:
		return s.compileShowCreate(st), nil
	case *sqlfront.Plain:
		return s.dispatchPlain(st, params)
	}
	return s.compileDefinition(statement)
}

func (s *Session) dispatchPlain(statement *sqlfront.Plain, params *translate.Params) (*command, error) {
	switch node := statement.Node.Node.(type) {
	case *pg.Node_UpdateStmt:
		return s.compileWrite(modification{"UPDATE", statement.SQL(), func() (*translate.Write, error) {
			return translate.Update(node.UpdateStmt, s.environment(params))
		}})
	case *pg.Node_DeleteStmt:
		return s.compileWrite(modification{"DELETE", statement.SQL(), func() (*translate.Write, error) {
			return translate.Delete(node.DeleteStmt, s.environment(params))
		}})
	case *pg.Node_TruncateStmt:
		return s.compileTruncate(node.TruncateStmt), nil
	case *pg.Node_CheckPointStmt:
		return action("CHECKPOINT", s.checkpoint), nil
	case *pg.Node_TransactionStmt:
		return s.compileTransactionControl(node.TransactionStmt)
	case *pg.Node_VariableSetStmt:
		return s.compileSet(node.VariableSetStmt), nil
	case *pg.Node_VariableShowStmt:
		return s.compileShow(node.VariableShowStmt.Name)
	case *pg.Node_ClosePortalStmt:
		return s.compileClose(node.ClosePortalStmt.Portalname), nil
	case *pg.Node_ExecuteStmt:
		return s.compileExecute(node.ExecuteStmt, params)
	case *pg.Node_DeallocateStmt:
		return s.compileDeallocate(node.DeallocateStmt), nil
	case *pg.Node_UnlistenStmt: // no session listens, but pools send this to reset one
		return action("UNLISTEN", func(context.Context) error { return nil }), nil
	case *pg.Node_DiscardStmt:
		return s.compileDiscard(node.DiscardStmt), nil
	}
	return s.compileDefinition(statement)
}

var leadingWords = regexp.MustCompile(`(?is)^(?:\s|--[^\n]*|/\*.*?\*/)*((?:create|alter|drop)\s+(?:or\s+replace\s+|materialized\s+|unique\s+|temp\w*\s+)?\w+|\w+)`)

// commandName names a statement by its first words.
func commandName(sql string) string {
	match := leadingWords.FindStringSubmatch(sql)
	if match == nil {
		return "this statement"
	}
	return strings.ToUpper(strings.Join(strings.Fields(match[1]), " "))
}

// environment is what a statement is translated in.
func (s *Session) environment(params *translate.Params) *translate.Env {
	env := database.Environment(s.definitions(), &eval.Env{Zone: s.settings.zone, Style: s.settings.style, Now: s.begin().started, Session: functions{s}, Supervisor: functions{s}})
	env.Params, env.History, env.Path = params, s.settings.history, s.settings.path
	return env
}
