package sqlfront

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/base/sqlerr"
)

// The kinds of building block.
const (
	RowType   ObjectKind = "TYPE"
	Superbox  ObjectKind = "SUPERBOX"
	Function  ObjectKind = "FUNCTION"
	Aggregate ObjectKind = "AGGREGATE"
)

// CreateBlock is CREATE TYPE, SUPERBOX, FUNCTION or AGGREGATE.
type CreateBlock struct {
	Source
	Kind                   ObjectKind
	Name                   *pg.RangeVar
	OrReplace, IfNotExists bool

	IsEnum     bool
	Labels     []string    // of an enum
	Columns    []Column    // of any other type
	Parameters []Parameter // of the others
	Query      *Query      // of a superbox

	Function *pg.CreateFunctionStmt
	BodyText string        // what follows a function's RETURN or BEGIN
	Options  []*pg.DefElem // of a function or an aggregate
}

// Parameter is a parameter of a building block. A port of a superbox has a row type or Columns.
type Parameter struct {
	Column
	IsPort  bool
	Columns []Column
}

// blockKind reads a kind of building block, or returns "".
func (c *cursor) blockKind() ObjectKind {
	for _, kind := range []ObjectKind{RowType, Superbox, Function, Aggregate} {
		if c.accept(foldCase(string(kind))) {
			return kind
		}
	}
	return ""
}

// createBlock reads what follows CREATE kind in the statement s.
func (c *cursor) createBlock(s span, kind ObjectKind, orReplace bool) (_ Statement, err error) {
	block := &CreateBlock{Source: c.source(s), Kind: kind, OrReplace: orReplace}
	if orReplace && kind == RowType {
		return nil, c.unexpected(c.from - 1)
	}
	if block.IfNotExists, err = c.ifNotExists(orReplace); err != nil {
		return nil, err
	}
	if kind == Function || kind == Aggregate {
		return block, c.routine(block)
	}
	if block.Name, err = c.relation(); err != nil {
		return nil, err
	}
	if kind == Superbox {
		return block, c.superbox(block)
	}
	if !c.at("as", "(") {
		return block, c.enum(block)
	}
	c.from++
	if block.Columns, err = c.rowType(); err != nil {
		return nil, err
	}
	return block, c.finish()
}

// enum reads what follows the name of a type that has no columns.
func (c *cursor) enum(block *CreateBlock) error {
	node, err := c.parseAs("CREATE TYPE t", c.span, "")
	if block.IsEnum = node.GetCreateEnumStmt() != nil; err == nil && !block.IsEnum {
		return sqlerr.Unsupported("a range, a base type or a shell type").At(c.location(c.from)).
			WithHint("Write CREATE TYPE name AS (columns), or AS ENUM (labels).")
	}
	for _, label := range node.GetCreateEnumStmt().GetVals() {
		block.Labels = append(block.Labels, label.GetString_().GetSval())
	}
	return err
}

// rowType reads (name type, …).
func (c *cursor) rowType() (columns []Column, err error) {
	inside, ok := c.acceptGroup()
	if !ok {
		return nil, c.unexpected(c.to)
	}
	node, err := c.parseAs("CREATE TYPE t AS", span{inside.from - 1, c.from}, "")
	for _, definition := range node.GetCompositeTypeStmt().GetColdeflist() {
		column, err := c.column(definition, inside)
		if err != nil {
			return nil, err
		}
		columns = append(columns, column)
	}
	return columns, err
}

func (c *cursor) superbox(block *CreateBlock) (err error) {
	inside, ok := c.acceptGroup()
	if !ok {
		return c.unexpected(c.from).WithHint("Write CREATE SUPERBOX name (input STREAM type, …) AS query.")
	}
	for _, item := range c.items(inside) {
		if inside.empty() {
			break
		}
		parameter, err := (&cursor{c.parser, item}).superboxParameter()
		if err != nil {
			return err
		}
		block.Parameters = append(block.Parameters, parameter)
	}
	if !c.accept("as") {
		return c.unexpected(c.from)
	}
	block.Query, err = c.query(c.span)
	return err
}

