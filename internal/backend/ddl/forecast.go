package ddl

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/rebuild"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/ddl/table"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// Forecast is the catalog as it would be after some definitions, against which the editor checks a drawing. It takes no
// lock and changes nothing. Unlike DDL, it lets a definition replace an older one whoever owns or uses that.
type Forecast struct {
	Before *catalog.Snapshot // the definitions that it began with

	sketch catalog.MutableSnapshot
	change *staging.Change
}

// NewForecast begins a forecast with the definitions of a change that has nothing staged. It takes the change over.
func NewForecast(c *staging.Change) *Forecast {
	return &Forecast{Before: c.Before(), sketch: c.MakeMutable(), change: c}
}

// Environment returns what a statement is translated in. It also sees the definitions that are added later.
func (f *Forecast) Environment() *translate.Env { return f.change.Environment() }

// Reader writes the texts of the definitions, with those that have been added.
func (f *Forecast) Reader() translate.Reader { return f.change.Reader() }

// Lookup finds a relation, or gives nil.
func (f *Forecast) Lookup(name string) *catalog.Relation {
	return f.sketch.Lookup(catalog.PublicSchema, name)
}

// CheckRead makes sure that the caller may read some relations.
func (f *Forecast) CheckRead(named []uint64) error {
	return f.sketch.CheckRead(f.change.Caller().Current, named, f.sketch.Snapshot)
}

// Outgrown reports whether a stored query would have other boxes if it were created again, as fresh has been. A stored
// query sees only the columns that its inputs had when it was created, and those may have changed.
func (f *Forecast) Outgrown(old, fresh *catalog.Relation) bool {
	sameIDs := func(a, b []catalog.BoundColumn) bool {
		return slices.EqualFunc(a, b, func(x, y catalog.BoundColumn) bool { return x.ID == y.ID })
	}
	if maps.EqualFunc(old.Query.Seen, fresh.Query.Seen, sameIDs) {
		return false
	}
	if old.IsBlock() {
		return true // it has no boxes of its own to compare
	}
	again := old.CopyWithQuery()
	again.Query.SQL, again.Query.Bindings = fresh.Query.SQL, fresh.Query.Bindings
	if !f.sketch.HasRenamed(old.Query) { // the old text, which may be another with the same drawing, can see the new columns
		again.Query.SQL, again.Query.Names = old.Query.SQL, old.Query.Names
	}
	was, _, errWas := stored.Plan(old, f.sketch.Snapshot)
	is, _, errIs := stored.Plan(again, f.sketch.Snapshot)
	return errWas != nil || errIs != nil || !reflect.DeepEqual(stored.Work(was), stored.Work(is))
}

// Define adds what a CREATE of a stream, a view, a superbox, a source or a sink would make.
func (f *Forecast) Define(statement sqlfront.Statement) (relation *catalog.Relation, err error) {
	switch st := statement.(type) {
	case *sqlfront.CreateStream:
		if st.Query != nil {
			return f.derived(streamDerivation(st))
		}
		return f.define(catalog.Stream, st.Name, func(stream, _ *catalog.Relation) error { return table.DescribeStream(f.change, stream, st) })
	case *sqlfront.CreateView:
		return f.derived(viewDerivation(st))
	case *sqlfront.CreateConnector:
		if MayProbe(st) {
			return nil, sqlerr.New(sqlerr.FeatureNotSupported, `%s "%s" cannot be drawn, because it reaches another system`, connectorKinds[st.Kind], st.Name.Relname).
				At(st.DriverLocation).WithHint("Run its statement in the console. The network shows it, and drawings leave it alone.")
		}
		return f.define(connectorKinds[st.Kind], st.Name, func(connector, old *catalog.Relation) error {
			return describeConnector(f.change, connector, old, st)
		})
	case *sqlfront.CreateBlock:
		if st.Kind == sqlfront.Superbox {
			return f.superbox(st)
		}
	}
	text := sqlfront.HidePassword(statement.SQL())
	return nil, sqlerr.New(sqlerr.FeatureNotSupported, "this statement cannot be drawn: %.60s", strings.Join(strings.Fields(text), " ")).
		WithHint("Run it first, and open the rest. A drawing holds queries, and the CREATE of streams, views, superboxes, sources and sinks.")
}

func (f *Forecast) derived(d derivation) (*catalog.Relation, error) {
	if err := d.checkClosingClauses(); err != nil {
		return nil, err
	}
	return f.define(d.kind, d.name, func(relation, _ *catalog.Relation) error {
		plan, err := describeDerived(f.change, relation, d)
		if err != nil {
			return err
		}
		return f.change.Options().CheckQuality(relation, plan)
	})
}

