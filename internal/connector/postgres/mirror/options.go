package mirror

import (
	"regexp"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/postgres/connect"
	"aurora-sql/sqlfront"
)

// options is what a source's own options come to.
type options struct {
	tables      []choice // nil for all
	textColumns []columnName
	slot        string
	publication string
	publishes   bool // the publication is the source's own
}

// name is that of a table in PostgreSQL.
type name struct {
	Schema string `json:"schema"`
	Table  string `json:"table"`
}

func nameOf(mirror *catalog.Relation) name { return name{mirror.Mirror.Schema, mirror.Mirror.Table} }

// String is the name for people, who can also paste it into a statement.
func (n name) String() string {
	if n.Schema == "" {
		return sqlfront.QuoteIdentifier(n.Table)
	}
	return sqlfront.QuoteIdentifier(n.Schema) + "." + sqlfront.QuoteIdentifier(n.Table)
}

// sql is the name for statements, whatever words the server's version reserves.
func (n name) sql() string { return connect.Identifier(n.Schema, n.Table) }

// choice is an item of the option tables. Its schema may be missing.
type choice struct {
	name
	mirror string
}

type columnName struct{ mirror, column string }

const identifier = `(?:"(?:[^"]|"")+"|[^\s".,]+)`

// item matches a name, which may be qualified, any alias, and any comma after them.
var item = regexp.MustCompile(`^\s*(` + identifier + `(?:\s*\.\s*` + identifier + `)?)(?:\s+(?i:AS)\s+(` + identifier + `))?\s*(,|$)`)

// eachItem passes each item of a list to a function. It reports false if either finds fault.
func eachItem(list string, take func(parts, alias []string) bool) bool {
	for {
		match := item.FindStringSubmatch(list)
		if match == nil {
			return false
		}
		parts, _ := sqlfront.SplitNames(match[1], ".") // the pattern admits only names
		alias, _ := sqlfront.SplitNames(match[2], ".")
		if ok := take(parts, alias); !ok || match[3] == "" {
			return ok
		}
		list = list[len(match[0]):]
	}
}

func readOptions(spec *driver.Spec) (*options, error) {
	given, own := spec.Options, "aurora_"+spec.Identity
	o := &options{slot: own, publication: own, publishes: !given.Has("publication")}
	if given.Has("tables") && !eachItem(given.Text("tables"), o.addTable) {
		return nil, driver.InvalidOption("tables", "must be the names of tables, separated by commas").
			WithHint(`Write them as in SQL: 'orders, sales.customers AS clients, "Mixed Case"'.`)
	}
	if given.Text("text_columns") != "" && !eachItem(given.Text("text_columns"), o.addTextColumn) {
		return nil, driver.InvalidOption("text_columns", "must be names of the form table.column, separated by commas")
	}
	if !o.publishes {
		names, _ := sqlfront.SplitNames(given.Text("publication"), ",")
		if len(names) != 1 {
			return nil, driver.InvalidOption("publication", "must be the name of one publication")
		}
		o.publication = names[0]
	}
	return o, nil
}

func (o *options) addTable(parts, alias []string) bool {
	table := parts[len(parts)-1]
	c := choice{name{Table: table}, append(alias, table)[0]}
	if len(parts) == 2 {
		c.Schema = parts[0]
	}
	o.tables = append(o.tables, c)
	return true
}

func (o *options) addTextColumn(parts, alias []string) bool {
	o.textColumns = append(o.textColumns, columnName{parts[0], parts[len(parts)-1]})
	return len(parts) == 2 && alias == nil
}

func (o *options) wantsText(mirror, column string) bool {
	return slices.Contains(o.textColumns, columnName{mirror, column})
}
