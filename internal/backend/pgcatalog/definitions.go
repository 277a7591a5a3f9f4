package pgcatalog

import (
	"fmt"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
)

// ViewDefinition implements builtin.Catalog. It gives the query of a derived stream too.
func (c *Catalog) ViewDefinition(oid uint32) (string, bool) {
	r := c.class(oid)
	if r == nil || !r.isOwn() || r.relation.Query == nil || !c.mayInspect(r) {
		return "", false
	}
	return " " + c.reader().ViewQuery(r.relation) + ";", true
}

// RuleDefinition implements builtin.Catalog.
func (c *Catalog) RuleDefinition(oid uint32) (string, bool) {
	sql, ok := c.ViewDefinition(oid - ruleOffset)
	name, _ := c.Name(types.RegClass, oid-ruleOffset)
	return fmt.Sprintf("CREATE RULE \"_RETURN\" AS\n    ON SELECT TO %s DO INSTEAD %s", name, sql), ok
}

// Comment implements builtin.Catalog.
func (c *Catalog) Comment(of string, oid uint32, column int) (text string, ok bool) {
	if r := c.class(oid); r != nil && (of == "" || of == "pg_class") {
		text = r.comment(column)
	}
	if part := c.constraint(oid); part != nil && column == 0 && (of == "" || of == "pg_constraint") {
		text = part.ConstraintComment()
	}
	if f := c.function(oid); f != nil && f.defined != nil && column == 0 && (of == "" || of == "pg_proc") {
		text = f.defined.Comment
	}
	if r := c.Snapshot.TypeOwner(oid); r != nil && r.Kind == catalog.RowType && oid == catalog.OID(r.ID) && column == 0 && (of == "" || of == "pg_type") {
		text = r.Comment
	}
	for _, n := range c.namespaces() {
		if n.oid == oid && (of == "" || of == "pg_namespace") {
			text = n.comment
		}
	}
	return text, text != ""
}

// RelationSize implements builtin.Catalog. A stream's bytes are not counted again for its history.
func (c *Catalog) RelationSize(oid uint32) (int64, bool) {
	switch r := c.class(oid); {
	case r == nil || !c.mayInspect(r):
		return 0, false
	case r.isOwn():
		return c.server.Size(r.relation), true
	}
	return 0, true
}

// DatabaseSize implements builtin.Catalog.
func (c *Catalog) DatabaseSize(database builtin.Key) (total int64, ok bool, err error) {
	if ok, err = isTheDatabase(database); !ok {
		return 0, false, err
	}
	if !c.policy.HasRightsOf(c.Role, access.ReadAllStats) {
		err = c.policy.Check(c.Role, access.Database, access.Connect)
	}
	for _, r := range c.classes() {
		if r.isOwn() {
			total += c.server.Size(r.relation)
		}
	}
	return total, true, err
}

var keywordCategories = map[pg.KeywordKind][2]string{
	pg.KeywordKind_UNRESERVED_KEYWORD:     {"U", "unreserved"},
	pg.KeywordKind_COL_NAME_KEYWORD:       {"C", "unreserved (cannot be function or type name)"},
	pg.KeywordKind_TYPE_FUNC_NAME_KEYWORD: {"T", "reserved (can be function or type name)"},
	pg.KeywordKind_RESERVED_KEYWORD:       {"R", "reserved"},
}

// Keywords implements builtin.Catalog.
func (*Catalog) Keywords() [][]train.Value {
	return lists.Map(sqlfront.Keywords(), func(k sqlfront.Keyword) []train.Value {
		category, label := keywordCategories[k.Kind], choose(k.IsBareLabel, "can be bare label", "requires AS")
		return []train.Value{train.Text(k.Word), train.Text(category[0]), train.Bool(k.IsBareLabel), train.Text(category[1]), train.Text(label)}
	})
}
