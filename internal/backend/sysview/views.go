// Package sysview is the system views of schema aurora, which show the engine at work: its streams, queries,
// boxes, rejected rows, connectors and secrets. A Viewer decides how much of that one role may see.
package sysview

import (
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/backend/pgcatalog"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// systemView is one of the relations of schema aurora.
type systemView struct {
	columns []graph.Column
	fill    func(rows *systemRows, v Viewer)
}

func column(name string, kind types.Kind) graph.Column {
	return graph.Column{Name: name, Type: kind.Type()}
}

var systemViews = map[string]systemView{
	"aurora.streams": {[]graph.Column{
		column("name", types.Text), column("kind", types.Text), column("time_column", types.Text),
		column("rows", types.Int8), column("bytes", types.Int8), column("watermark", types.Text), column("retention", types.Interval),
		column("duplicate_rows", types.Int8), column("schema", types.Text),
	}, fillStreams},
	"aurora.queries": {[]graph.Column{
		column("id", types.Int8), column("name", types.Text), column("pid", types.Int4), column("sql", types.Text),
		column("state", types.Text), column("position", types.Int8), column("lag", types.Int8),
		column("waiting_for", types.Text), column("state_bytes", types.Int8), column("late_rows", types.Int8),
		column("error_rows", types.Int8), column("shed_rows", types.Int8), column("utility", types.Float8),
		column("last_error", types.Text), column("delay", types.Interval), column("on_error", types.Text),
		column("failing_rows", types.Int8), column("schema", types.Text),
	}, fillQueries},
	"aurora.boxes": {[]graph.Column{
		column("query_id", types.Int8), column("id", types.Int4), column("kind", types.Text), column("modifier", types.Text),
		column("rows_in", types.Int8), column("rows_out", types.Int8), column("cost_ns", types.Float8), column("state_bytes", types.Int8),
		column("selectivity", types.Float8),
	}, fillBoxes},
	"aurora.arcs": {[]graph.Column{
		column("query_id", types.Int8), column("from_box", types.Int4), column("from_port", types.Int4),
		column("to_box", types.Int4), column("to_port", types.Int4), column("queued", types.Int8),
	}, fillArcs},
	"aurora.rejects": {[]graph.Column{
		column("time", types.Timestamptz), column("relation", types.Text), column("query", types.Text),
		column("reason", types.Text), column("detail", types.Text), column("data", types.Text), column("schema", types.Text),
	}, fillRejects},
	"aurora.connectors": {[]graph.Column{
		column("name", types.Text), column("kind", types.Text), column("state", types.Text), column("rows", types.Int8),
		column("lag", types.Int8), column("last_error", types.Text), column("error_rows", types.Int8),
		column("bytes", types.Int8), column("failures", types.Int8), column("schema", types.Text),
	}, fillConnectors},
	"aurora.secrets": {[]graph.Column{
		column("name", types.Text), column("owner", types.Text), column("connectors", types.Int4), column("comment", types.Text),
		column("schema", types.Text),
	}, fillSecrets},
}

// Columns returns the columns of a view of any system schema, or nil if there is no such view.
func Columns(schema, name string) []graph.Column {
	if schema != catalog.AuroraSchema {
		return pgcatalog.Columns(schema, name)
	}
	return systemViews[schema+"."+name].columns
}

// Definitions returns the columns of each view, by its name without the schema.
func Definitions() map[string][]graph.Column {
	views := map[string][]graph.Column{}
	for name, view := range systemViews {
		views[strings.TrimPrefix(name, catalog.AuroraSchema+".")] = view.columns
	}
	return views
}

// Read returns the current rows of a view, and false if the scan is not of a view of schema aurora.
func (v Viewer) Read(scan *graph.System) (*train.Train, bool) {
	view, ok := systemViews[scan.Name]
	if !ok {
		return nil, false
	}
	rows := &systemRows{wanted: scan.Columns}
	for _, column := range scan.Columns {
		rows.Columns = append(rows.Columns, train.NewVector(view.columns[column].Type))
	}
	view.fill(rows, v)
	return &rows.Train, true
}
