// Package drawing is the box-and-arrow form of SQL, which the editor shows and changes.
//
// A drawing stays at the level of text: a box holds fragments of SQL as its author typed them. Open
// splits SQL into boxes, Plan writes boxes as SQL with a common table expression for each, and Check
// has the translator type that same SQL a box at a time. None of them changes the database.
package drawing

// Drawing is a network: a root sheet, and a sheet for the inside of each superbox.
type Drawing struct {
	Root   string  `json:"root"` // the ID of a sheet
	Sheets []Sheet `json:"sheets"`
}

// Sheet is one level of a network. Any but the root deploys as a superbox of the sheet's name, or,
// if it has several outlets, as one named sheet_outlet for each.
type Sheet struct {
	ID         string      `json:"id"`
	Name       string      `json:"name"`
	Boxes      []Box       `json:"boxes"`
	Arcs       []Arc       `json:"arcs"`
	Parameters []Parameter `json:"parameters,omitempty"`
}

// Parameter is a value that each use of a superbox gives, and that its boxes can name.
type Parameter struct {
	Name    string `json:"name"`
	Type    string `json:"type"`
	Default string `json:"default,omitempty"` // an expression
}

// Arc leads from an output port to an input port. An output may have many arcs, an input one.
type Arc struct {
	ID   string `json:"id"`
	From Port   `json:"from"`
	To   Port   `json:"to"`
	// Name makes it a connection point: a derived stream of that name, which the far end reads. An
	// output of the same name on the same port is that stream, and gives it its options.
	Name string `json:"name,omitempty"`
}

// Port is an input or an output of a box. Both are numbered from 0.
type Port struct {
	Box  string `json:"box"`
	Port int    `json:"port"`
}

// Box is one step of a network.
type Box struct {
	ID   string `json:"id"` // unique in its sheet
	Kind Kind   `json:"kind"`
	// Name names the relation of an input or an output, the sink of a sink box, and the port of an inlet or an outlet.
	// For any other box it names the common table expression, and need not be unique. No name in a drawing is quoted:
	// it is taken exactly as it stands.
	Name     string   `json:"name"`
	X        *float64 `json:"x,omitempty"` // nil until the box is placed
	Y        *float64 `json:"y,omitempty"`
	Modifier Modifier `json:"modifier"`
	// PortTypes has the name of a row type, or "", for each input. It types the box while nothing is
	// plugged in there.
	PortTypes []string `json:"port_types,omitempty"`
}

