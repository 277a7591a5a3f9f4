package session

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// isPlainName reports whether a name has no schema, and can mean only a relation of public.
func (s *Session) isPlainName(name *pg.RangeVar) bool {
	return name.Schemaname == "" && s.settings.path == nil && !strings.HasPrefix(name.Relname, "pg_")
}

// compileLiteralInsert parses constants straight into their columns. Whatever is not that simple,
// any error included, goes the ordinary way, so the two cannot disagree.
func (s *Session) compileLiteralInsert(insert *sqlfront.LiteralInsert, params *translate.Params) (*command, error) {
	target := s.definitions().Lookup(insert.Name.Relname)
	if values, bound := params.Values(); bound && s.isPlainName(insert.Name) && target != nil && target.Query == nil && target.IsStored() {
		if t := s.literalRows(insert, target, values); t != nil {
			return s.insertCommand(target, t), nil
		}
	}
	full, err := insert.Full()
	if err != nil {
		return nil, err
	}
	return s.compileInsert(full, params)
}

// insertCommand writes rows that are already made.
func (s *Session) insertCommand(target *catalog.Relation, t *train.Train) *command {
	return &command{run: func(ctx context.Context) (string, error) {
		return insertVerb + " " + strconv.Itoa(t.Len), s.attempt(ctx, "INSERT", func() error {
			if err := s.checkWrite(target, access.Insert); err != nil {
				return err
			}
			return s.withoutRow(s.write(target, t), target)
		})
	}}
}

// literalRows gives nil if it cannot make the rows.
func (s *Session) literalRows(insert *sqlfront.LiteralInsert, target *catalog.Relation, params []train.Value) *train.Train {
	t := train.New(target.Types())
	t.Len = len(insert.Values) / insert.Width
	used, env, text := 0, s.evaluation(), []byte(nil)
	for i, column := range target.Columns {
		place := i
		if insert.Columns != nil {
			place = slices.Index(insert.Columns, column.Name)
		}
		if place < 0 || place >= insert.Width {
			if !s.appendDefaults(t.Columns[i], column, t.Len, &env) {
				return nil
			}
			continue
		}
		used++
		parse := codec.ValidTextParser(column.Type, s.settings.zone)
		for ; place < len(insert.Values); place += insert.Width {
			literal := insert.Values[place]
			if text = append(text[:0], literal.Text...); !appendLiteral(t.Columns[i], literal.Kind, text, parse, params) {
				return nil
			}
		}
	}
	if used != insert.Width || insert.Columns != nil && used != len(insert.Columns) {
		return nil
	}
	return t
}

// appendDefaults fills a column that is left out, and reports whether it could.
func (s *Session) appendDefaults(to *train.Vector, column catalog.Column, rows int, env *eval.Env) bool {
	if column.Default == "" {
		for range rows {
			to.AppendNull()
		}
		return true
	}
	value, err := translate.Default(column, s.environment(nil))
	if _, needs := builtin.NeedsSession(value); err != nil || needs {
		return false
	}
	program, err := eval.Compile([]*expr.Expr{value}, env)
	for done := 0; done < rows && err == nil; done += train.TargetRows {
		var t *train.Train
		if t, err = compute(program, &train.Train{Len: min(rows-done, train.TargetRows)}); err == nil {
			err = s.take(len(t.Columns[0].Bytes), "the default values")
		}
		if err == nil {
			to.AppendRange(t.Columns[0], 0, t.Len)
		}
	}
	return err == nil
}

// appendLiteral reports whether the literal's text means in this column what its cast would.
func appendLiteral(column *train.Vector, form sqlfront.LiteralKind, text []byte, parse codec.Parser, params []train.Value) bool {
	kind := column.Type.Kind
	switch form {
	case sqlfront.NullLiteral:
		column.AppendNull()
		return true
	case sqlfront.ParameterLiteral:
		number, err := strconv.Atoi(string(text))
		return err == nil && number >= 1 && number <= len(params) && appendParameter(column, params[number-1])
	case sqlfront.BooleanLiteral:
		if kind != types.Bool {
			return false
		}
	case sqlfront.IntegerLiteral, sqlfront.DecimalLiteral:
		if !kind.IsInteger() && kind != types.Numeric && kind.Layout() != types.Floats {
			return false
		}
	}
	if parse(column, text) != nil {
		return false
	}
	// A number is a numeric first, which has no negative zero.
	last := len(column.Floats) - 1
	return last < 0 || column.Floats[last] != 0 || !math.Signbit(column.Floats[last])
}

func appendParameter(column *train.Vector, value train.Value) bool {
	from, to := value.Type.Kind, column.Type.Kind
	widens := from.IsInteger() && to.IsInteger() && from.Size() < to.Size() || from == types.Varchar && to == types.Text
	if from != to && !widens || column.Type != to.Type() {
		return false
	}
	column.AppendValue(value)
	return true
}
