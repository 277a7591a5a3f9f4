package sqlfront

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/base/sqlerr"
)

// Column is the definition of a column, or a LIKE that stands for several.
type Column struct {
	Like          *pg.TableLikeClause // if it is set, nothing else is
	Name          string
	Type          *pg.TypeName
	Collation     *pg.CollateClause // nil if absent
	NotNull       bool
	Default       *pg.Node // nil if absent
	DefaultText   string   // ParseExpression reads it back
	Generated     *pg.Node // the expression of GENERATED ALWAYS AS, or nil
	GeneratedText string
	Identity      *pg.Constraint // GENERATED … AS IDENTITY, or nil
	// Constraints has its keys, checks and references, as they would be written for the whole table.
	Constraints []Constraint
	Location    int32
}

// Constraint is a PRIMARY KEY, UNIQUE, CHECK, FOREIGN KEY or EXCLUDE.
type Constraint struct {
	*pg.Constraint
	Text string // of the expression of a CHECK
}

// column converts the definition of a column, whose tokens are s.
func (p *parser) column(node *pg.Node, s span) (Column, error) {
	definition := node.GetColumnDef()
	switch {
	case definition == nil:
		return Column{Like: node.GetTableLikeClause()}, nil
	case definition.Compression != "", definition.StorageName != "", definition.Fdwoptions != nil:
		return Column{}, sqlerr.Unsupported("COMPRESSION, STORAGE or OPTIONS on a column").At(definition.Location)
	}
	column := Column{Name: definition.Colname, Type: definition.TypeName, Collation: definition.CollClause, Location: definition.Location}
	nullable := false
	for i, node := range definition.Constraints {
		constraint := node.GetConstraint()
		if err := column.checkValueSource(constraint); err != nil {
			return column, err.At(constraint.Location)
		}
		switch constraint.Contype {
		case pg.ConstrType_CONSTR_NULL:
			nullable = true
		case pg.ConstrType_CONSTR_NOTNULL:
			column.NotNull = true
		case pg.ConstrType_CONSTR_DEFAULT:
			column.Default, column.DefaultText = constraint.RawExpr, p.defaultText(s, definition, i)
		case pg.ConstrType_CONSTR_GENERATED:
			column.Generated, column.GeneratedText = constraint.RawExpr, p.bracketedText(s, constraint)
		case pg.ConstrType_CONSTR_IDENTITY:
			column.Identity, column.NotNull = constraint, true
		case pg.ConstrType_CONSTR_ATTR_DEFERRABLE, pg.ConstrType_CONSTR_ATTR_NOT_DEFERRABLE, pg.ConstrType_CONSTR_ATTR_DEFERRED, pg.ConstrType_CONSTR_ATTR_IMMEDIATE:
			if err := applyTiming(constraint, definition.Constraints[:i]); err != nil {
				return column, err.At(constraint.Location)
			}
		default:
			column.Constraints = append(column.Constraints, p.constraint(onColumn(constraint, column.Name), s))
		}
	}
	if nullable && column.NotNull {
		return column, sqlerr.New(sqlerr.SyntaxError, `conflicting NULL/NOT NULL declarations for column "%s"`, column.Name).At(column.Location)
	}
	return column, nil
}

// valueSources names the clauses that give a column its value, in the order in which messages list them.
var valueSources = map[pg.ConstrType]struct {
	rank         int
	one, several string
}{
	pg.ConstrType_CONSTR_DEFAULT:   {1, "default", "default values specified"},
	pg.ConstrType_CONSTR_IDENTITY:  {2, "identity", "identity specifications"},
	pg.ConstrType_CONSTR_GENERATED: {3, "generation expression", "generation clauses specified"},
}