// Modifier says what a box does. Kinds lists the fields that each kind takes. Unless its comment says
// otherwise, a text is a fragment of SQL, which is parsed by itself and so cannot reach out of its place.
type Modifier struct {
	// Aliases has the name by which the other fields know each input. Those of a join default to a and
	// b, and those of a SQL box to input, input2 and so on.
	Aliases []string `json:"aliases,omitempty"`

	Predicate string `json:"predicate,omitempty"` // of a filter, or of an expire: ts > now() - '1 hour'::interval

	// Columns is a select list. A window or an aggregate that has none gives its keys, its bounds and
	// count(*); a join gives the columns of both sides.
	Columns []Column `json:"columns,omitempty"`
	Keep    bool     `json:"keep,omitempty"` // the incoming columns come before Columns
	// Keys are the terms of GROUP BY, of DISTINCT ON, or of an over's PARTITION BY.
	Keys   []string `json:"keys,omitempty"`
	Having string   `json:"having,omitempty"`
	// Order has terms of ORDER BY, such as "temp DESC".
	Order []string `json:"order,omitempty"`
	// Frame is that of an over, such as "ROWS 5 PRECEDING". Keys, Order and Frame make the window w,
	// for Columns such as "avg(temp) OVER w".
	Frame    string `json:"frame,omitempty"`
	Limit    string `json:"limit,omitempty"`
	Skip     string `json:"skip,omitempty"` // OFFSET
	WithTies bool   `json:"with_ties,omitempty"`

	// The options of windows. A duration may leave out its quotes: 5 minutes.
	Size     string `json:"size,omitempty"` // a duration, or "10 ROWS"
	Advance  string `json:"advance,omitempty"`
	Gap      string `json:"gap,omitempty"`
	Until    string `json:"until,omitempty"`
	Timeout  string `json:"timeout,omitempty"`
	Every    string `json:"every,omitempty"`
	Within   string `json:"within,omitempty"` // also of a join or a resample
	Slack    string `json:"slack,omitempty"`
	Early    bool   `json:"early,omitempty"`
	TimeZone string `json:"time_zone,omitempty"`
	Offset   string `json:"offset,omitempty"`
	Fill     string `json:"fill,omitempty"`

	Type   string   `json:"type,omitempty"` // of a join: inner (the default), left, right or full
	AsOf   bool     `json:"asof,omitempty"`
	Lookup bool     `json:"lookup,omitempty"`
	On     string   `json:"on,omitempty"`
	Using  []string `json:"using,omitempty"` // names of columns, in place of On
	All    bool     `json:"all,omitempty"`   // an intersect or an except counts duplicates

	Percent string `json:"percent,omitempty"` // of the rows that a drop keeps
	Seed    string `json:"seed,omitempty"`

	SQL string `json:"sql,omitempty"` // a SELECT, which reads the inputs by their Aliases

	// A superbox has the ID of a Sheet, or else the name of a Superbox that is deployed.
	Sheet     string            `json:"sheet,omitempty"`
	Superbox  string            `json:"superbox,omitempty"`
	Arguments map[string]string `json:"arguments,omitempty"` // an expression for each parameter
	// Port is the number that an inlet or an outlet has on the outside. Those of a sheet count from 0.
	Port int `json:"port,omitempty"`

	// Schema is the name of an input's schema, such as history, if it is not public.
	Schema string `json:"schema,omitempty"`
	// An input with Fields or a RowType defines its stream. An inlet with neither takes the type of
	// what is plugged in.
	Fields    []Field    `json:"fields,omitempty"`
	RowType   string     `json:"row_type,omitempty"` // a name
	Generator *Generator `json:"generator,omitempty"`
	// Options are those of WITH (…), for an output or a defined input. Values have no quotes: 5 seconds.
	Options map[string]string `json:"options,omitempty"`
	// Since is BEGINNING, NOW, "d AGO" or "POSITION n". On an input, it holds for the queries that read it.
	Since string `json:"since,omitempty"`

	As   Storage `json:"as,omitempty"`
	QoS  *QoS    `json:"qos,omitempty"`
	Emit string  `json:"emit,omitempty"` // of an output that is a query: "changes" or "progress"
	For  string  `json:"for,omitempty"`  // likewise: how long it runs

	Into string `json:"into,omitempty"` // the name of the input stream that a sink feeds
}

// Column is an item of a select list.
type Column struct {
	Expression string `json:"expression"` // may be * or a.*
	Name       string `json:"name,omitempty"`
}

// Field defines a column of a stream or of an inlet.
type Field struct {
	Name    string `json:"name"`
	Type    string `json:"type"`
	NotNull bool   `json:"not_null,omitempty"`
	Default string `json:"default,omitempty"`
	// Generated is the expression of GENERATED ALWAYS AS.
	Generated string `json:"generated,omitempty"`
}

// Generator is a source that makes up rows for an input.
type Generator struct {
	Name    string            `json:"name,omitempty"`    // of the source; by default the stream's, and _generator
	Options map[string]string `json:"options,omitempty"` // rate, arrivals, variance, rows, sources, seed
	// Expressions has one for each column of the stream, in order.
	Expressions []string `json:"expressions"`
	Paused      bool     `json:"paused,omitempty"`
}

// Storage is what an output deploys as. Left empty, it is a stream if its rows are endless and final,
// and else a materialized view.
type Storage string

// The kinds of storage.
const (
	AsStream           Storage = "stream"
	AsMaterializedView Storage = "materialized view"
	AsView             Storage = "view"
	AsQuery            Storage = "query" // a bare SELECT, which deploys nothing
)

// QoS is the three graphs of an output's utility. Each may be empty.
type QoS struct {
	Latency []Point `json:"latency,omitempty"` // X is in milliseconds
	Loss    []Point `json:"loss,omitempty"`    // X is the percentage delivered
	Value   []Point `json:"value,omitempty"`   // X is a value of Column
	Column  string  `json:"column,omitempty"`
}

// Point is a corner of a graph.
type Point struct {
	X       float64 `json:"x"`
	Utility float64 `json:"utility"` // from 0 to 1
}
