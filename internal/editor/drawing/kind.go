package drawing

import (
	"slices"

	"aurora-sql/sqlfront"
)

// Kind says what sort of thing a box does.
type Kind string

// The kinds of box, which Kinds describes.
const (
	Input     Kind = "input"
	Output    Kind = "output"
	Sink      Kind = "sink"
	Filter    Kind = "filter"
	Map       Kind = "map"
	Union     Kind = "union"
	Restream  Kind = "restream"
	Drop      Kind = "drop"
	Expire    Kind = "expire"
	Tumble    Kind = "tumble"
	Slide     Kind = "slide"
	Session   Kind = "session"
	XSection  Kind = "xsection"
	Grid      Kind = "grid"
	Over      Kind = "over"
	WSort     Kind = "wsort"
	Join      Kind = "join"
	Resample  Kind = "resample"
	Aggregate Kind = "aggregate"
	Distinct  Kind = "distinct"
	TopN      Kind = "topn"
	Intersect Kind = "intersect"
	Except    Kind = "except"
	SQL       Kind = "sql"
	Superbox  Kind = "superbox"
	Inlet     Kind = "inlet"
	Outlet    Kind = "outlet"
)

// KindInfo is what a toolbox needs to know of a kind.
type KindInfo struct {
	Kind        Kind   `json:"kind"`
	Title       string `json:"title"`
	Group       string `json:"group"` // a heading in the toolbox
	Description string `json:"description"`
	// Inputs and Outputs name the ports. A superbox has those that its BoxReport names.
	Inputs  []string `json:"inputs"`
	Outputs []string `json:"outputs"`
	// Variadic says that it takes any number of further inputs.
	Variadic bool `json:"variadic,omitempty"`
	// Fields lists the fields of Modifier that it takes, by their names in JSON, as a form would order them.
	Fields []string `json:"fields"`
	// Required lists those of them that cannot be left empty.
	Required []string `json:"required,omitempty"`
}

// Kinds lists the kinds of box, in the order of a toolbox.
func Kinds() []KindInfo { return slices.Clone(kinds) }

// info describes a kind, or gives nil if there is no such.
func (k Kind) info() *KindInfo {
	if i := slices.IndexFunc(kinds, func(info KindInfo) bool { return info.Kind == k }); i >= 0 {
		return &kinds[i]
	}
	return nil
}

// windowKinds has the word after WINDOW for each kind of box that aggregates windows.
var windowKinds = map[Kind]sqlfront.WindowKind{
	Tumble: sqlfront.Tumble, Slide: sqlfront.Slide, Session: sqlfront.Session, XSection: sqlfront.XSection, Grid: sqlfront.Resample,
}

// windowOption is a field of a modifier, by its names in SQL and in JSON.
type windowOption struct {
	word, field string
	value       *string
}

func (m *Modifier) windowOptions() []windowOption {
	return []windowOption{
		{"SIZE", "size", &m.Size}, {"ADVANCE", "advance", &m.Advance}, {"GAP", "gap", &m.Gap}, {"UNTIL", "until", &m.Until},
		{"TIMEOUT", "timeout", &m.Timeout}, {"EVERY", "every", &m.Every}, {"WITHIN", "within", &m.Within}, {"SLACK", "slack", &m.Slack},
		{"TIME ZONE", "time_zone", &m.TimeZone}, {"OFFSET", "offset", &m.Offset}, {"FILL", "fill", &m.Fill},
	}
}

// expressions lists the fragments that may name a column or hold a subquery.
func (m *Modifier) expressions() []string {
	list := slices.Concat(m.Keys, m.Order, []string{m.Predicate, m.Having, m.Until, m.On, m.SQL})
	for _, column := range m.Columns {
		list = append(list, column.Expression)
	}
	return slices.DeleteFunc(list, func(text string) bool { return text == "" })
}

