package rename

import (
	"cmp"
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/kinds"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// A rename must change nothing that another system sees. So the options of the connectors that it concerns are edited to
// say what used to go without saying.

// followObject prepares for an object's new name.
func followObject(c *staging.Change, object, old *catalog.Relation) error {
	if old.IsConnector() && old.Connector.ReachesOut() {
		connector := *old.Connector
		object.Connector, connector.FirstName = &connector, cmp.Or(connector.FirstName, old.Name)
	}
	if old.Mirror == nil {
		return nil
	}
	source := c.Catalog().ByID(old.Mirror.Source)
	if slices.ContainsFunc(c.Catalog().Mirrors(source), func(m *catalog.Relation) bool { return m.Name == object.Name }) {
		return sqlerr.New(sqlerr.DuplicateTable, `source "%s" already has a mirror "%s"`, source.Name, object.Name)
	}
	editOptions(c, source, func(option, text string) string {
		return kinds.Find(source.Connector.Driver).Source.RenameMirror(option, text, old.Name, object.Name)
	})
	return nil
}

// followColumn has the connectors of a relation go on using a column's old name for its field.
func followColumn(c *staging.Change, relation *catalog.Relation, from, to string) {
	for _, user := range c.Catalog().Users(relation) {
		if !user.IsConnector() || !user.Connector.ReachesOut() || !mapsByName(user, relation, from) {
			continue
		}
		fields, _ := translate.FieldNames(user) // DDL has checked the option
		fields[to] = cmp.Or(fields[from], from)
		delete(fields, from)
		editOptions(c, user, func(option, text string) string {
			switch option {
			case driver.FieldNamesOption.Name:
				return translate.WriteFieldNames(fields)
			case driver.KeyOption.Name:
				return renameInList(text, from, to)
			}
			return text
		})
	}
}

// mapsByName reports whether a column is a field of the connector's messages.
func mapsByName(connector, relation *catalog.Relation, column string) bool {
	if connector.Kind == catalog.Sink {
		return slices.Contains(connector.ColumnsRead(relation), relation.ColumnIndex(column))
	}
	return connector.Connector.Into == relation.ID && connector.Query.SQL == "" &&
		slices.ContainsFunc(translate.FieldColumns(connector, relation), func(c catalog.Column) bool { return c.Name == column })
}

func renameInList(list, from, to string) string {
	names, _ := sqlfront.SplitNames(list, ",")
	at := slices.Index(names, from)
	if at < 0 {
		return list
	}
	names[at] = to
	return strings.Join(lists.Map(names, sqlfront.QuoteIdentifier), ", ")
}

// editOptions stages a connector with the text that a function gives for each option that has names. "" is for one that is
// not set.
func editOptions(c *staging.Change, old *catalog.Relation, edit func(option, text string) string) {
	relation := old.Copy()
	for _, option := range kinds.EndOf(old).Options {
		if !option.HasNames {
			continue
		}
		was := old.Connector.Options[option.Name].Text
		if text := edit(option.Name, was); text != was {
			relation = relation.WithOption(option.Name, text)
		}
	}
	c.Put(relation)
}
