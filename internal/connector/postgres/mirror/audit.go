package mirror

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
)

// baseline is what the catalog said of a table when its mirror was last known to be right. It is stored.
type baseline struct {
	OID     uint32             `json:"oid"`
	Columns []string           `json:"columns"`          // the number and the type of each that is mirrored
	Labels  []string           `json:"labels,omitempty"` // of their enums
	Fields  []string           `json:"fields,omitempty"` // of their composite types
	Leaves  map[uint32]history `json:"leaves"`
}

// baselineOf needs a table that its mirror fits.
func baselineOf(t *table) *baseline {
	b := &baseline{OID: t.upstream.OID, Leaves: map[uint32]history{}}
	for _, ours := range t.Columns {
		theirs := t.upstream.column(ours.Name)
		b.Columns, b.Labels = append(b.Columns, fmt.Sprint(theirs.Number, theirs.Declared)), append(b.Labels, theirs.Labels...)
		b.Fields = append(b.Fields, theirs.Fields...)
	}
	slices.Sort(b.Labels)
	b.Labels = slices.Compact(b.Labels)
	for _, m := range t.upstream.leaves() {
		b.Leaves[m.OID] = m.history
	}
	return b
}

// audit looks up some tables that are not stopped, and gives setbacks for those that cannot go on as they are. It also gives
// the end of the WAL.
func (s *session) audit(ctx context.Context, tables []*table) (flushed lsn, err error) {
	if flushed, err = queryOne[lsn](ctx, s, "SELECT pg_current_wal_flush_lsn() - '0/0'"); err != nil {
		return 0, err
	}
	found, err := s.describe(ctx, namesOf(tables))
	if err != nil {
		return 0, err
	}
	var all setbacks
	for _, t := range tables {
		t.upstream, t.auditedAt = found[nameOf(t.Relation)], flushed
		if cause := s.whyStop(t); cause != nil {
			all = append(all, setback{table: t, stop: cause})
			continue
		}
		if t.isPending() {
			continue
		}
		now := baselineOf(t)
		switch reason, err := s.whyCopy(ctx, t, now); {
		case err != nil:
			return 0, err
		case reason != "":
			all = append(all, setback{table: t, reason: reason})
		case !reflect.DeepEqual(now, t.Baseline):
			t.Baseline, t.unsaved = now, true
		}
	}
	if all != nil {
		return 0, all
	}
	return flushed, nil
}

func namesOf(tables []*table) []name {
	return lists.Map(tables, func(t *table) name { return nameOf(t.Relation) })
}

// whyStop says why a table cannot be mirrored without the user's help, or gives nil.
func (o *options) whyStop(t *table) *sqlerr.Error {
	u := t.upstream
	switch {
	case u == nil:
		return sqlerr.New(sqlerr.UndefinedTable, "%s has been dropped or renamed", nameOf(t.Relation)).
			WithHint("Take it out of the option tables, or bring it back in PostgreSQL.")
	case t.follows() && u.OID != t.Baseline.OID:
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "%s has been replaced by another table of that name", u.name)
	}
	if err := o.checkFit(u, t.Relation); err != nil {
		return err
	}
	if t.isPending() {
		return o.checkCopyable(u, t.Relation)
	}
	known := lists.Filter(u.leaves(), func(m member) bool { _, known := t.Baseline.Leaves[m.OID]; return known })
	if slices.ContainsFunc(known, func(m member) bool { return !m.Logged }) {
		return o.checkCopyable(u, t.Relation)
	}
	return o.checkPublished(u, t.Relation, known)
}

// whyCopy says how a table's rows may have changed without the stream's telling, or gives "".
func (s *session) whyCopy(ctx context.Context, t *table, now *baseline) (reason string, err error) {
	then, u := t.Baseline, t.upstream
	if !slices.Equal(then.Columns, now.Columns) {
		return "a column has been replaced, or given another type", nil
	}
	if !slices.Equal(then.Fields, now.Fields) {
		return "a composite type has been altered", nil
	}
	if slices.ContainsFunc(then.Labels, func(label string) bool { _, kept := slices.BinarySearch(now.Labels, label); return !kept }) {
		return "a value of an enum has been renamed", nil
	}
	for oid := range then.Leaves {
		if _, kept := now.Leaves[oid]; !kept {
			return "a partition has been detached or dropped", nil
		}
	}
	for _, m := range u.leaves() {
		switch was, known := then.Leaves[m.OID]; {
		case !known:
			if isBlank, err := s.isBlank(ctx, t, m); err != nil || !isBlank {
				return "a partition has been attached", err
			}
		case was.Attached != m.Attached:
			return "a partition has been attached again", nil
		case was.Published != m.Published:
			return "the publication has been altered", nil
		case was.File != m.File && was.Altered != m.Altered:
			return "it has been rewritten", nil
		case was.File != m.File && u.ViaRoot && u.Kind == partitionedTable: // such a publication does not tell of that
			return "a partition may have been truncated", nil
		}
	}
	return "", nil
}

// isBlank reports whether a new partition has had no rows, and the stream will have all that it gets.
func (s *session) isBlank(ctx context.Context, t *table, m member) (bool, error) {
	isPublished := s.checkPublished(t.upstream, t.Relation, []member{m}) == nil
	if m.Kind != plainTable || !m.Logged || !isPublished {
		return false, nil
	}
	return queryOne[bool](ctx, s, fmt.Sprintf("SELECT to_json(coalesce(pg_relation_size(%d) = 0, false))", m.OID))
}