func (f *Forecast) superbox(st *sqlfront.CreateBlock) (*catalog.Relation, error) {
	return f.define(catalog.Superbox, st.Name, func(superbox, _ *catalog.Relation) error {
		block, err := describeBlock(f.change, st)
		if err != nil {
			return err
		}
		superbox.Columns, superbox.Query = block.Columns, block.Query
		return f.change.CheckCallable(superbox)
	})
}

func (f *Forecast) define(kind catalog.Kind, name *pg.RangeVar, describe func(relation, old *catalog.Relation) error) (*catalog.Relation, error) {
	if name.Schemaname != "" && name.Schemaname != catalog.PublicSchema || name.Relpersistence == "t" {
		return nil, errNotDrawable(kind, sqlfront.Written(name)).At(name.Location)
	}
	relation, old := &catalog.Relation{ID: f.IDFor(name.Relname), Schema: catalog.PublicSchema, Name: name.Relname, Kind: kind, Time: catalog.ByCommitTime}, f.sketch.Lookup(catalog.PublicSchema, name.Relname)
	if old != nil && old.Kind != kind {
		return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" exists, and is not a %s`, old.Name, kind).At(name.Location).
			WithHint("It is a %s. Drop it first, or choose another name.", old.Kind)
	}
	if err := describe(relation, old); err != nil {
		return nil, err
	}
	if old == nil {
		relation.ID = f.sketch.NextID() // the sequences of its columns have taken some
	}
	if err := CheckDrawable(relation, f.sketch.Snapshot); err != nil {
		return nil, err
	}
	if old != nil {
		relation.InheritColumnIDs(old)
	}
	if relation.Query != nil && !relation.IsConnector() {
		if err := f.CheckRead(relation.Query.Uses); err != nil {
			return nil, err
		}
	}
	if old != nil && !old.IsStored() && !old.IsConnector() && !slices.Equal(old.Query.Uses, relation.Query.Uses) { // a cycle would expand for ever
		if err := rebuild.CheckAcyclic(f.change, old, relation); err != nil {
			return nil, err
		}
	}
	f.Add(relation)
	return relation, nil
}

// CheckDrawable makes sure that an object is in schema public, as are its row type and the ends of a connector. A drawing has
// only bare names for those. Nor can it have a view with a CHECK OPTION, since the WITH queries that it writes cannot be written through.
func CheckDrawable(r *catalog.Relation, among *catalog.Snapshot) error {
	if r.Options.CheckOption != catalog.NoCheck {
		return sqlerr.New(sqlerr.FeatureNotSupported, `view "%s" cannot be drawn, because it has a CHECK OPTION`, r.Label()).WithHint(notDrawableHint)
	}
	named := []*catalog.Relation{r, among.ByID(r.RowType)}
	if r.IsConnector() {
		named = append(named, among.ByID(r.Connector.From), among.ByID(r.Connector.Into))
	}
	if slices.ContainsFunc(named, func(n *catalog.Relation) bool { return n != nil && n.Schema != catalog.PublicSchema }) {
		return errNotDrawable(r.Kind, r.Label())
	}
	return nil
}

const notDrawableHint = "Use the console. The network shows it, and drawings leave it alone."

func errNotDrawable(kind catalog.Kind, name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.FeatureNotSupported, `%s "%s" cannot be drawn, because it is not wholly in schema public`, kind, name).
		WithHint(notDrawableHint)
}

// IDFor gives the ID that a definition of some name would have.
func (f *Forecast) IDFor(name string) uint64 {
	if old := f.Lookup(name); old != nil {
		return old.ID
	}
	return f.sketch.NextID()
}

// Add adds a relation that Define has returned, either from this forecast or from one with the same definitions so far.
func (f *Forecast) Add(relation *catalog.Relation) {
	if f.Lookup(relation.Name) == nil {
		f.change.Adopt(relation)
	}
	f.sketch.Add(relation)
}

// Expanded returns some relations and, recursively, all that the plain views and blocks among them use.
func (f *Forecast) Expanded(ids []uint64) (relations []*catalog.Relation) {
	seen := map[uint64]bool{}
	for ids = slices.Clip(ids); len(ids) > 0; ids = ids[1:] {
		if r := f.sketch.ByID(ids[0]); r != nil && !seen[r.ID] {
			if relations, seen[r.ID] = append(relations, r), true; r.Query != nil && !r.IsStored() {
				ids = append(ids, r.Query.Uses...)
			}
		}
	}
	return relations
}
