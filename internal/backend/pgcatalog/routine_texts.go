package pgcatalog

import (
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/value/codec"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// What the catalogs show of a user's routine that only the statement which created it has.

// statementOf gives that statement under present names, or nil for a built-in routine.
func (c *Catalog) statementOf(f *function) *sqlfront.CreateBlock {
	if f == nil || f.defined == nil {
		return nil
	}
	statements, err := sqlfront.Parse(c.reader().Restate(f.defined.Query, f.defined))
	if err != nil || len(statements) != 1 {
		return nil
	}
	block, _ := statements[0].(*sqlfront.CreateBlock)
	return block
}

// FunctionBody implements builtin.Catalog.
func (c *Catalog) FunctionBody(oid uint32) (string, bool) {
	block := c.statementOf(c.function(oid))
	if block == nil || block.Function.GetSqlBody() == nil {
		return "", false
	}
	return block.BodyText, true
}

// aggregateOption gives an option of a user's aggregate, or nil.
func (c *Catalog) aggregateOption(f *function, name string) *pg.Node {
	if block := c.statementOf(f); block != nil {
		for _, option := range block.Options {
			if option.Defname == name {
				return option.Arg
			}
		}
	}
	return nil
}

// nameIn reads an option that names a function or a type, and may be a string.
func nameIn(option *pg.Node) *pg.TypeName {
	if name := option.GetTypeName(); name != nil {
		return name
	}
	return &pg.TypeName{Names: []*pg.Node{option}}
}

func aggregateFields() fields[*function] {
	support := func(name string) func(*Catalog, *function) any {
		return func(c *Catalog, f *function) any {
			option := c.aggregateOption(f, name)
			if option == nil {
				return noReference
			}
			words, oid := wordsOf(nameIn(option).Names), uint32(0)
			candidates, _ := c.functionsNamed(words) // there are none for PostgreSQL's names of operators, such as int4pl
			for _, candidate := range candidates {
				if oid == 0 || candidate.defined != nil && slices.Contains(f.defined.Query.Uses, candidate.defined.ID) {
					oid = candidate.oid
				}
			}
			return string(codec.AppendReference(nil, oid, sqlfront.QuoteWords(words)))
		}
	}
	return fields[*function]{
		"aggtransfn": support("sfunc"), "aggfinalfn": support("finalfunc"),
		"aggtranstype": func(c *Catalog, f *function) any {
			if option := c.aggregateOption(f, "stype"); option != nil {
				if state, err := translate.Type(nameIn(option), &translate.Env{Catalog: c.Snapshot, Path: c.Path}); err == nil {
					return state.OID()
				}
			}
			return internalTypeOID
		},
		"agginitval": func(c *Catalog, f *function) any {
			option := c.aggregateOption(f, "initcond")
			if n := option.GetInteger(); n != nil {
				return strconv.Itoa(int(n.Ival))
			} else if name := option.GetTypeName(); name != nil {
				return strings.Join(wordsOf(name.Names), ".")
			}
			return when(option.GetString_().GetSval()+option.GetFloat().GetFval(), option != nil)
		},
	}
}

// FunctionIdentity implements builtin.Catalog.
func (c *Catalog) FunctionIdentity(oid uint32) (string, bool) {
	return c.arguments(oid, func(p catalog.Parameter) catalog.Parameter { return catalog.Parameter{Name: p.Name} })
}
