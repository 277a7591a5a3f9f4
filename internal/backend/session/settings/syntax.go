package settings

import (
	"fmt"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// Text joins the values of a SET as PostgreSQL does.
func Text(set *pg.VariableSetStmt) (string, error) {
	words := make([]string, len(set.Args))
	for i, arg := range set.Args {
		if cast := arg.GetTypeCast(); cast != nil {
			return intervalText(cast)
		}
		switch value := arg.GetAConst().GetVal().(type) {
		case *pg.A_Const_Ival:
			words[i] = strconv.Itoa(int(value.Ival.Ival))
		case *pg.A_Const_Fval:
			words[i] = value.Fval.Fval
		case *pg.A_Const_Sval:
			if words[i] = value.Sval.Sval; set.Name == "search_path" {
				words[i] = sqlfront.QuoteIdentifier(words[i])
			}
		default:
			return "", sqlerr.New(sqlerr.SyntaxError, "SET %s takes only constants", set.Name)
		}
	}
	return strings.Join(words, ", "), nil
}

// intervalText is the value of SET TIME ZONE INTERVAL '…'. It keeps the keyword, because a zone that is
// just '+02:00' is in POSIX's notation, and has the opposite sign.
func intervalText(cast *pg.TypeCast) (string, error) {
	typ, err := translate.Type(cast.TypeName, nil)
	if err != nil {
		return "", err
	}
	offset, err := datetime.ParseIntervalMod([]byte(cast.Arg.GetAConst().GetSval().GetSval()), typ.Mod())
	return fmt.Sprintf("INTERVAL '%s'", offset), err
}

// RoleSetting checks the SET or RESET clause of an ALTER ROLE. It returns the setting to store, or nil for RESET.
func (v *Values) RoleSetting(set *pg.VariableSetStmt, policy *access.Policy) (_ *access.Setting, err error) {
	setting := &access.Setting{Name: set.Name}
	if p := findParameter(set.Name); p != nil {
		setting.Name = p.name
	}
	switch set.Kind {
	case pg.VariableSetKind_VAR_SET_VALUE:
		if setting.Value, err = Text(set); err != nil {
			return nil, err
		}
	case pg.VariableSetKind_VAR_SET_CURRENT:
		setting.Value = v.Get(set.Name)
	case pg.VariableSetKind_VAR_SET_MULTI:
		return nil, sqlerr.Unsupported("this form of SET")
	default:
		return nil, nil
	}
	_, err = v.assign(setting.Name, setting.Value, policy)
	return setting, err
}
