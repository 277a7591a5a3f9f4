package sysview

import (
	"cmp"

	"aurora-sql/catalog"
	"aurora-sql/internal/storage/retention"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/translate/explain"
)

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
			number(s.Rows), number(s.Bytes), watermark, train.Value{Interval: period.Interval(), Null: period == retention.Off},
			number(s.Duplicates), train.Text(s.Relation.Schema))
	}
}

func fillQueries(rows *systemRows, v Viewer) {
	for _, q := range v.Queries() {
		stateBytes := int64(0)
		for _, meter := range q.Meters {
			stateBytes += meter.StateBytes
		}
		written := cmp.Or(q.Relation, &catalog.Relation{})
		utility := train.Value{Float: q.Utility, Null: !q.HasUtility}
		delay := train.Value{Interval: datetime.Interval{Micros: max(q.Delay, q.OutputDelay)}}
		rows.add(number(q.ID), textOrNull(written.Name), train.Value{Int: int64(q.PID), Null: q.PID == 0}, train.Text(q.SQL),
			train.Text(q.State()), number(q.Position), number(q.Lag), textOrNull(q.WaitingFor), number(stateBytes),
			number(q.LateRows), number(q.ErrorRows), number(q.ShedRows), utility, textOrNull(cmp.Or(q.Failure, q.RowFailure)), delay,
			train.Text(q.OnError()), number(q.FailingRows), textOrNull(written.Schema))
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
		relation := cmp.Or(v.Catalog.Labelled(r.Relation), &catalog.Relation{Name: r.Relation})
		rows.add(number(r.Time), textOrNull(relation.Name), textOrNull(r.Query), train.Text(string(r.Reason)),
			train.Text(r.Detail), train.Text(r.Data), textOrNull(relation.Schema))
	}
}

func fillConnectors(rows *systemRows, v Viewer) {
	for _, c := range v.Connectors() {
		kind := string(c.Relation.Connector.Driver) + " " + string(c.Relation.Kind)
		rows.add(train.Text(c.Relation.Name), train.Text(kind), train.Text(string(c.State)), number(c.Rows),
			number(c.Lag), textOrNull(c.LastError), number(c.Skipped), number(c.Bytes), number(c.Failures), train.Text(c.Relation.Schema))
	}
}

func fillSecrets(rows *systemRows, v Viewer) {
	users := map[uint64]int{}
	for _, c := range v.Catalog.Connectors() {
		for _, id := range c.Connector.Secrets() {
			users[id]++
		}
	}
	for _, secret := range v.Catalog.Secrets() {
		if v.Catalog.MayInspect(v.Role, secret) {
			owner := v.Catalog.Policy().Name(v.Catalog.Owner(secret))
			rows.add(train.Text(secret.Name), train.Text(owner), number(users[secret.ID]), textOrNull(secret.Comment), train.Text(secret.Schema))
		}
	}
}
