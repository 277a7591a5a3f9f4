package database

import (
	"cmp"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/backend/pgcatalog"
	"aurora-sql/internal/storage/retention"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/explain"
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
	}, fillStreams},
	"aurora.queries": {[]graph.Column{
		column("id", types.Int8), column("name", types.Text), column("pid", types.Int4), column("sql", types.Text),
		column("state", types.Text), column("position", types.Int8), column("lag", types.Int8),
		column("waiting_for", types.Text), column("state_bytes", types.Int8), column("late_rows", types.Int8),
		column("error_rows", types.Int8), column("shed_rows", types.Int8), column("utility", types.Float8),
		column("last_error", types.Text), column("delay", types.Interval), column("on_error", types.Text),
		column("failing_rows", types.Int8),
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
		column("reason", types.Text), column("detail", types.Text), column("data", types.Text),
	}, fillRejects},
	"aurora.connectors": {[]graph.Column{
		column("name", types.Text), column("kind", types.Text), column("state", types.Text), column("rows", types.Int8),
		column("lag", types.Int8), column("last_error", types.Text), column("error_rows", types.Int8),
	}, fillConnectors},
}

func systemViewColumns(schema, name string) []graph.Column {
	if schema != catalog.AuroraSchema {
		return pgcatalog.Columns(schema, name)
	}
	return systemViews[schema+"."+name].columns
}

// SystemReader returns the function that gives a query the present rows of the views that describe the
// server, as far as a session may see them.
func (db *Database) SystemReader(query *graph.Graph, as *pgcatalog.Catalog, zone *datetime.Zone) func(*graph.System) []*train.Train {
	return func(scan *graph.System) []*train.Train {
		view, ok := systemViews[scan.Name]
		if !ok {
			return as.Read(scan, query)
		}
		rows := &systemRows{wanted: scan.Columns}
		for _, column := range scan.Columns {
			rows.Columns = append(rows.Columns, train.NewVector(view.columns[column].Type))
		}
		view.fill(rows, db.Viewer(as.Snapshot, as.Role, zone))
		return []*train.Train{&rows.Train}
	}
}

// systemRows keeps only the columns that a query reads.
type systemRows struct {
	train.Train
	wanted []int
}

func (r *systemRows) add(values ...train.Value) {
	for i, column := range r.wanted {
		r.Columns[i].AppendValue(values[column])
	}
	r.Len++
}

func number[T int | int32 | int64](n T) train.Value { return train.Value{Int: int64(n)} }

func textOrNull(text string) train.Value { return train.Value{Text: text, Null: text == ""} }

func fillStreams(rows *systemRows, v Viewer) {
	for _, s := range v.Streams() {
		// Watermarks are text because each has the type of its stream's time column.
		watermark := train.Value{Text: codec.Format(s.Watermark, v.Zone), Null: s.Watermark.Null}
		period := s.Relation.Options.Retention
		rows.add(train.Text(s.Relation.Name), train.Text(string(s.Relation.Kind)), train.Text(s.Relation.TimeName()),
			number(s.Rows), number(s.Bytes), watermark, train.Value{Interval: period.Interval(), Null: period == retention.Off})
	}
}

func fillQueries(rows *systemRows, v Viewer) {
	for _, q := range v.Queries() {
		stateBytes := int64(0)
		for _, meter := range q.Meters {
			stateBytes += meter.StateBytes
		}
		utility := train.Value{Float: q.Utility, Null: !q.HasUtility}
		delay := train.Value{Interval: datetime.Interval{Micros: max(q.Delay, q.OutputDelay)}}
		rows.add(number(q.ID), textOrNull(q.Name), train.Value{Int: int64(q.PID), Null: q.PID == 0}, train.Text(q.SQL),
			train.Text(q.State()), number(q.Position), number(q.Lag), textOrNull(q.WaitingFor), number(stateBytes),
			number(q.LateRows), number(q.ErrorRows), number(q.ShedRows), utility, textOrNull(cmp.Or(q.Failure, q.RowFailure)), delay,
			train.Text(q.OnError()), number(q.FailingRows))
	}
}

func fillBoxes(rows *systemRows, v Viewer) {
	for _, q := range v.queriesWithGraphs() {
		for id, modifier := range explain.Modifiers(q.Graph, v.Zone) {
			meter := q.Meters[id]
			costPerRow := train.Value{Float: float64(meter.Nanos) / float64(max(meter.RowsIn, 1))}
			rows.add(number(q.ID), number(id), train.Text(q.Graph.Boxes[id].Spec.Kind()), train.Text(modifier),
				number(meter.RowsIn), number(meter.RowsOut), costPerRow, number(meter.StateBytes),
				train.Value{Float: float64(meter.RowsOut) / float64(max(meter.RowsIn, 1)), Null: meter.RowsIn == 0})
		}
	}
}

func fillArcs(rows *systemRows, v Viewer) {
	for _, q := range v.queriesWithGraphs() {
		for _, arc := range q.Graph.Arcs() {
			queued := number(q.Meters[arc.FromBox].Queued)
			rows.add(number(q.ID), number(arc.FromBox), number(arc.FromPort), number(arc.ToBox), number(arc.ToPort), queued)
		}
	}
}

func fillRejects(rows *systemRows, v Viewer) {
	for _, r := range v.Rejects() {
		rows.add(number(r.Time), textOrNull(r.Relation), textOrNull(r.Query), train.Text(string(r.Reason)),
			train.Text(r.Detail), train.Text(r.Data))
	}
}

func fillConnectors(rows *systemRows, v Viewer) {
	for _, c := range v.Connectors() {
		kind := string(c.Relation.Connector.Driver) + " " + string(c.Relation.Kind)
		rows.add(train.Text(c.Relation.Name), train.Text(kind), train.Text(string(c.State)), number(c.Rows),
			number(c.Lag), textOrNull(c.LastError), number(c.Skipped))
	}
}
