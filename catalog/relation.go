package catalog

import (
	"maps"
	"slices"
	"strings"

	"aurora-sql/catalog/qos"
	"aurora-sql/internal/storage/retention"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/types"
)

// Kind says what a relation is. The values are stored.
type Kind string

// The kinds of relation.
const (
	Stream           Kind = "stream"
	DerivedStream    Kind = "derived stream"
	View             Kind = "view"
	Table            Kind = "table"
	MaterializedView Kind = "materialized view"
	Source           Kind = "source"
	Sink             Kind = "sink"
)

// CommitTimeName is the hidden column of every stream that holds the time of a row's commit.
const CommitTimeName = "_time"

// TableOIDName is the hidden column of each table of pg_catalog that holds the table's OID.
const TableOIDName = "tableoid"

// ByCommitTime is the Time of a stream that has no event time.
const ByCommitTime = -1

// Relation is the definition of a named object. Once in a Snapshot it is never changed.
type Relation struct {
	ID      uint64   `json:"id"`
	Schema  string   `json:"schema"`
	Name    string   `json:"name"`
	Kind    Kind     `json:"kind"`
	Columns []Column `json:"columns"`
	Dropped []int    `json:"dropped,omitempty"` // the numbers of the columns that have been dropped, in order
	Comment string   `json:"comment,omitempty"`
	// Unpopulated keeps clients from reading a materialized view, from WITH NO DATA until REFRESH. Its query runs all the same.
	Unpopulated bool `json:"unpopulated,omitempty"`
	// Unlogged is only recorded. Such a relation is as durable as any.
	Unlogged bool `json:"unlogged,omitempty"`
	// OnCommit is set on a temporary table that does not keep its rows.
	OnCommit OnCommit `json:"on_commit,omitempty"`
	// Of is the relation of which this is a part. See Snapshot.Parts.
	Of         uint64                `json:"of,omitempty"`
	Index      *IndexDefinition      `json:"index,omitempty"`
	Check      *CheckDefinition      `json:"check,omitempty"`
	ForeignKey *ForeignKeyDefinition `json:"foreign_key,omitempty"`
	Sequence   *SequenceDefinition   `json:"sequence,omitempty"`
	// Defined is the position of the commit that created the relation, or that last changed it incompatibly: see
	// IsCompatibleWith.
	Defined int64 `json:"defined,omitempty"`
	// NameReused is the last position at which a name that a rename has given it, or one of its columns, meant something else.
	NameReused int64 `json:"name_reused,omitempty"`
	// Shapes has the earlier column lists of a stream or a table, back to Defined, oldest first.
	Shapes []Shape `json:"shapes,omitempty"`
	// OnErrorChanges has the positions of the commits that changed a materialized view's on_error.
	OnErrorChanges []int64 `json:"on_error_changes,omitempty"`
	// Time is the column that orders a stream, or ByCommitTime.
	Time    int     `json:"time"`
	Options Options `json:"options"`
	// Query defines a view, a materialized view or a derived stream.
	Query *Query `json:"query,omitempty"`
	// Key is the columns of a table's primary key, if that IsClustered, or the columns by which a materialized view's rows are found.
	Key []int `json:"key,omitempty"`
	// Layout is set once the columns in the log are no longer just those above.
	Layout *Layout        `json:"layout,omitempty"`
	Former []FormerColumn `json:"former,omitempty"`
	// Connector is set on a source or a sink.
	Connector *Connector `json:"connector,omitempty"`
	// Mirror is set on a table that a source has created, and alone writes.
	Mirror *Mirror `json:"mirror,omitempty"`
	// RowType is the type that a stream was created OF.
	RowType uint64   `json:"row_type,omitempty"`
	Routine *Routine `json:"routine,omitempty"`
	// Enum is set on a type that has labels, where any other has columns.
	Enum *Enum `json:"enum,omitempty"`
	// SecretValue is that of a secret. Only a connector's driver is ever given it.
	SecretValue string `json:"secret_value,omitempty"`
}

// Column is a column of a relation.
type Column struct {
	ID        int        `json:"id,omitempty"` // 0 if it is the same as its number: see Relation.ColumnID
	Name      string     `json:"name"`
	Type      types.Type `json:"type"`
	Collation string     `json:"collation,omitempty"` // "" for that of the type
	NotNull   bool       `json:"not_null,omitempty"`
	Default   *Query     `json:"default,omitempty"` // its SQL is an expression
	Identity  *Identity  `json:"identity,omitempty"`
	// Generated is set on a column that is GENERATED ALWAYS. Its SQL is an expression.
	Generated *Query `json:"generated,omitempty"`
	Comment   string `json:"comment,omitempty"`
	// IsTime marks the columns of a stream that have a watermark. A derived one may have several.
	IsTime bool `json:"is_time,omitempty"`
	// Bound is set on a derived stream's column that came from window_start or window_end.
	Bound *WindowBound `json:"bound,omitempty"`
	// Backfill is the value of the rows stored before the column was added. See SetBackfill.
	Backfill []byte `json:"backfill,omitzero"`
	// Earlier has the slots in which a derived stream kept the column while it had other types.
	Earlier []int `json:"earlier,omitempty"`
	// Filled is the position of the commit that computed a table's column for every row, if one did. Before that it has no values.
	Filled int64 `json:"filled,omitempty"`
	Hints  Hints `json:"hints,omitzero"`
}

