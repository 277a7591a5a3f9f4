package session

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/access"
	"aurora-sql/internal/codec"
	"aurora-sql/internal/train"
	"aurora-sql/internal/types"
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
	target := s.Database.Catalog().Lookup(insert.Name.Relname)
	if values, bound := params.Values(); bound && s.isPlainName(insert.Name) && target != nil && target.Query == nil && target.IsStored() {
		if t := s.literalRows(insert, target, values); t != nil {
			return &command{run: func(ctx context.Context) (string, error) {
				return insertVerb + " " + strconv.Itoa(t.Len), s.attempt(ctx, "INSERT", func() error {
					if err := s.checkWrite(target, access.Insert); err != nil {
						return err
					}
					return s.write(target, t)
				})
			}}, nil
		}
	}
	full, err := insert.Full()
	if err != nil {
		return nil, err
	}
	return s.compileInsert(full, params)
}

// literalRows gives nil if it cannot make the rows.
func (s *Session) literalRows(insert *sqlfront.LiteralInsert, target *catalog.Relation, params []train.Value) *train.Train {
	t := train.New(target.Types())
	t.Len = len(insert.Values) / insert.Width
	used := 0
	for i, column := range target.Columns {
		place := i
		if insert.Columns != nil {
			place = slices.Index(insert.Columns, column.Name)
		}
		if place < 0 || place >= insert.Width {
			if column.Default != "" {
				return nil
			}
			for range t.Len {
				t.Columns[i].AppendNull()
			}
			continue
		}
		used++
		parse := codec.ValidTextParser(column.Type, s.settings.zone)
		for ; place < len(insert.Values); place += insert.Width {
			if !appendLiteral(t.Columns[i], insert.Values[place], parse, params) {
				return nil
			}
		}
	}
	if used != insert.Width || insert.Columns != nil && used != len(insert.Columns) {
		return nil
	}
	return t
}

// appendLiteral reports whether the literal's text means in this column what its cast would.
func appendLiteral(column *train.Vector, literal sqlfront.Literal, parse codec.Parser, params []train.Value) bool {
	kind := column.Type.Kind
	switch literal.Kind {
	case sqlfront.NullLiteral:
		column.AppendNull()
		return true
	case sqlfront.ParameterLiteral:
		number, err := strconv.Atoi(literal.Text)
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
	if parse(column, []byte(literal.Text)) != nil {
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
