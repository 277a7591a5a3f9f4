package sqlfront

import pg "github.com/pganalyze/pg_query_go/v5"

// Query is a SELECT, VALUES or TABLE with its streaming constructs. Its Text includes the closing
// clauses, and ParseQuery reads it back.
type Query struct {
	Source
	Select *pg.SelectStmt

	Emit  *Emit // each closing clause is nil if absent
	Since *Since
	For   *For

	constructs
}

// constructs holds the streaming windows and joins, for which PostgreSQL's tree has no place, by the node that each
// belongs to.
type constructs struct {
	windows map[*pg.SelectStmt]*Window
	joins   map[*pg.JoinExpr]*Join
}

func (c constructs) any() bool { return len(c.windows)+len(c.joins) > 0 }

// Window returns the streaming window of any SELECT within the query, or nil. Named windows stay
// in the SELECT's WindowClause.
func (q *Query) Window(of *pg.SelectStmt) *Window { return q.windows[of] }

// Join returns the streaming part of any join within the query, or nil if it is a plain one.
func (q *Query) Join(of *pg.JoinExpr) *Join { return q.joins[of] }

// HasClosingClause reports whether the query has EMIT CHANGES, SINCE or FOR.
func (q *Query) HasClosingClause() bool { return q.Emit != nil || q.Since != nil || q.For != nil }

// Emit is EMIT CHANGES [WITH PROGRESS].
type Emit struct {
	Progress      bool
	Location, End int32
}

// SinceKind says where a query's input starts.
type SinceKind uint8

// The forms of SINCE.
const (
	SinceBeginning SinceKind = iota + 1
	SinceNow
	SinceAgo
	SincePosition
)

// Since is a SINCE clause.
type Since struct {
	Kind          SinceKind
	Value         *pg.Node // the duration of SinceAgo or the position of SincePosition
	Location, End int32
}

// For is FOR d.
type For struct {
	Duration *pg.Node
	Location int32
}

// WindowKind is the word after WINDOW.
type WindowKind string

// The kinds of window.
const (
	Tumble   WindowKind = "TUMBLE"
	Slide    WindowKind = "SLIDE"
	Session  WindowKind = "SESSION"
	XSection WindowKind = "XSECTION"
	Resample WindowKind = "RESAMPLE"
	WSort    WindowKind = "WSORT"
)

// Window is WINDOW kind (options). No option appears twice; which of them suit the kind is for
// the planner to say.
type Window struct {
	Kind     WindowKind
	Options  []WindowOption
	Location int32
}

// WindowOption is one option of a window.
type WindowOption struct {
	// Name is SIZE, ADVANCE, GAP, UNTIL, TIMEOUT, EVERY, WITHIN, SLACK, EARLY, TIME ZONE, OFFSET
	// or FILL.
	Name     string
	Value    *pg.Node // nil for EARLY, and only then
	Rows     bool     // the value is followed by ROWS, which only SIZE and ADVANCE allow
	Location int32
}

// Option returns the option with the given upper-case name, or nil.
func (w *Window) Option(name string) *WindowOption {
	for i := range w.Options {
		if w.Options[i].Name == name {
			return &w.Options[i]
		}
	}
	return nil
}

// JoinKind is the word before [LEFT] JOIN.
type JoinKind uint8

// The kinds of join.
const (
	OrdinaryJoin JoinKind = iota // has WITHIN only
	AsOfJoin
	ResampleJoin // always has WITHIN
	LookupJoin
)

// Join is the streaming part of a join. If the join has no ON, its JoinExpr has no Quals.
type Join struct {
	Kind     JoinKind
	Within   *pg.Node // nil if absent
	Location int32    // of ASOF, RESAMPLE, LOOKUP or else JOIN
}
