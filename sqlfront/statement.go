package sqlfront

import pg "github.com/pganalyze/pg_query_go/v5"

// Statement is one of *Query, *Insert, *LiteralInsert, *CreateStream, *CreateView, *CreateTable, *CreateConnector,
// *CreateIndex, *CreateBlock, *SetSecret, *Alter, *Rename, *AlterOwner, *GrantOnStreams, *Drop, *Comment, *Advance, *Backup, *Dump, *RestoreDocument, *Declare, *Fetch,
// *Copy, *Prepare, *Explain, *Show, *ShowCreate and *Plain.
type Statement interface {
	// SQL returns the statement as it was written, without its semicolon.
	SQL() string
	statement()
}

// Source is a stretch of the client's text.
type Source struct {
	Text     string
	Location int32 // the byte offset at which Text starts
}

// SQL returns the text.
func (s Source) SQL() string { return s.Text }

func (Source) statement() {}

// Plain is a statement to which the dialect adds nothing.
type Plain struct {
	Source
	Node *pg.Node
}

// Insert is an INSERT.
type Insert struct {
	Source
	Stmt *pg.InsertStmt
	// Query holds Stmt.SelectStmt, be it a SELECT or VALUES, and is nil for DEFAULT VALUES. Its
	// Source is that of the whole statement.
	Query *Query
}

// Option is an item of WITH (…) or SET (…).
type Option struct {
	Name string
	// Value is nil for a name alone. A bare word, such as a column's name, is a string constant.
	Value *pg.Node
	// Text is the value of a constant or bare word, and the source of any other expression.
	Text string
	// Secret is set, in place of Value, for SECRET name. Only sources and sinks take that.
	Secret *pg.RangeVar
	// IsName says that a source's or a sink's option has a name for its value, where a string might be.
	IsName   bool
	Location int32
}

// CreateStream is CREATE STREAM, with one of Columns, OfType and Query.
type CreateStream struct {
	Source
	Name                   *pg.RangeVar
	OrReplace, IfNotExists bool
	Options                []Option
	Columns                []Column
	Constraints            []Constraint // in the order written, with those of the columns
	OfType                 *pg.TypeName
	Query                  *Query
	ColumnNames            []string // given to the columns of Query
	NoData                 bool
}

// CreateView is CREATE VIEW or CREATE MATERIALIZED VIEW.
type CreateView struct {
	Source
	Name                                 *pg.RangeVar
	Materialized, OrReplace, IfNotExists bool
	Options                              []Option
	Query                                *Query
	ColumnNames                          []string
	NoData                               bool
}

// Alter changes a stored relation with SET (…) and other actions, or resumes its query.
type Alter struct {
	Source
	Kind     ObjectKind
	Name     *pg.RangeVar
	IfExists bool
	Set      []Option
	Actions  []Action
	Reset    []Option       // they have no values
	Resume   bool           // stands alone
	Pause    bool           // of a source or a sink; stands alone
	Refresh  bool           // of a source; stands alone
	Tables   []*pg.RangeVar // to refresh, or nil for all
}

// AlterOwner is ALTER kind name OWNER TO role.
type AlterOwner struct {
	Source
	Kind     ObjectKind
	Name     *pg.RangeVar
	IfExists bool
	Owner    *pg.RoleSpec
}

// GrantOnStreams is a GRANT or a REVOKE with ON and a kind of object that PostgreSQL lacks, where Stmt has ON TABLE.
type GrantOnStreams struct {
	Source
	Kind ObjectKind
	Stmt *pg.GrantStmt
}

// Drop is the DROP of a kind of object that PostgreSQL lacks.
type Drop struct {
	Source
	Kind              ObjectKind
	Names             []*pg.RangeVar
	IfExists, Cascade bool
}

// Comment is COMMENT ON a kind of object that PostgreSQL lacks. An empty comment, like NULL, removes it.
type Comment struct {
	Source
	Kind    ObjectKind
	Name    *pg.RangeVar
	Comment string
}

// Advance is ADVANCE STREAM name TO time.
type Advance struct {
	Source
	Name *pg.RangeVar
	To   *pg.Node
}

// Backup is BACKUP TO STDOUT.
type Backup struct{ Source }

// Dump is DUMP [SCHEMA] TO STDOUT.
type Dump struct {
	Source
	SchemaOnly bool
}

// RestoreDocument is RESTORE DOCUMENT 'json'.
type RestoreDocument struct {
	Source
	JSON string
}

// Declare is DECLARE … CURSOR FOR query.
type Declare struct {
	Source
	Name                 string
	Hold, Scroll, Binary bool
	Query                *Query
}

// Fetch is FETCH or MOVE.
type Fetch struct {
	Source
	Stmt    *pg.FetchStmt
	Timeout *pg.Node // nil if absent
}

// Copy is COPY in either direction.
type Copy struct {
	Source
	Stmt    *pg.CopyStmt
	Query   *Query   // of COPY (query), else nil
	Options []Option // Stmt.Options; the Value of a list of columns is a List, and of * an A_Star
}

// Prepare is PREPARE name [(types)] AS statement.
type Prepare struct {
	Source
	Name      string
	Types     []*pg.TypeName
	Statement Statement
}

// ObjectKind is a kind of relation, as SQL spells it.
type ObjectKind string

// The kinds of relation.
const (
	Stream           ObjectKind = "STREAM"
	View             ObjectKind = "VIEW"
	MaterializedView ObjectKind = "MATERIALIZED VIEW"
	Table            ObjectKind = "TABLE"
	Sequence         ObjectKind = "SEQUENCE"
	DataSource       ObjectKind = "SOURCE"
	DataSink         ObjectKind = "SINK"
	Secret           ObjectKind = "SECRET"
)

// Explain is EXPLAIN of a statement, or else of the persistent query with a Kind and a Name.
type Explain struct {
	Source
	Analyze   bool
	Format    string // text, json or dot
	Statement Statement
	Kind      ObjectKind
	Name      *pg.RangeVar
}

// Show is SHOW STREAMS or SHOW QUERIES.
type Show struct {
	Source
	What string // streams or queries
}

// ShowCreate is SHOW CREATE kind name.
type ShowCreate struct {
	Source
	Kind ObjectKind
	Name *pg.RangeVar
}
