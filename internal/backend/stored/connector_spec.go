package stored

import (
	"cmp"
	"maps"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/kinds"
	"aurora-sql/internal/format"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// diffColumns follow a relation's own in a sink that has no other way to tell of a retraction.
var diffColumns = []format.Column{{Name: "_diff", Type: types.Int4.Type()}, {Name: "_position", Type: types.Int8.Type()}}

// ConnectorSpec describes a connector to another system for its driver. It fails if its key or its envelope does not
// suit its relation.
func ConnectorSpec(relation *catalog.Relation, among *catalog.Snapshot) (_ *driver.Spec, err error) {
	spec := &driver.Spec{Name: cmp.Or(relation.Connector.FirstName, relation.Name), Identity: relation.Connector.Identity}
	if spec.Options, err = kinds.OptionsOf(relation, among); err != nil {
		return nil, err
	}
	if spec.Zone, err = datetime.LoadZone(relation.Query.TimeZone); err != nil {
		return nil, err
	}
	switch kind := kinds.Find(relation.Connector.Driver); {
	case relation.Kind == catalog.Sink:
		err = describeSink(spec, relation, among, kind.Sink)
	case kind.Source.Mirrors:
		spec.Mirrors = lists.Map(among.Mirrors(relation), (*catalog.Relation).AsUpstream)
	default:
		err = describeSource(spec, relation, among)
	}
	if err == nil && spec.Options.Has(catalog.FieldNamesOption) {
		err = nameFields(spec, relation)
	}
	return spec, err
}

// nameFields gives the columns of a spec the names that the other system knows.
func nameFields(spec *driver.Spec, connector *catalog.Relation) error {
	fields, ok := translate.FieldNames(connector)
	switch {
	case !ok:
		return driver.InvalidOption(catalog.FieldNamesOption, "must be items of the form column AS field, separated by commas")
	case spec.Whole:
		return driver.InvalidOption(catalog.FieldNamesOption, "cannot be used with AS SELECT")
	}
	for _, column := range slices.Sorted(maps.Keys(fields)) {
		if columnIndex(spec, column) < 0 {
			return sqlerr.New(sqlerr.UndefinedColumn, `column "%s" named in %w does not exist`, column, driver.OptionName(catalog.FieldNamesOption))
		}
	}
	spec.ColumnNames = map[string]string{}
	for i, column := range spec.Columns {
		field := cmp.Or(fields[column.Name], column.Name)
		if spec.ColumnNames[field] != "" {
			return driver.InvalidOption(catalog.FieldNamesOption, `gives two columns the field "%s"`, field)
		}
		spec.Columns[i].Name, spec.ColumnNames[field] = field, column.Name
	}
	return nil
}

func formatColumn(column catalog.Column) format.Column {
	return format.Column{Name: column.Name, Type: column.Type}
}

func describeSource(spec *driver.Spec, source *catalog.Relation, among *catalog.Snapshot) error {
	target := among.ByID(source.Connector.Into)
	spec.Relation, spec.Whole = target, source.Query.SQL != ""
	spec.Columns = lists.Map(translate.DecodedColumns(source, among), formatColumn)
	for _, column := range target.Key {
		if i := columnIndex(spec, target.Columns[column].Name); i >= 0 && !spec.Whole {
			spec.Key = append(spec.Key, i)
		}
	}
	if spec.Options.Envelope() == driver.NoEnvelope {
		return nil
	}
	if len(target.Key) == 0 {
		return driver.InvalidOption("envelope", "needs a table with a primary key").
			WithHint(`Its changes cannot be applied to %s "%s". Read them into a table, or leave the option out.`, target.Kind, target.Name)
	}
	if slices.ContainsFunc(target.Key, func(column int) bool { return target.Columns[column].IsGenerated() }) {
		return driver.InvalidOption("envelope", "cannot be used with a generated column in the primary key").
			WithHint("A deletion need not have the fields from which that is computed.")
	}
	if plan, _, err := Connector(source, among); err == nil && plan.Filter != nil { // its errors are reported elsewhere, with positions
		return driver.InvalidOption("envelope", "cannot be used with WHERE").
			WithHint("An update that was filtered out would leave the old row in place. Filter in a view of the table.")
	}
	return nil
}

func describeSink(spec *driver.Spec, sink *catalog.Relation, among *catalog.Snapshot, kind *driver.Sink) error {
	from := among.ByID(sink.Connector.From)
	spec.Relation = from
	for _, seen := range sink.Query.Seen[from.ID] {
		i := from.ColumnWithID(seen.ID)
		if i < 0 {
			return sqlerr.New(sqlerr.UndefinedColumn, `column "%s" does not exist`, seen.Name)
		}
		spec.Columns = append(spec.Columns, formatColumn(from.Columns[i]))
	}
	if err := chooseKey(spec); err != nil {
		return err
	}
	if !from.HasContents() || spec.Options.Envelope() == driver.Debezium || len(spec.Key) > 0 && kind.DeletesByKey {
		return nil
	}
	for _, column := range diffColumns {
		if columnIndex(spec, column.Name) >= 0 {
			return sqlerr.New(sqlerr.DuplicateColumn, `%s "%s" has a column "%s", which the sink would add`, from.Kind, from.Name, column.Name).
				WithHint("Give that column another name.")
		}
		spec.Columns = append(spec.Columns, column)
	}
	return nil
}

// chooseKey reads a sink's option key. An envelope takes a table's primary key by default.
func chooseKey(spec *driver.Spec) error {
	from, option := spec.Relation, driver.KeyOption.Name
	var names []string
	switch {
	case spec.Options.Has(option):
		var ok bool
		if names, ok = sqlfront.SplitNames(spec.Options.Text(option), ","); !ok || len(names) == 0 {
			return driver.InvalidOption(option, "must be the names of columns, separated by commas")
		}
	case spec.Options.Envelope() != driver.NoEnvelope && from.Kind == catalog.Table:
		names = lists.Map(from.Key, func(column int) string { return from.Columns[column].Name })
	}
	if len(names) == 0 && spec.Options.Envelope() == driver.Upsert {
		return driver.InvalidOption("envelope", "needs the option key").WithHint("Add key = '…' with the columns that identify a row.")
	}
	for _, name := range names {
		switch i := columnIndex(spec, name); {
		case i < 0:
			return sqlerr.New(sqlerr.UndefinedColumn, `column "%s" named in %w does not exist`, name, driver.OptionName(option))
		case slices.Contains(spec.Key, i):
			return sqlerr.New(sqlerr.DuplicateColumn, `column "%s" appears twice in %w`, name, driver.OptionName(option))
		case !spec.Columns[i].Type.HasEquality():
			return driver.InvalidOption(option, "cannot have a column of type %s", spec.Columns[i].Type).WithHint("Use jsonb.")
		default:
			spec.Key = append(spec.Key, i)
		}
	}
	return nil
}

func columnIndex(spec *driver.Spec, name string) int {
	return slices.IndexFunc(spec.Columns, func(c format.Column) bool { return c.Name == name })
}
