package translate

import (
	"maps"
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/sqlfront"
)

// FieldNames reads a connector's option field_names. It gives the field of each column that is listed, and reports whether
// the list is well formed.
func FieldNames(connector *catalog.Relation) (fields map[string]string, ok bool) {
	fields, text := map[string]string{}, connector.Connector.Options[catalog.FieldNamesOption].Text
	tokens := sqlfront.Tokens(text)
	for item := range slices.Chunk(tokens, 4) {
		if len(item) < 3 || item[0].Name == "" || item[1].Key != "as" || item[2].Name == "" || len(item) == 4 && item[3].Key != "," || fields[item[0].Name] != "" {
			return fields, false
		}
		fields[item[0].Name] = item[2].Name
	}
	return fields, text == "" || len(tokens)%4 == 3 && !slices.Contains([]byte(text[tokens[len(tokens)-1].End:]), ';')
}

// FieldColumns lists the columns that a source without a SELECT fills from fields. One whose name is that of another's field
// has no field of its own.
func FieldColumns(source, target *catalog.Relation) []catalog.Column {
	fields, _ := FieldNames(source)
	taken := slices.Collect(maps.Values(fields))
	return slices.DeleteFunc(slices.Clone(target.Columns), func(c catalog.Column) bool {
		return c.IsGenerated() || fields[c.Name] == "" && slices.Contains(taken, c.Name)
	})
}

// WriteFieldNames is the inverse of FieldNames. It leaves out the columns that have the names of their fields.
func WriteFieldNames(fields map[string]string) string {
	var items []string
	for _, column := range slices.Sorted(maps.Keys(fields)) {
		if fields[column] != column {
			items = append(items, sqlfront.QuoteIdentifier(column)+" AS "+sqlfront.QuoteIdentifier(fields[column]))
		}
	}
	return strings.Join(items, ", ")
}