// checkValueSource refuses a second of DEFAULT, IDENTITY and GENERATED.
func (c *Column) checkValueSource(next *pg.Constraint) *sqlerr.Error {
	var earlier pg.ConstrType
	switch {
	case c.Default != nil:
		earlier = pg.ConstrType_CONSTR_DEFAULT
	case c.Identity != nil:
		earlier = pg.ConstrType_CONSTR_IDENTITY
	case c.Generated != nil:
		earlier = pg.ConstrType_CONSTR_GENERATED
	}
	a, b := valueSources[earlier], valueSources[next.Contype]
	switch {
	case a.rank == 0 || b.rank == 0:
		return nil
	case a == b:
		return sqlerr.New(sqlerr.SyntaxError, `multiple %s for column "%s"`, a.several, c.Name)
	case a.rank > b.rank:
		a, b = b, a
	}
	return sqlerr.New(sqlerr.SyntaxError, `both %s and %s specified for column "%s"`, a.one, b.one, c.Name)
}

// onColumn makes a constraint that was written on a column name that column.
func onColumn(constraint *pg.Constraint, column string) *pg.Constraint {
	switch names := []*pg.Node{pg.MakeStrNode(column)}; constraint.Contype {
	case pg.ConstrType_CONSTR_FOREIGN:
		constraint.FkAttrs = names
	case pg.ConstrType_CONSTR_PRIMARY, pg.ConstrType_CONSTR_UNIQUE:
		constraint.Keys = names
	default:
	}
	return constraint
}

// applyTiming applies a clause such as DEFERRABLE to the constraint before it, since the grammar lists the two apart.
func applyTiming(clause *pg.Constraint, earlier []*pg.Node) *sqlerr.Error {
	var last *pg.Constraint
	saidNot := clause.Contype == pg.ConstrType_CONSTR_ATTR_NOT_DEFERRABLE
	for i := len(earlier) - 1; i >= 0 && last == nil; i-- {
		if constraint := earlier[i].GetConstraint(); constraint.Contype < pg.ConstrType_CONSTR_ATTR_DEFERRABLE {
			last = constraint
		} else if constraint.Contype == pg.ConstrType_CONSTR_ATTR_NOT_DEFERRABLE {
			saidNot = true
		}
	}
	if kind := last.GetContype(); kind != pg.ConstrType_CONSTR_PRIMARY && kind != pg.ConstrType_CONSTR_UNIQUE && kind != pg.ConstrType_CONSTR_FOREIGN {
		return sqlerr.New(sqlerr.SyntaxError, "misplaced DEFERRABLE or INITIALLY clause")
	}
	last.Initdeferred = last.Initdeferred || clause.Contype == pg.ConstrType_CONSTR_ATTR_DEFERRED
	last.Deferrable = last.Deferrable || last.Initdeferred || clause.Contype == pg.ConstrType_CONSTR_ATTR_DEFERRABLE
	if last.Deferrable && saidNot {
		return sqlerr.New(sqlerr.SyntaxError, "constraint declared INITIALLY DEFERRED must be DEFERRABLE")
	}
	return nil
}

// constraint converts a constraint that is among the tokens s.
func (p *parser) constraint(node *pg.Constraint, s span) Constraint {
	if node.Contype == pg.ConstrType_CONSTR_CHECK {
		return Constraint{node, p.bracketedText(s, node)}
	}
	return Constraint{Constraint: node}
}

// defaultText returns what stands between the DEFAULT of one of a column's constraints and the clause after it.
func (p *parser) defaultText(column span, definition *pg.ColumnDef, i int) string {
	start := definition.Constraints[i].GetConstraint().Location
	for p.location(column.from) < start {
		column.from++
	}
	text := span{p.find(column, "default") + 1, column.to}
	ends := []int32{definition.CollClause.GetLocation()}
	if i+1 < len(definition.Constraints) {
		ends = append(ends, definition.Constraints[i+1].GetConstraint().Location)
	}
	for _, end := range ends {
		for end > start && p.location(text.to-1) >= end {
			text.to--
		}
	}
	return p.source(text).Text
}

// bracketedText returns what stands in the first parentheses of a constraint that is among the tokens s.
func (p *parser) bracketedText(s span, constraint *pg.Constraint) string {
	c := cursor{p, s}
	for !c.empty() && (p.location(c.from) < constraint.Location || !c.at("(")) {
		c.from++
	}
	inside, _ := c.acceptGroup()
	return p.source(inside).Text
}
