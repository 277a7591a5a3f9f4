package option

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// defaults has the value that each option has until it is set, unless that is off.
var defaults = map[string]string{"max_ahead": "auto", "change_retention": "1 hour", "lookups": noLookups, "on_error": "fail"}

// Reset gives some options of a relation their defaults.
func (p Parser) Reset(relation *catalog.Relation, options []sqlfront.Option) error {
	var own []sqlfront.Option
	for _, option := range options {
		switch {
		case option.Value != nil:
			return sqlerr.New(sqlerr.SyntaxError, "RESET must not include values for parameters")
		case hintOf(relation, option.Name) != nil:
			resetHint(&relation.Options.Hints, option.Name)
		case option.Name == "check_option" && relation.Kind == catalog.View:
			relation.Options.CheckOption = catalog.NoCheck
		default:
			option.Text = cmp.Or(defaults[option.Name], "off")
			option.Value = pg.MakeAConstStrNode(option.Text, option.Location)
			own = append(own, option)
		}
	}
	return p.Set(relation, own)
}
