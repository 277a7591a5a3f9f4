package resolve

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/present"
	"aurora-sql/translate/internal/typing"
)

// blockDepth is how much a routine or a superbox inside another counts towards diag.MaxDepth.
const blockDepth = diag.MaxDepth / 100

// Library opens the texts of one translation. While a stored text is open, its literals mean what they did
// when it was written.
type Library struct {
	report *diag.Reporter
	typer  *typing.Typer
	clock  *present.Tracker
	names  Namespace
	parsed Parsed
	record *record
}

// NewLibrary makes a Library.
func NewLibrary(report *diag.Reporter, typer *typing.Typer, clock *present.Tracker, names Namespace, parsed Parsed) *Library {
	return &Library{report: report, typer: typer, clock: clock, names: names, parsed: parsed, record: newRecord()}
}

// Bindings says what the outermost text has named so far.
func (l *Library) Bindings() catalog.Bindings { return l.record.bindings() }

// ReadsColumnOf reports whether the outermost text has read any column of a relation.
func (l *Library) ReadsColumnOf(relation *catalog.Relation) bool {
	for column := range l.record.read {
		if column.Relation == relation.ID {
			return true
		}
	}
	return false
}

// Forget begins the bindings afresh, for another outermost text.
func (l *Library) Forget() { l.record = newRecord() }

// Statement opens a client's statement as the outermost text.
func (l *Library) Statement(query *sqlfront.Query) Text { return l.outermost(l.names.Statement(query)) }

// StoredQuery opens a stored query as the outermost text.
func (l *Library) StoredQuery(definition *catalog.Query) Text {
	return l.outermost(l.openQuery(definition))
}

// Stored opens a stored definition that the caller has parsed as the outermost text.
func (l *Library) Stored(definition *catalog.Query, query *sqlfront.Query) Text {
	return l.outermost(l.open(definition, query))
}

func (l *Library) outermost(text Text) Text {
	text.record = l.record
	written := l.typer.Written()
	written.Names = text
	l.typer.SetWritten(written)
	return text
}

func (l *Library) openQuery(definition *catalog.Query) Text {
	query, err := l.parsed.Query(definition)
	l.report.Check(err, diag.Nowhere)
	return l.open(definition, query)
}

func (l *Library) openBlock(definition *catalog.Query) (Text, *sqlfront.CreateBlock) {
	block, err := l.parsed.Block(definition)
	l.report.Check(err, diag.Nowhere)
	return l.open(definition, block.Query), block
}

func (l *Library) open(definition *catalog.Query, query *sqlfront.Query) Text {
	zone, err := datetime.LoadZone(definition.TimeZone)
	l.report.Check(err, diag.Nowhere)
	text := l.names.Stored(definition, query)
	l.typer.SetWritten(typing.WrittenAt{Zone: zone, Now: definition.Time, Names: text})
	return text
}

// InView calls translate with the text of a view that is named at a location, unless there has been an error.
func (l *Library) InView(view *catalog.Relation, location int32, translate func(Text)) {
	if l.report.Charge(len(view.Query.SQL)); l.report.Failed() {
		return
	}
	defer l.enter(view, present.Place{Location: location})()
	translate(l.openQuery(view.Query))
}

// InExpression calls translate with a stored expression, such as a default, unless there has been an error.
func (l *Library) InExpression(stored *catalog.Query, translate func(Text, *pg.Node)) {
	if l.report.Failed() {
		return
	}
	defer l.typer.SetWritten(l.typer.Written())
	defer l.report.Amend((*sqlerr.Error).WithoutPosition)
	if node, err := sqlfront.ParseExpression(stored.SQL); l.report.Check(err, diag.Nowhere) {
		translate(l.open(stored, nil), node)
	}
}

// InBlock is InView for a function, an aggregate or a superbox. An error inside says which that was.
func (l *Library) InBlock(stored *catalog.Relation, at present.Place, translate func(Text, *sqlfront.CreateBlock)) {
	if l.report.ChargeBox(len(stored.Query.SQL)); l.report.Failed() {
		return
	}
	defer l.enter(stored, at)()
	if text, block := l.openBlock(stored.Query); !l.report.Failed() {
		l.report.Nest(blockDepth)
		translate(text, block)
		l.report.Nest(-blockDepth)
	}
	l.report.Amend(func(err *sqlerr.Error) *sqlerr.Error {
		if err.Where != "" {
			return err
		}
		return err.WithWhere("%s %s", stored.Kind, stored.Name)
	})
}

// enter saves the context of the enclosing text. The function that it gives restores that, and drops the
// position of any error, which would be one in a text that the client has not sent.
func (l *Library) enter(stored *catalog.Relation, at present.Place) (leave func()) {
	written := l.typer.Written()
	l.clock.Enter(present.Mention{Place: at, Of: stored})
	return func() {
		l.clock.Leave()
		l.typer.SetWritten(written)
		l.report.Amend((*sqlerr.Error).WithoutPosition)
	}
}