// WindowBound says which end of which windows a column holds.
type WindowBound struct {
	Window int   `json:"window"` // the same for two columns of a relation that bound the same windows
	IsEnd  bool  `json:"is_end,omitempty"`
	Size   int64 `json:"size"`
}

// Options are a relation's settings. Slack and MaxAhead are in the units of its time column, other times in microseconds.
type Options struct {
	Slack       int64  `json:"slack,omitempty"`
	HasSlack    bool   `json:"has_slack,omitempty"`    // it was declared, if only as 0
	IdleTimeout int64  `json:"idle_timeout,omitempty"` // 0 for off
	ClockZone   string `json:"clock_zone,omitempty"`   // the zone in which an event time of type timestamp is compared with the clock
	MaxAhead    int64  `json:"max_ahead,omitempty"`    // or NoMaxAhead, or ProportionalMaxAhead
	// ChoseCommitTime says that a derived stream was declared with _time as its event time, though it may have other
	// timestamps.
	ChoseCommitTime bool             `json:"chose_commit_time,omitempty"`
	Retention       retention.Period `json:"retention,omitzero"`
	MaxBytes        int64            `json:"max_bytes,omitempty"` // 0 for no cap
	Quality         qos.Spec         `json:"quality,omitzero"`
	Lookups         Lookups          `json:"lookups,omitempty"`
	ChangeRetention retention.Period `json:"change_retention,omitzero"`
	CheckOption     CheckOption      `json:"check_option,omitempty"`
	// SkipErrors makes a materialized view leave out the rows that fail. Otherwise reading it gives their error.
	SkipErrors bool       `json:"skip_errors,omitempty"`
	Unique     Uniqueness `json:"unique,omitzero"`
	Hints      Hints      `json:"hints,omitzero"`
}

// OnError is SkipErrors as the option on_error spells it.
func (o Options) OnError() string {
	if o.SkipErrors {
		return "skip"
	}
	return "fail"
}

// The values of MaxAhead that are not lengths of time.
const (
	NoMaxAhead = -1
	// ProportionalMaxAhead is the default where time is an integer. The step depends on the size of the watermark.
	ProportionalMaxAhead = -2
)

// Query is a stored SELECT or expression, with all that it takes to translate it in the same way again.
type Query struct {
	SQL      string      `json:"sql"`
	TimeZone string      `json:"time_zone"`
	Style    codec.Style `json:"style,omitzero"` // in which a persistent query or a source casts values to text
	// Format1 marks a query from storage format 1 that keeps that format's rules of evaluation. See builtin.Env.
	Format1 bool     `json:"format_1,omitempty"`
	Path    []string `json:"path,omitzero"` // only in a query of storage format 1
	Bindings
	// Starts has, for each stream that a persistent query reads, its first retained position when the query was
	// created.
	Starts map[uint64]int64 `json:"starts,omitempty"`
	// Generation counts the queries that this one has replaced. The relation's output up to Position is theirs.
	Generation int64 `json:"generation,omitempty"`
	// Position and Time are those of the newest commit when it was created.
	Position int64 `json:"position"`
	Time     int64 `json:"time"`
	// Contents is the position of the commit that created the query, if that commit also changed tables, replaced views
	// or changed an on_error. The query starts with those changes: see ContentsAt.
	Contents int64 `json:"contents,omitempty"`
	// LookedUp has, for each table that an earlier generation looked up, the position from which this query replays the
	// table's changes.
	LookedUp map[uint64]int64 `json:"looked_up,omitempty"`
	// Rebuilt says that the query's SINCE NOW was resolved for an earlier generation, and that Starts has the positions
	// that it meant then.
	Rebuilt  bool         `json:"rebuilt,omitempty"`
	Handover *Handover    `json:"handover,omitempty"`
	Kept     *KeptWindows `json:"kept,omitempty"`
	// Failures says when the earlier generations of a materialized view could not be looked up, in order.
	Failures []Failure `json:"failures,omitempty"`
}

// Text gives the SQL, or "" for a nil Query.
func (q *Query) Text() string {
	if q == nil {
		return ""
	}
	return q.SQL
}

// IsLockable reports whether LOCK applies to it.
func (r *Relation) IsLockable() bool { return r.Kind == Table || r.Kind == View || r.IsStream() }

// IsStream is true of input streams and derived ones.
func (r *Relation) IsStream() bool { return r.Kind == Stream || r.Kind == DerivedStream }

// Keyword is what statements call the relation.
func (r *Relation) Keyword() string {
	return strings.ToUpper(strings.TrimPrefix(string(r.Kind), "derived "))
}

// HasContents is true of tables and materialized views, whose rows come and go.
func (r *Relation) HasContents() bool { return r.Kind == Table || r.Kind == MaterializedView }

// IsStored reports whether the relation's rows are stored in the log.
func (r *Relation) IsStored() bool { return r.IsStream() || r.HasContents() }

// IsPersistent reports whether a running query fills the relation.
func (r *Relation) IsPersistent() bool { return r.IsStored() && r.Query != nil }

// Copy returns a definition that may be changed, columns included.
func (r *Relation) Copy() *Relation {
	changed := *r
	changed.Columns = slices.Clone(r.Columns)
	return &changed
}

// CopyWithQuery is Copy for a change to the relation's query too.
func (r *Relation) CopyWithQuery() *Relation {
	changed, query := r.Copy(), *r.Query
	changed.Query, query.Starts = &query, maps.Clone(query.Starts)
	return changed
}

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
