package session

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/pgwire"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

const maxConnections = "max_connections"

// These belong to the transaction, not to the settings.
const (
	transactionDeferrable = "transaction_deferrable"
	transactionIsolation  = "transaction_isolation"
	transactionReadOnly   = "transaction_read_only"
)

// startupSettings applies the parameters of a startup message, those in its options first.
func startupSettings(result settings, startup map[string]string, policy *access.Policy) (settings, error) {
	pairs, err := parseOptions(startup["options"])
	if err != nil {
		return settings{}, err
	}
	for _, name := range slices.Sorted(maps.Keys(startup)) {
		if name != "user" && name != "database" && name != "options" {
			pairs = append(pairs, [2]string{name, startup[name]})
		}
	}
	for _, pair := range pairs {
		if result, err = result.assign(pair[0], pair[1], policy); err != nil {
			return settings{}, err
		}
	}
	return result, nil
}

// parseOptions reads switches of the forms -c name=value and --name=value.
func parseOptions(options string) (pairs [][2]string, err error) {
	// A backslash keeps a space in a word. A startup message cannot hold the NUL that stands in for one.
	for _, word := range strings.Fields(strings.NewReplacer(`\\`, `\`, `\ `, "\x00").Replace(options)) {
		if word == "-c" {
			continue
		}
		word = strings.ReplaceAll(word, "\x00", " ")
		name, value, ok := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(word, "-c"), "--"), "=")
		if !ok {
			return nil, sqlerr.New(sqlerr.SyntaxError, "invalid command-line argument for server process: %s", word).
				WithHint("Write -c name=value.")
		}
		pairs = append(pairs, [2]string{strings.ReplaceAll(name, "-", "_"), value})
	}
	return pairs, nil
}

func (s *Session) compileSet(set *pg.VariableSetStmt) *command {
	tag := "SET"
	if set.Kind == pg.VariableSetKind_VAR_RESET || set.Kind == pg.VariableSetKind_VAR_RESET_ALL {
		tag = "RESET"
	}
	return action(tag, func(context.Context) error {
		if (set.IsLocal || set.Name == "TRANSACTION") && !s.txn.inBlock() {
			s.warn(sqlerr.From(errNeedsBlock("SET LOCAL or SET TRANSACTION")))
		}
		switch set.Kind {
		case pg.VariableSetKind_VAR_SET_VALUE:
			value, err := settingText(set)
			if err != nil {
				return err
			}
			return s.set(set.Name, value, set.IsLocal)
		case pg.VariableSetKind_VAR_SET_DEFAULT, pg.VariableSetKind_VAR_RESET:
			return s.set(set.Name, s.resetValue(set.Name), set.IsLocal)
		case pg.VariableSetKind_VAR_RESET_ALL:
			s.resetAll()
			return nil
		}
		switch set.Name {
		case "TRANSACTION":
			return s.setTransactionMode(set.Args, "transaction_")
		case "SESSION CHARACTERISTICS":
			return s.setTransactionMode(set.Args, "default_transaction_")
		}
		return sqlerr.Unsupported("this form of SET")
	})
}

// settingText joins the values of a SET as PostgreSQL does.
func settingText(set *pg.VariableSetStmt) (string, error) {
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
	typ, err := translate.Type(cast.TypeName)
	if err != nil {
		return "", err
	}
	offset, err := datetime.ParseIntervalMod([]byte(cast.Arg.GetAConst().GetSval().GetSval()), typ.Mod())
	return fmt.Sprintf("INTERVAL '%s'", offset), err
}

// setTransactionMode applies the options of BEGIN, or the like, to the settings with a prefix.
func (s *Session) setTransactionMode(options []*pg.Node, prefix string) error {
	for _, option := range options {
		var err error
		switch value := option.GetDefElem().GetArg().GetAConst(); option.GetDefElem().GetDefname() {
		case transactionIsolation:
			err = s.set(prefix+"isolation", value.GetSval().GetSval(), false)
		case transactionReadOnly:
			err = s.set(prefix+"read_only", onOff(value.GetIval().GetIval() != 0), false)
		} // DEFERRABLE means something only to a serializable transaction
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) set(name, value string, local bool) error {
	if key := strings.ToLower(name); key == transactionIsolation || key == transactionReadOnly {
		return s.setOfTransaction(key, value)
	}
	current, err := s.settings.assign(name, value, s.policy())
	if err != nil {
		return err
	}
	lasting := s.lasting
	if !local {
		if lasting, err = lasting.assign(name, value, s.policy()); err != nil {
			return err
		}
	}
	s.restoreSettings(current, lasting)
	return nil
}

func (s *Session) setOfTransaction(name, value string) (err error) {
	mode := s.txn.mode
	if name == transactionIsolation {
		mode.isolation, err = parseIsolation(value)
	} else {
		mode.readOnly, err = parseBool(value)
	}
	if err != nil {
		return invalidValue(name, value, err)
	}
	if mode.isolation != s.txn.mode.isolation && s.txn.position != 0 {
		return sqlerr.New(sqlerr.ActiveTransaction, "SET TRANSACTION ISOLATION LEVEL must be called before any query")
	}
	s.txn.mode = mode
	return nil
}

func (s *Session) setting(name string) (string, bool) {
	switch strings.ToLower(name) {
	case transactionIsolation:
		return s.begin().mode.isolation, true
	case transactionReadOnly:
		return onOff(s.begin().mode.readOnly), true
	case maxConnections:
		return strconv.Itoa(s.Roster.Limit), true
	}
	return s.settings.lookup(name)
}

// restoreSettings puts settings in force, and tells the client of the changes that it has to know.
func (s *Session) restoreSettings(current, lasting settings) {
	unchanged := maps.Equal(s.settings.changed, current.changed)
	s.settings, s.lasting = current, lasting
	if !unchanged {
		s.reportSettings()
	}
}

func (s *Session) reportSettings() {
	s.showApplication()
	for _, p := range parameters {
		value := s.settings.get(p.name)
		if last, ok := s.reported[p.name]; p.reported && (!ok || last != value) {
			s.reported[p.name] = value
			s.client.ReportParameter(p.name, value)
		}
	}
}

func (s *Session) compileShow(name string) (*command, error) {
	if name == "all" {
		return textCommand("SHOW", []string{"name", "setting", "description"}, func(context.Context) (lines [][]string, _ error) {
			for _, p := range parameters {
				if value, _ := s.setting(p.name); p.isListed() {
					lines = append(lines, []string{p.name, value, p.description})
				}
			}
			return lines, nil
		}), nil
	}
	if _, ok := s.setting(name); !ok {
		return nil, errUnknownParameter(name)
	}
	if p := findParameter(name); p != nil {
		name = p.name
	}
	return textCommand("SHOW", []string{name}, func(context.Context) ([][]string, error) {
		value, _ := s.setting(name)
		return [][]string{{value}}, nil
	}), nil
}

// textCommand is a command that gives a few rows of text.
func textCommand(tag string, names []string, produce func(context.Context) ([][]string, error)) *command {
	columns := make([]pgwire.Column, len(names))
	for i, name := range names {
		columns[i] = pgwire.Column{Name: name, Type: types.Text.Type()}
	}
	return &command{columns: columns, verb: tag, uncounted: true, open: func(ctx context.Context) (rows, error) {
		lines, err := produce(ctx)
		if err != nil {
			return nil, err
		}
		t := train.New(slices.Repeat([]types.Type{types.Text.Type()}, len(names)))
		for _, line := range lines {
			for i, text := range line {
				t.Columns[i].AppendText([]byte(text))
			}
		}
		t.Len = len(lines)
		return newFixedRows(t), nil
	}}
}
