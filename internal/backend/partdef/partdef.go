// Package partdef writes indexes and constraints as SQL, in the form that PostgreSQL's pg_get_indexdef and
// pg_get_constraintdef give.
package partdef

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/lists"
	"aurora-sql/sqlfront"
)

// Writer writes the parts of the relations in a catalog.
type Writer struct {
	Catalog *catalog.Snapshot
	// Name writes that of a table, and Expression one of the texts of its parts.
	Name       func(table *catalog.Relation) string
	Expression func(text *catalog.Query, table *catalog.Relation) string
	// WithOptions has keys show their storage parameters.
	WithOptions bool
}

// Constraint writes a key, a check or a foreign key, without its name.
func (w Writer) Constraint(part *catalog.Relation) (sql string) {
	switch table := w.Catalog.ByID(part.Of); part.Kind {
	case catalog.Check:
		sql = "CHECK (" + w.Expression(part.Check.Condition, table) + ")" + onlyIf(part.Check.NoInherit, " NO INHERIT")
	case catalog.ForeignKey:
		sql = w.foreignKey(part.ForeignKey, table)
	default:
		x := part.Index
		sql = strings.ToUpper(string(x.Constraint)) + onlyIf(x.NullsNotDistinct, " NULLS NOT DISTINCT") + " " + columnList(table, x.KeyColumns()) +
			include(x, table) + onlyIf(w.WithOptions, options(x))
	}
	return sql + onlyIf(part.Timing() != catalog.NotDeferrable, " DEFERRABLE") +
		onlyIf(part.Timing() == catalog.InitiallyDeferred, " INITIALLY DEFERRED") + onlyIf(!part.IsValid(), " NOT VALID")
}

func (w Writer) foreignKey(key *catalog.ForeignKeyDefinition, child *catalog.Relation) string {
	parent := w.Catalog.ByID(key.Parent)
	return "FOREIGN KEY " + columnList(child, key.Columns) + " REFERENCES " + w.Name(parent) + columnList(parent, key.ParentColumns) +
		onlyIf(key.MatchFull, " MATCH FULL") + onlyIf(key.OnUpdate != catalog.NoAction, " ON UPDATE "+key.OnUpdate.Keyword()) +
		onlyIf(key.OnDelete != catalog.NoAction, " ON DELETE "+key.OnDelete.Keyword()) + onlyIf(key.SetOnDelete != nil, " "+columnList(child, key.SetOnDelete))
}

// Index writes the CREATE INDEX of an index, which may be that of a key.
func (w Writer) Index(index *catalog.Relation) string {
	x, table := index.Index, w.Catalog.ByID(index.Of)
	keys := make([]string, len(x.Keys))
	for i, key := range x.Keys {
		keys[i] = w.IndexColumn(index, i) + onlyIf(key.Collation != "", " COLLATE "+sqlfront.QuoteIdentifier(key.Collation)) +
			onlyIf(key.Class != "", " "+key.Class) + onlyIf(key.Descending, " DESC") +
			onlyIf(key.Descending && !key.NullsFirst, " NULLS LAST") + onlyIf(!key.Descending && key.NullsFirst, " NULLS FIRST")
	}
	sql := "CREATE " + onlyIf(x.Unique, "UNIQUE ") + "INDEX " + sqlfront.QuoteIdentifier(index.Name) + " ON " + w.Name(table) + " USING " + x.Method() +
		" (" + strings.Join(keys, ", ") + ")" + include(x, table) + onlyIf(x.NullsNotDistinct, " NULLS NOT DISTINCT") + options(x)
	if x.Where != nil {
		sql += " WHERE " + w.Expression(x.Where, table)
	}
	return sql
}

// IndexColumn writes the column or the expression at a place in the Columns of an index.
func (w Writer) IndexColumn(index *catalog.Relation, place int) string {
	x, table := index.Index, w.Catalog.ByID(index.Of)
	if number := append(x.KeyColumns(), x.Include...)[place]; number != 0 {
		return columnName(table, number)
	}
	sql := w.Expression(x.Keys[place].Expression, table)
	if looksLikeCall(sql) {
		return sql
	}
	return "(" + sql + ")"
}

// looksLikeCall reports whether an expression can be the key of an index without further parentheses.
func looksLikeCall(sql string) bool {
	node, err := sqlfront.ParseExpression(sql)
	if err != nil || !strings.HasSuffix(sql, ")") {
		return false
	}
	if call := node.GetFuncCall(); call != nil {
		return call.Location == 0 || strings.HasPrefix(sql, "(") // an operator such as AT TIME ZONE is located at its keyword
	}
	return node.GetCoalesceExpr() != nil || node.GetMinMaxExpr() != nil || node.GetAExpr().GetKind() == pg.A_Expr_Kind_AEXPR_NULLIF
}

func include(x *catalog.IndexDefinition, table *catalog.Relation) string {
	return onlyIf(len(x.Include) > 0, " INCLUDE "+columnList(table, x.Include))
}

func options(x *catalog.IndexDefinition) string {
	list := lists.Map(x.Options, func(option string) string {
		if name, value, _ := strings.Cut(option, "="); sqlfront.QuoteIdentifier(value) != value {
			return name + "=" + sqlfront.QuoteLiteral(value)
		}
		return option
	})
	return onlyIf(len(list) > 0, " WITH ("+strings.Join(list, ", ")+")")
}

func columnList(table *catalog.Relation, numbers []int) string {
	return "(" + strings.Join(lists.Map(numbers, func(number int) string { return columnName(table, number) }), ", ") + ")"
}

func columnName(table *catalog.Relation, number int) string {
	return sqlfront.QuoteIdentifier(table.Columns[table.Numbered(number)].Name)
}

func onlyIf(condition bool, clause string) string {
	if !condition {
		return ""
	}
	return clause
}
