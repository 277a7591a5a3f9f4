package translate

import (
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/resolve"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/scope"
)

// Input is a value from which a source of messages makes its rows.
type Input struct {
	Kind  InputKind
	Field int // among the decoded columns, for the first two kinds
	Type  types.Type
}

// InputKind says where an input comes from.
type InputKind uint8

// The kinds of input.
const (
	InputField   InputKind = iota
	InputAbsent            // whether the message lacked the field
	InputRemoves           // whether the row is to be deleted from a table
	InputKey
	InputTopic
	InputPartition
	InputOffset
	InputTimestamp
	InputHeaders
)

// metadata is what AS SELECT can use beside a message's value.
var metadata = []struct {
	name string
	kind InputKind
	typ  types.Kind
}{
	{"key", InputKey, types.Text}, {"topic", InputTopic, types.Text}, {"partition", InputPartition, types.Int4},
	{"offset", InputOffset, types.Int8}, {"timestamp", InputTimestamp, types.Timestamptz}, {"headers", InputHeaders, types.JSONB},
}

// DecodedColumns gives the columns into which a source decodes its messages.
func DecodedColumns(source *catalog.Relation, among *catalog.Snapshot) []catalog.Column {
	if source.Query.SQL == "" {
		return FieldColumns(source, among.ByID(source.Connector.Into))
	}
	kind := types.JSONB
	switch strings.ToLower(source.Connector.Options["format"].Text) {
	case "text":
		kind = types.Text
	case "bytes":
		kind = types.Bytea
	}
	return []catalog.Column{{Name: "value", Type: kind.Type()}}
}

// Source translates how a source makes rows of its messages. If query is nil it takes the stored one. A source that has
// none gives fields to columns by name.
func Source(source *catalog.Relation, query *sqlfront.Query, env *Env) (*ConnectorPlan, error) {
	return planSource(source, env, func(t *translation) resolve.Text { return t.connectorQuery(source, query) })
}

func planSource(source *catalog.Relation, env *Env, open func(*translation) resolve.Text) (*ConnectorPlan, error) {
	env.Defines = source
	s := &sourcePlanner{translation: newTranslation(env, fromHistory), target: env.Catalog.ByID(source.Connector.Into)}
	if s.target == nil { // it mirrors tables
		return &s.connector, nil
	}
	fields := DecodedColumns(source, env.Catalog)
	if source.Query.SQL == "" {
		s.byName(fields)
	} else if text := open(s.translation); !s.report.Failed() {
		s.bySelect(text, fields[0])
	}
	if s.report.Failed() {
		return nil, s.report.Err()
	}
	s.spareRemovals()
	s.connector.Row, s.connector.Bindings = lists.Map(s.connector.Row, scalar.ParamsToColumns), s.bindings()
	return &s.connector, nil
}

type sourcePlanner struct {
	*translation
	target    *catalog.Relation
	connector ConnectorPlan
}

// input stands for an input. It is a parameter until the end, because in the body of a function the columns are its arguments.
func (s *sourcePlanner) input(kind InputKind, field int, t types.Type) *expr.Expr {
	s.connector.Inputs = append(s.connector.Inputs, Input{kind, field, t})
	return &expr.Expr{Op: expr.Param, Type: t, Index: len(s.connector.Inputs) - 1}
}

func (s *sourcePlanner) byName(fields []catalog.Column) {
	a := s.assigner()
	s.connector.Row = lists.Map(s.target.Columns, a.defaultOf)
	for i, column := range fields {
		value := s.input(InputField, i, column.Type)
		if column.HasDefault() {
			value = expr.NewCase(s.input(InputAbsent, i, types.Bool.Type()), a.defaultOf(column), value)
		}
		s.connector.Row[s.target.ColumnIndex(column.Name)] = value
	}
}

func (s *sourcePlanner) bySelect(text resolve.Text, value catalog.Column) {
	if !hasOnlyListAndWhere(text.Query) {
		s.report.Fail(sqlerr.Unsupported("anything but a SELECT list and WHERE in a source").At(text.Query.Location).
			WithHint("Do the rest in a query on its stream."))
		return
	}
	fields := scope.Fields{{Name: value.Name, Value: s.input(InputField, 0, value.Type)}}
	for _, m := range metadata {
		fields = append(fields, scope.Field{Name: m.name, Value: s.input(m.kind, 0, m.typ.Type())})
	}
	names := scope.Item{Name: "message", Fields: fields}.Names()
	b := s.binder(text).Within(scope.Of(names)).In("a source", 0)
	s.connector.Row = s.assigner().connectorRow(s.target, scalar.Operands(b.SelectList(text.Query.Select.TargetList, names)))
	if where := text.Query.Select.WhereClause; where != nil {
		s.connector.Filter = scalar.ParamsToColumns(scalar.AllOf(b.Conditions(where, "WHERE")...))
	}
}

// spareRemovals keeps a row that is deleted by its key from failing in a column that its message need not have.
func (s *sourcePlanner) spareRemovals() {
	if len(s.target.Key) == 0 {
		return
	}
	removes := s.input(InputRemoves, 0, types.Bool.Type())
	for i, value := range s.connector.Row {
		if !slices.Contains(s.target.Key, i) && value.Op != expr.Param {
			s.connector.Row[i] = expr.NewCase(removes, scalar.Null(value.Type), value)
		}
	}
}

// InputsRead says of each of the plan's Inputs whether its expressions use it.
func (p *ConnectorPlan) InputsRead() []bool {
	read := make([]bool, len(p.Inputs))
	for _, e := range append(slices.Clone(p.Row), p.Filter) {
		if e != nil {
			e.EachColumn(func(input int) { read[input] = true })
		}
	}
	return read
}
