package sqlfront

import (
	"cmp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/base/sqlerr"
)

// Action is an item of ALTER TABLE or ALTER STREAM, other than SET (…) and RESET (…).
type Action struct {
	*pg.AlterTableCmd
	Phrase     string     // names it in messages, as in DROP COLUMN
	Column     Column     // of ADD COLUMN, or the name and the type of ALTER COLUMN TYPE
	Options    []Option   // of ALTER COLUMN SET (…) or RESET (…)
	Constraint Constraint // of ADD CONSTRAINT
	Text       string     // of the expression after SET DEFAULT
	Location   int32
}

// alter reads what follows ALTER in the statement s.
func (c *cursor) alter(s span) (_ Statement, err error) {
	if rename, err := c.rename(s); rename != nil || err != nil {
		return rename, err
	}
	kind := c.objectKind()
	if kind == "" {
		return c.general(s)
	}
	alter := &Alter{Source: c.source(s), Kind: kind, IfExists: c.accept("if", "exists")}
	if kind == Table {
		c.accept("only") // no table has descendants
	}
	if alter.Name, err = c.relation(); err != nil {
		return nil, err
	}
	if len(c.items(c.span)) == 1 && c.accept("owner", "to") {
		node, err := c.parseAs("ALTER SCHEMA stream OWNER TO", c.span, "")
		return &AlterOwner{alter.Source, kind, alter.Name, alter.IfExists, node.GetAlterOwnerStmt().GetNewowner()}, err
	}
	if kind == Secret {
		return c.setSecret(&SetSecret{Source: alter.Source, Name: alter.Name, IfExists: alter.IfExists})
	}
	if kind == Superbox {
		return nil, sqlerr.Unsupported("this form of ALTER SUPERBOX").At(c.location(c.from)).WithHint("Use CREATE OR REPLACE SUPERBOX.")
	}
	if kind == Sequence {
		return c.general(s)
	}
	if kind.IsConnector() {
		return alter, c.alterConnector(alter)
	}
	if alter.Resume = c.accept("resume"); alter.Resume {
		return alter, c.finish()
	}
	for _, action := range c.items(c.span) {
		if err := c.alterAction(action, alter); err != nil {
			return nil, err
		}
	}
	return alter, nil
}

func (p *parser) alterAction(s span, alter *Alter) error {
	if c := (cursor{p, s}); c.at("set", "(") || c.at("reset", "(") {
		list := &alter.Set
		if !c.accept("set") && c.accept("reset") {
			list = &alter.Reset
		}
		options, err := c.options()
		if err != nil {
			return err
		}
		*list = append(*list, options...)
		return c.finish()
	}
	node, err := p.parseAs("ALTER TABLE ONLY (stream)", s, "")
	if err != nil {
		return err
	}
	commands := node.GetAlterTableStmt().GetCmds()
	if len(commands) != 1 {
		return sqlerr.Unsupported("this form of ALTER %s", alter.Kind).At(p.location(s.from))
	}
	action := Action{AlterTableCmd: commands[0].GetAlterTableCmd(), Location: p.location(s.from)}
	action.Phrase = p.phrase(action.Subtype, s)
	switch action.Subtype {
	case pg.AlterTableType_AT_AddColumn:
		action.Column, err = p.column(action.Def, s)
	case pg.AlterTableType_AT_AddConstraint:
		action.Constraint = p.constraint(action.Def.GetConstraint(), s)
	case pg.AlterTableType_AT_ColumnDefault:
		action.Text = p.textAfter(s, "default")
	case pg.AlterTableType_AT_AlterColumnType:
		typed := action.Def.GetColumnDef()
		action.Column = Column{Name: action.Name, Type: typed.TypeName, Collation: typed.CollClause, Location: typed.Location}
	case pg.AlterTableType_AT_SetOptions, pg.AlterTableType_AT_ResetOptions:
		action.Options = definedOptions(action.Def.GetList().GetItems())
	default:
	}
	alter.Actions = append(alter.Actions, action)
	return err
}

var phrases = map[pg.AlterTableType]string{
	pg.AlterTableType_AT_AddColumn:       "ADD COLUMN",
	pg.AlterTableType_AT_DropColumn:      "DROP COLUMN",
	pg.AlterTableType_AT_AlterColumnType: "ALTER COLUMN ... SET DATA TYPE",
	pg.AlterTableType_AT_ClusterOn:       "CLUSTER ON",
	pg.AlterTableType_AT_AddInherit:      "INHERIT",
	pg.AlterTableType_AT_AddOf:           "OF",
}

// phrase names the action that some tokens spell. Most are known by their first two words.
func (p *parser) phrase(subtype pg.AlterTableType, s span) string {
	c, prefix := cursor{p, s}, ""
	if !c.at("alter", "constraint") && (c.accept("alter", "column") || c.accept("alter")) {
		c.from, prefix = c.from+1, "ALTER COLUMN ... "
	}
	words := span{c.from, min(c.from+2, c.to)}
	if next := p.key(words.to); words.to < c.to && (next == "null" || next == "level") {
		words.to = min(words.to+2, c.to)
	}
	return cmp.Or(phrases[subtype], prefix+strings.ToUpper(p.source(words).Text))
}

// textAfter returns the rest of a span after a reserved word, or "" if it lacks the word.
func (p *parser) textAfter(s span, word string) string {
	if rest := (span{p.find(s, word) + 1, s.to}); !rest.empty() {
		return p.source(rest).Text
	}
	return ""
}