var kinds = func() []KindInfo {
	none, in, out, two := []string{}, []string{"in"}, []string{"out"}, []string{"left", "right"}
	list := func(fields ...string) []string { return append([]string{}, fields...) }
	window := func(options ...string) []string {
		return append(options, "keys", "columns", "having", "aliases")
	}
	const ends, rows, windows, joins, sets, nesting = "Ends", "Rows", "Windows", "Joins", "Whole results", "Superboxes"
	return []KindInfo{
		{Input, "Input", ends, "Reads a stream, a table or a view, or defines a new stream.", none, out, false,
			list("schema", "fields", "row_type", "options", "generator", "since"), nil},
		{Output, "Output", ends, "Keeps its rows under a name, as a stream or a view.", in, none, false,
			list("as", "options", "qos", "since", "emit", "for"), nil},
		{Sink, "Sink", ends, "Feeds its rows back into an input stream.", in, none, false, list("into"), list("into")},

		{Filter, "Filter", rows, "Sends each row one way or the other by a predicate. NULL goes to neither.", in, list("true", "false"), false,
			list("predicate", "aliases"), list("predicate")},
		{Map, "Map", rows, "Computes columns from each row.", in, out, false, list("keep", "columns", "aliases"), nil},
		{Union, "Union", rows, "Merges any number of inputs of one type.", list("in", "in"), out, true, none, nil},
		{Restream, "Restream", rows, "Passes its rows on to several boxes.", in, out, false, none, nil},
		{Drop, "Drop", rows, "Keeps a random share of the rows.", in, out, false, list("percent", "seed"), list("percent")},
		{Expire, "Expire", rows, "Takes each row back when it grows too old.", in, out, false, list("predicate", "aliases"), list("predicate")},

		{Tumble, "Tumble", windows, "Aggregates windows that follow each other.", in, out, false,
			window("size", "slack", "early", "time_zone", "offset", "fill"), list("size")},
		{Slide, "Slide", windows, "Aggregates windows that overlap.", in, out, false,
			window("size", "advance", "slack", "early", "offset"), list("size", "advance")},
		{Session, "Session", windows, "Aggregates each burst of rows.", in, out, false, window("gap", "slack", "early"), list("gap")},
		{XSection, "XSection", windows, "Aggregates rows until a predicate holds or time runs out.", in, out, false,
			window("until", "timeout", "early"), nil},
		{Grid, "Grid", windows, "Gives a row at regular times, from the rows nearby.", in, out, false,
			window("every", "within", "slack", "early"), list("every", "within")},
		{Over, "Over", windows, "Computes for each row from the rows around it.", in, out, false,
			list("keys", "order", "frame", "keep", "columns", "aliases"), list("columns")},
		{WSort, "WSort", windows, "Puts rows in order.", in, out, false, list("order", "slack", "aliases"), nil},

		{Join, "Join", joins, "Pairs the rows of two inputs.", two, out, false,
			list("type", "lookup", "asof", "aliases", "on", "using", "within", "columns"), nil},
		{Resample, "Resample", joins, "Gives a row for each on the left, from those nearby on the right.", two, out, false,
			list("aliases", "on", "using", "within", "columns"), list("within", "columns")},

		{Aggregate, "Aggregate", sets, "Keeps totals for each key, over all time.", in, out, false, window(), nil},
		{Distinct, "Distinct", sets, "Leaves out duplicates, or keeps the first row of each key.", in, out, false,
			list("keys", "order", "aliases"), nil},
		{TopN, "Top N", sets, "Keeps the first rows in some order.", in, out, false,
			list("order", "limit", "skip", "with_ties", "aliases"), nil},
		{Intersect, "Intersect", sets, "Keeps the rows that both inputs have.", two, out, false, list("all"), nil},
		{Except, "Except", sets, "Keeps the rows that only the left input has.", two, out, false, list("all"), nil},
		{SQL, "SQL", sets, "Any SELECT over its inputs.", none, out, true, list("aliases", "sql"), list("sql")},

		{Superbox, "Superbox", nesting, "A network of its own, used as one box.", none, none, false, list("sheet", "superbox", "arguments"), nil},
		{Inlet, "Inlet", nesting, "An input port of this superbox.", none, out, false, list("port", "row_type", "fields"), nil},
		{Outlet, "Outlet", nesting, "An output port of this superbox.", in, none, false, list("port"), nil},
	}
}()
