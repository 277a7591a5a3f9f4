// Package sink keeps a table of PostgreSQL filled from a stream, a table or a view.
//
// Each transaction in the target has whole commits of ours, and moves the sink's row in a table of progress from the mark that
// they follow to the one that they reach. The target therefore knows what it has, whichever end has crashed or been restored,
// and a transaction that finds another mark than it expects writes nothing.
package sink

import (
	"context"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/postgres/connect"
	"aurora-sql/sqlfront"
)

// Sink is the sink of the kind postgres.
var Sink = &driver.Sink{
	End: driver.End{
		Options: connect.Options(
			driver.Option{Name: "table", Type: driver.Text, HasNames: true, Required: true, Fixed: true,
				Doc: "The table to fill, named as in SQL, with its schema or without. It is created if it does not exist."},
			driver.KeyOption,
			driver.FieldNamesOption,
		),
		Validate: validate,
		Probe:    probe,
		IsLocal:  connect.IsLocal,
		Clean:    clean,
	},
	DeletesByKey: true,
	Run:          run,
}

// tableName reads the option table. The schema is empty if that has none.
func tableName(options driver.Options) (schema, name string, err error) {
	parts, ok := sqlfront.SplitNames(options.Text("table"), ".")
	switch {
	case !ok || len(parts) == 0 || len(parts) > 2:
		return "", "", driver.InvalidOption("table", "must be the name of a table").
			WithHint(`Write it as in SQL, such as totals, reports.totals or "Daily totals".`)
	case parts[len(parts)-1] == progressTable:
		return "", "", driver.InvalidOption("table", "cannot be %s, in which sinks keep their positions", progressTable)
	case len(parts) == 1:
		return "", parts[0], nil
	}
	return parts[0], parts[1], nil
}

func validate(spec *driver.Spec) error {
	if _, _, err := tableName(spec.Options); err != nil {
		return err
	}
	if len(spec.Columns) == 0 {
		return sqlerr.Unsupported("writing rows that have no columns to PostgreSQL")
	}
	return connect.Validate(spec)
}

func probe(ctx context.Context, spec *driver.Spec) (findings driver.Findings, _ error) {
	t, err := open(ctx, spec)
	if err != nil {
		return findings, err
	}
	defer t.close()
	if err := t.check(ctx); err != nil || !t.exists() {
		return findings, err
	}
	if mark, err := t.readMark(ctx, ""); err != nil || mark != nil { // the rows are the sink's own
		return findings, err
	}
	isEmpty, isKnown, err := t.isEmpty(ctx)
	if isKnown && !isEmpty {
		detail := "They stay, and the sink adds its own."
		if len(spec.Key) > 0 {
			detail = "The sink overwrites those that have its keys, and leaves the others."
		}
		findings.Notices = append(findings.Notices, sqlerr.New(sqlerr.SuccessfulCompletion, "table %s already has rows", t.shown()).
			WithDetail("%s", detail).WithHint("For an exact copy, empty the table before you create the sink."))
	}
	return findings, err
}

// clean removes the sink's position, and leaves its rows.
func clean(ctx context.Context, spec *driver.Spec) error {
	t, err := open(ctx, spec)
	if sqlerr.Is(err, sqlerr.InvalidCatalogName) || sqlerr.Is(err, sqlerr.InvalidSchemaName) {
		return nil // the position has gone with its database or its schema
	} else if err != nil {
		return err
	}
	defer t.close()
	return t.forgetMark(ctx)
}