// superboxParameter reads name STREAM type, name STREAM (columns), or name type [DEFAULT value].
func (c *cursor) superboxParameter() (p Parameter, err error) {
	whole := c.span
	if c.empty() {
		return p, c.unexpected(c.from)
	}
	c.from++
	p.IsPort = c.accept("stream")
	d := c.newDraft(c.to)
	d.write("CREATE TABLE t (", whole.from)
	d.keep(span{whole.from, whole.from + 1})
	if p.IsPort && c.at("(") {
		if p.Columns, err = c.rowType(); err != nil {
			return p, err
		}
		if err := c.finish(); err != nil {
			return p, err
		}
		d.write("int", c.to)
	}
	d.keep(c.span)
	d.write(")", c.to)
	node, err := d.parse()
	if err != nil {
		return p, err
	}
	if p.Column, err = c.column(node.GetCreateStmt().TableElts[0], whole); err == nil && (p.NotNull || p.Generated != nil || p.Collation != nil || len(p.Constraints) > 0 || p.IsPort && p.Default != nil) {
		err = sqlerr.Unsupported("a constraint on a parameter, or a default for a port,").At(p.Location)
	}
	if p.IsPort && c.empty() {
		p.Type = nil
	}
	return p, err
}

// routine reads a function or an aggregate, from its name on.
func (c *cursor) routine(block *CreateBlock) error {
	node, err := c.parseAs("CREATE "+string(block.Kind), c.span, "")
	if err != nil {
		return err
	}
	block.Function = node.GetCreateFunctionStmt()
	names, parameters, options := block.Function.GetFuncname(), block.Function.GetParameters(), block.Function.GetOptions()
	if aggregate := node.GetDefineStmt(); aggregate != nil {
		if aggregate.Oldstyle || aggregate.Args[1].GetInteger().GetIval() >= 0 {
			return sqlerr.Unsupported("an aggregate with BASETYPE or ORDER BY").At(c.location(c.from))
		}
		names, parameters, options = aggregate.Defnames, aggregate.Args[0].GetList().GetItems(), aggregate.Definition
	}
	if block.Name, err = QualifiedName(names); err != nil {
		return err
	}
	for _, option := range options {
		block.Options = append(block.Options, option.GetDefElem())
	}
	inside, _ := c.group(c.find(c.span, "("))
	items := c.items(inside)
	for i, node := range parameters {
		p := node.GetFunctionParameter()
		if p.Mode != pg.FunctionParameterMode_FUNC_PARAM_IN && p.Mode != pg.FunctionParameterMode_FUNC_PARAM_DEFAULT {
			return sqlerr.Unsupported("an OUT, VARIADIC or TABLE parameter").At(p.ArgType.Location)
		}
		column := Column{Name: p.Name, Type: p.ArgType, Default: p.Defexpr, Location: c.location(items[i].from)}
		if p.Defexpr != nil {
			column.DefaultText = c.source(span{c.find(items[i], "default", "=") + 1, items[i].to}).Text
		}
		block.Parameters = append(block.Parameters, Parameter{Column: column})
	}
	if block.Function.GetSqlBody() != nil {
		block.BodyText = strings.TrimSpace(c.source(span{c.find(span{inside.to + 1, c.to}, "return", "begin"), c.to}).Text)
	}
	return nil
}

// QualifiedName reads a dotted name, as DROP and COMMENT give it.
func QualifiedName(parts []*pg.Node) (*pg.RangeVar, error) {
	name := &pg.RangeVar{Location: -1}
	fields := []*string{&name.Catalogname, &name.Schemaname, &name.Relname}
	if len(parts) == 0 || len(parts) > len(fields) {
		return nil, sqlerr.New(sqlerr.SyntaxError, "improper qualified name")
	}
	for i, part := range parts {
		*fields[len(fields)-len(parts)+i] = part.GetString_().GetSval()
	}
	return name, nil
}
