package dump

import (
	"cmp"
	"fmt"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/pipeline"
	"aurora-sql/exec/reach"
	"aurora-sql/graph"
	"aurora-sql/internal/backend/ddl/option"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/sqlfront"
)

// No script can hold the state of a persistent query. A restored one comes by that again, by reading its inputs.

// start is where in a stream a query that says SINCE NOW began to read.
type start struct {
	reader   uint64
	position int64
	skipped  int64 // how many of the stream's dumped rows are from before that; set by recount
}

// findStarts lists those of each stream, in order.
func (d *dump) findStarts() {
	d.starts = map[uint64][]*start{}
	for _, r := range d.objects {
		if d.Contents == nil || !r.IsPersistent() {
			continue
		}
		if plan, _, err := stored.Plan(r, d.Catalog); err == nil && plan.Since.Kind == graph.SinceNow { // warnOfRecomputing tells of an error
			for id, position := range stored.ReadFrom(r, stored.Since(r, plan)) {
				d.starts[id] = append(d.starts[id], &start{reader: r.ID, position: position})
			}
		}
	}
	for _, starts := range d.starts {
		slices.SortFunc(starts, func(a, b *start) int { return cmp.Compare(a.position, b.position) })
	}
}

// skippedRows writes the options that have a query's SINCE NOW mean what it did. Its inputs have been dumped by now.
func (d *dump) skippedRows(r *catalog.Relation) (options []string) {
	if len(d.starts) == 0 {
		return nil
	}
	for id := range r.Query.Starts {
		for _, s := range d.starts[id] {
			if s.reader == r.ID {
				options = append(options, option.SkippedRows+" = "+sqlfront.QuoteLiteral(fmt.Sprint(s.skipped, " ", qualified(d.Catalog.ByID(id)))))
			}
		}
	}
	slices.Sort(options)
	return options
}

// warnOfRecomputing names a persistent query whose state the restored inputs may not give again.
func (d *dump) warnOfRecomputing(r *catalog.Relation) {
	if d.Contents == nil {
		return
	}
	query, err := stored.Query(r, d.Catalog)
	if err != nil {
		d.warn(`%s "%s" cannot be restored: %v`, r.Kind, r.Label(), err)
	} else if cause := d.whyDifferent(r, query); cause != "" {
		d.warn(`the results of %s "%s" may differ after a restore, because %s`, r.Kind, r.Label(), cause)
	}
}

func (d *dump) whyDifferent(r *catalog.Relation, query pipeline.Query) string {
	horizon := reach.Before(query.Graph, query.Graph.Output())
	switch {
	case r.IsStream() && horizon.Bounded && !horizon.Stateful: // it has what it has sent, and holds nothing more
		return ""
	case slices.ContainsFunc(query.Graph.Boxes, scansCommitTime):
		return "it reads _time, which will be that of the restore"
	case slices.ContainsFunc(query.Graph.Boxes, drawsAnew):
		return "it draws random numbers"
	case query.Since.Kind == graph.SinceAgo:
		return "its SINCE counts from the restore"
	case r.Query.Kept != nil:
		return "it has kept rows of the query that it replaced"
	}
	switch expired, changed := d.Contents.Unrepeatable(r, query); {
	case expired != "":
		return fmt.Sprintf(`history of "%s" that it has read has expired`, expired)
	case changed != "":
		return fmt.Sprintf(`"%s" has changed since it looked rows up there`, changed)
	}
	return ""
}

func drawsAnew(box *graph.Box) bool {
	sample, isSample := box.Spec.(*graph.Sample)
	return reach.IsRandom(box.Spec) || isSample && !sample.Repeatable
}

func scansCommitTime(box *graph.Box) bool {
	scan, ok := box.Spec.(*graph.Scan)
	return ok && slices.Contains(scan.Columns, graph.CommitTime)
}
