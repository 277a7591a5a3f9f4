package statement

import (
	"context"

	"aurora-sql/internal/backend/ddl/deparse"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/session/portal"
	"aurora-sql/internal/backend/session/settings"
	"aurora-sql/sqlfront"
)

// showParameter compiles SHOW name and SHOW ALL.
func (c *Compiler) showParameter(name string) (*portal.Command, error) {
	env := c.session.Env
	if name == "all" {
		return portal.Text("SHOW", []string{"name", "setting", "description"}, func(context.Context) (lines [][]string, _ error) {
			for name, description := range settings.Listed() {
				value, _ := env.Setting(name)
				lines = append(lines, []string{name, value, description})
			}
			return lines, nil
		}), nil
	}
	if _, ok := env.Setting(name); !ok {
		return nil, settings.Unrecognized(name)
	}
	return portal.Text("SHOW", []string{settings.CanonicalName(name)}, func(context.Context) ([][]string, error) {
		value, _ := env.Setting(name)
		return [][]string{{value}}, nil
	}), nil
}

// showSystemView compiles SHOW STREAMS and SHOW QUERIES, which each read the system view of that name.
func (c *Compiler) showSystemView(show *sqlfront.Show) (*portal.Command, error) {
	syntax, err := sqlfront.ParseQuery("TABLE aurora." + show.What)
	if err != nil {
		return nil, err
	}
	return c.selects.query(syntax, nil)
}

func (c *Compiler) showCreate(show *sqlfront.ShowCreate) *portal.Command {
	return portal.Text("SHOW", []string{"name", "sql"}, func(context.Context) (lines [][]string, _ error) {
		for _, name := range staging.Overloads(c.session.Transactions.Catalog(), c.session.Transactions.Path(), show.Kind, show.Name) {
			relation, err := c.session.Privileges.Inspect(show.Kind, name)
			if err != nil {
				return nil, err
			}
			lines = append(lines, []string{relation.Name, deparse.CreateStatement(relation, c.session.Env.Reader())})
		}
		return lines, nil
	})
}
