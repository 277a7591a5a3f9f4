package sqlfront

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/base/sqlerr"
)

// Action is an item of ALTER TABLE or ALTER STREAM, other than SET (…).
type Action struct {
	*pg.AlterTableCmd
	Column     Column     // of ADD COLUMN
	Constraint Constraint // of ADD CONSTRAINT
	Text       string     // of the expression after SET DEFAULT or USING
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
	if c.accept("owner", "to") {
		node, err := c.parseAs("ALTER SCHEMA stream OWNER TO", c.span, "")
		return &AlterOwner{alter.Source, kind, alter.Name, alter.IfExists, node.GetAlterOwnerStmt().GetNewowner()}, err
	}
	if kind == Secret {
		return c.setSecret(&SetSecret{Source: alter.Source, Name: alter.Name, IfExists: alter.IfExists})
	}
	if kind == Superbox {
		return nil, sqlerr.Unsupported("this form of ALTER SUPERBOX").At(c.location(c.from)).WithHint("Use CREATE OR REPLACE SUPERBOX.")
	}
	if kind == View || kind == Sequence {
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
	if c := (cursor{p, s}); c.at("set", "(") {
		c.from++
		options, err := c.options()
		if err != nil {
			return err
		}
		alter.Set = append(alter.Set, options...)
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
	switch action.Subtype {
	case pg.AlterTableType_AT_AddColumn:
		action.Column, err = p.column(action.Def, s)
	case pg.AlterTableType_AT_AddConstraint:
		action.Constraint = p.constraint(action.Def.GetConstraint(), s)
	case pg.AlterTableType_AT_ColumnDefault:
		action.Text = p.textAfter(s, "default")
	case pg.AlterTableType_AT_AlterColumnType:
		action.Text = p.textAfter(s, "using")
	default:
	}
	alter.Actions = append(alter.Actions, action)
	return err
}

// textAfter returns the rest of a span after a reserved word, or "" if it lacks the word.
func (p *parser) textAfter(s span, word string) string {
	if rest := (span{p.find(s, word) + 1, s.to}); !rest.empty() {
		return p.source(rest).Text
	}
	return ""
}
