package statement

import (
	"context"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/backend/session/environment"
	"aurora-sql/internal/backend/session/portal"
	"aurora-sql/internal/backend/session/settings"
	"aurora-sql/internal/backend/session/transaction"
	"aurora-sql/internal/base/sqlerr"
)

// set compiles SET and RESET.
func (c *Compiler) set(set *pg.VariableSetStmt) *portal.Command {
	s, tag := &c.session, "SET"
	if set.Kind == pg.VariableSetKind_VAR_RESET || set.Kind == pg.VariableSetKind_VAR_RESET_ALL {
		tag = "RESET"
	}
	return portal.Action(tag, func(context.Context) error {
		if (set.IsLocal || set.Name == "TRANSACTION") && !s.Transactions.Current().InBlock() {
			s.Notices.Warn(transaction.NeedsBlock("SET LOCAL or SET TRANSACTION"))
		}
		switch set.Kind {
		case pg.VariableSetKind_VAR_SET_VALUE:
			value, err := settings.Text(set)
			if err != nil {
				return err
			}
			return s.Env.Set(set.Name, value, set.IsLocal)
		case pg.VariableSetKind_VAR_SET_DEFAULT, pg.VariableSetKind_VAR_RESET:
			return s.Env.Set(set.Name, s.Settings.Default(set.Name, s.Transactions.Policy()), set.IsLocal)
		case pg.VariableSetKind_VAR_RESET_ALL:
			s.Settings.ResetAll(s.Transactions.Policy())
			return nil
		}
		switch set.Name {
		case "TRANSACTION":
			return setTransactionMode(s.Env, set.Args, "")
		case "TRANSACTION SNAPSHOT":
			return s.Transactions.ImportSnapshot(set.Args[0].GetAConst().GetSval().GetSval())
		case "SESSION CHARACTERISTICS":
			return setTransactionMode(s.Env, set.Args, "default_")
		}
		return sqlerr.Unsupported("this form of SET")
	})
}

// setTransactionMode applies a list such as ISOLATION LEVEL …, READ ONLY. It sets the parameters of the current
// transaction, or with the prefix "default_" those of later ones.
func setTransactionMode(env *environment.Env, options []*pg.Node, prefix string) error {
	for _, option := range options {
		var err error
		switch name, value := option.GetDefElem().GetDefname(), option.GetDefElem().GetArg().GetAConst(); name {
		case settings.TransactionIsolation:
			err = env.Set(prefix+name, value.GetSval().GetSval(), false)
		case settings.TransactionReadOnly:
			err = env.Set(prefix+name, strconv.FormatBool(value.GetIval().GetIval() != 0), false)
		} // DEFERRABLE matters only to a serializable transaction
		if err != nil {
			return err
		}
	}
	return nil
}
