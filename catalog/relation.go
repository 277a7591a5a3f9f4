package catalog

import (
	"slices"

	"aurora-sql/internal/types"
)

// Kind says what a relation is. The values are stored.
type Kind string

// The kinds of relation.
const (
	Stream        Kind = "stream"
	DerivedStream Kind = "derived stream"
	View          Kind = "view"
)

// CommitTimeName is the hidden column of every stream that holds the time of a row's commit.
const CommitTimeName = "_time"

// ByCommitTime is the Time of a stream that has no event time.
const ByCommitTime = -1

// Relation is the definition of a named object. Once in a Snapshot it is never changed.
type Relation struct {
	ID      uint64   `json:"id"`
	Name    string   `json:"name"`
	Kind    Kind     `json:"kind"`
	Columns []Column `json:"columns"`
	Comment string   `json:"comment,omitempty"`
	// Time is the column that orders a stream, or ByCommitTime.
	Time    int     `json:"time"`
	Options Options `json:"options"`
	// Query defines a view or a derived stream.
	Query *Query `json:"query,omitempty"`
}

// Column is a column of a relation.
type Column struct {
	Name    string     `json:"name"`
	Type    types.Type `json:"type"`
	NotNull bool       `json:"not_null,omitempty"`
	Default string     `json:"default,omitempty"` // an expression in SQL
	Comment string     `json:"comment,omitempty"`
	// IsTime marks the columns of a stream that have a watermark. A derived one may have several.
	IsTime bool `json:"is_time,omitempty"`
	// Bound is set on a derived stream's column that came from window_start or window_end.
	Bound *WindowBound `json:"bound,omitempty"`
}

// WindowBound says which end of which windows a column holds.
type WindowBound struct {
	Window int   `json:"window"` // the same for two columns of a relation that bound the same windows
	IsEnd  bool  `json:"is_end,omitempty"`
	Size   int64 `json:"size"`
}

// Options are a stream's settings. Slack is in the units of its time column, the rest in microseconds.
type Options struct {
	Slack       int64 `json:"slack,omitempty"`
	IdleTimeout int64 `json:"idle_timeout,omitempty"` // 0 for off
	MaxAhead    int64 `json:"max_ahead,omitempty"`
	Retention   int64 `json:"retention,omitempty"`
}

// Query is a stored SELECT, with all that it takes to translate it to the same graph again.
type Query struct {
	SQL      string   `json:"sql"`
	TimeZone string   `json:"time_zone"`
	Uses     []uint64 `json:"uses,omitempty"` // the relations that it names
	// Position and Time are those of the newest commit when it was created.
	Position int64 `json:"position"`
	Time     int64 `json:"time"`
}

// IsStream is true of input streams and derived ones.
func (r *Relation) IsStream() bool { return r.Kind == Stream || r.Kind == DerivedStream }

// ColumnIndex finds a column by name, or gives -1.
func (r *Relation) ColumnIndex(name string) int {
	return slices.IndexFunc(r.Columns, func(c Column) bool { return c.Name == name })
}

// Types lists the types of the columns.
func (r *Relation) Types() []types.Type {
	list := make([]types.Type, len(r.Columns))
	for i, column := range r.Columns {
		list[i] = column.Type
	}
	return list
}

// TimeKind is the kind of the column that orders a stream.
func (r *Relation) TimeKind() types.Kind {
	if r.Time == ByCommitTime {
		return types.Timestamptz
	}
	return r.Columns[r.Time].Type.Kind
}

// TimeName is the name of the column that orders a stream.
func (r *Relation) TimeName() string {
	if r.Time == ByCommitTime {
		return CommitTimeName
	}
	return r.Columns[r.Time].Name
}
