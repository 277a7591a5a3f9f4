package resolve

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/value/train"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/scope"
	"aurora-sql/translate/internal/syntax"
)

// Mentions says where a text names what, so that it can be written again under other names. A part of a text that is read
// twice is listed twice. A nil Mentions notes nothing.
type Mentions struct {
	Objects []Object
	Calls   []*pg.FuncCall // in expressions, of built-in routines too
	Columns []Column
	Targets []Target
	Spreads []Spread
	Times   []Literal
	Labels  []Literal // the literals that have labels of enums in them
	// These are by the location of the name of a relation or a superbox.
	Captured  map[int32]bool              // a WITH query there has the relation's present name
	Ports     map[int32]bool              // it is the argument of a superbox
	Functions map[int32]*pg.RangeFunction // the call in FROM whose alias names its columns
	// Body has the mentions in the quoted body of a function, whose locations are in that body.
	Body *Mentions

	trace []string // the values that are read, in order
}

// Object is a name and what it means.
type Object struct {
	Class  catalog.NameClass
	Name   *pg.RangeVar
	ID     uint64 // 0 for a view that describes the server
	Schema string // as in a catalog.BoundName
}

// Column is a reference to a field, or name.*.
type Column struct {
	Ref   *pg.ColumnRef
	Field scope.Field
	Item  scope.Item // that the qualifier names, if there is one
}

// Target is an item of a select list.
type Target struct {
	*pg.ResTarget
	Output string      // what it is called, unless it ends in *
	Star   scope.Names // what its * stands for, if it is * or name.*
}

// Spread is a place that takes a list of fields as a whole, and so would take any that is added.
type Spread struct {
	Fields   scope.Fields
	Location int32
}

// Literal is a quoted constant, and the value that it stands for.
type Literal struct {
	Text     string
	Value    train.Value
	Location int32
}

func newMentions() *Mentions {
	return &Mentions{Captured: map[int32]bool{}, Ports: map[int32]bool{}, Functions: map[int32]*pg.RangeFunction{}}
}

// Trace has the outermost text note its mentions.
func (l *Library) Trace() *Mentions {
	l.record.mentions = newMentions()
	return l.record.mentions
}

// Mentions is nil unless the text is being traced.
func (t Text) Mentions() *Mentions {
	if t.record == nil {
		return nil
	}
	return t.record.mentions
}

// EnterQuotedBody says that the rest of a function's text is in a string.
func (t Text) EnterQuotedBody() {
	if m := t.Mentions(); m != nil {
		m.Body = newMentions()
		t.record.mentions = m.Body
	}
}

// NoteTime implements typing.Names.
func (t Text) NoteTime(text string, value train.Value, location int32) {
	if m := t.Mentions(); m != nil {
		m.Times = append(m.Times, Literal{text, value, location})
	}
}

// NoteLabels implements typing.Names.
func (t Text) NoteLabels(text string, value train.Value, location int32) {
	if m := t.Mentions(); m != nil {
		m.Labels = append(m.Labels, Literal{text, value, location})
	}
}

// NoteCall notes a call.
func (m *Mentions) NoteCall(call *pg.FuncCall) {
	if m != nil {
		m.Calls = append(m.Calls, call)
	}
}

// NoteColumn notes a reference that has been resolved in a scope.
func (m *Mentions) NoteColumn(ref *pg.ColumnRef, field scope.Field, in *scope.Scope) {
	if m != nil {
		m.Columns = append(m.Columns, Column{ref, field, qualifyingItem(ref, in)})
	}
}

func qualifyingItem(ref *pg.ColumnRef, in *scope.Scope) (item scope.Item) {
	if qualifier := ref.Fields[:len(ref.Fields)-1]; len(qualifier) > 0 {
		item, _ = in.Item(syntax.Words(qualifier)) // the binder reports any error
	}
	return item
}

// NoteTarget notes an item of a select list over some names, and its outputs.
func (m *Mentions) NoteTarget(target *pg.ResTarget, outputs []scalar.Output, from scope.Names, in *scope.Scope) {
	if m == nil {
		return
	}
	noted := Target{ResTarget: target}
	switch ref := target.Val.GetColumnRef(); {
	case syntax.IsStar(ref):
		if noted.Star = from; len(ref.Fields) > 1 {
			noted.Star = qualifyingItem(ref, in).Names()
		}
		m.Spreads = m.Spreads[:len(m.Spreads)-1] // this one can be written out
	case len(outputs) == 1:
		noted.Output = outputs[0].Name
	}
	m.Targets = append(m.Targets, noted)
}

// NoteSpread notes a Spread.
func (m *Mentions) NoteSpread(fields scope.Fields, location int32) {
	if m != nil {
		m.Spreads = append(m.Spreads, Spread{fields.Visible(), location})
	}
}

// NotePort notes where the argument for a port is.
func (m *Mentions) NotePort(location int32) {
	if m != nil {
		m.Ports[location] = true
	}
}

// NoteFunction notes the call in FROM that passes on the columns of what is named at a location.
func (m *Mentions) NoteFunction(location int32, function *pg.RangeFunction) {
	if m != nil {
		m.Functions[location] = function
	}
}

// Agree reports whether two texts, which differ only in their names, mean the same.
func (m *Mentions) Agree(other *Mentions) bool {
	if m == nil || other == nil {
		return m == other
	}
	sameObject := func(a, b Object) bool {
		return a.ID == b.ID && (a.Schema == b.Schema || a.ID != 0 && a.Schema != catalog.HistorySchema && b.Schema != catalog.HistorySchema)
	}
	sameField := func(a, b scope.Field) bool { return a.Name == b.Name && a.Column == b.Column }
	return slices.Equal(m.trace, other.trace) && slices.Equal(m.outputs(), other.outputs()) && slices.EqualFunc(m.Objects, other.Objects, sameObject) &&
		slices.EqualFunc(m.Spreads, other.Spreads, func(a, b Spread) bool { return slices.EqualFunc(a.Fields, b.Fields, sameField) }) &&
		m.Body.Agree(other.Body)
}

func (m *Mentions) outputs() (names []string) {
	for _, target := range m.Targets {
		for _, field := range target.Star.Fields.Visible() {
			names = append(names, field.Name)
		}
		if target.Output != "" {
			names = append(names, target.Output)
		}
	}
	return names
}
