package conformance

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/session/sessiontest"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/function/eval"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// Each query and each new definition in the scripts is written out again after all that it names has been renamed, to the
// most awkward names: those that the text uses for something else. The result must have the same boxes and the same outputs.
func TestRestatedTextsMeanTheSame(t *testing.T) {
	for _, folder := range []string{"testdata/postgres", "testdata/dialect"} {
		datadriven.Walk(t, folder, func(t *testing.T, path string) {
			if strings.Contains(path, "memory") { // their definitions are meant to be costly
				return
			}
			r := &restating{session: sessiontest.New(t), random: rand.New(rand.NewPCG(1, 2))}
			datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
				if d.Cmd == "sql" {
					r.step(t, d.Input)
				}
				return d.Expected
			})
		})
	}
}

type restating struct {
	session *sessiontest.Session
	random  *rand.Rand
}

// step checks the queries among some statements without running them, and runs those that create or drop things.
func (r *restating) step(t *testing.T, sql string) {
	statements, _ := sqlfront.Parse(sql)
	before := r.session.Server.Database.Catalog()
	var definitions []string
	for _, statement := range statements {
		switch st := statement.(type) {
		case *sqlfront.Query:
			r.checkQuery(t, st, before)
		case *sqlfront.CreateTable, *sqlfront.CreateStream, *sqlfront.CreateView, *sqlfront.CreateBlock, *sqlfront.Drop:
			definitions = append(definitions, st.SQL())
		case *sqlfront.Plain:
			if st.Node.GetDropStmt() != nil {
				definitions = append(definitions, st.SQL())
			}
		}
	}
	for _, definition := range definitions {
		_ = r.session.Try(definition) // the scripts have errors on purpose
	}
	changed, _ := r.session.Server.Database.Catalog().Since(before)
	for _, object := range changed {
		if object.Query != nil {
			r.check(t, object, r.session.Server.Database.Catalog())
		}
	}
}

func (r *restating) checkQuery(t *testing.T, query *sqlfront.Query, among *catalog.Snapshot) {
	namesObject := func(t sqlfront.Token) bool {
		return among.Lookup(catalog.PublicSchema, t.Name) != nil || len(among.Routines(t.Name)) > 0
	}
	if !slices.ContainsFunc(sqlfront.Tokens(query.SQL()), namesObject) {
		return
	}
	env := stored.Environment(among, &eval.Env{})
	env.History = true
	if plan, err := translate.Query(query, env); err == nil && len(plan.Uses) > 0 && !query.HasClosingClause() {
		text := &catalog.Query{SQL: query.SQL(), TimeZone: "UTC", Bindings: plan.Bindings}
		r.check(t, &catalog.Relation{ID: among.NextID(), Kind: catalog.View, Query: text}, among)
	}
}

func (r *restating) check(t *testing.T, object *catalog.Relation, among *catalog.Snapshot) {
	if _, _, err := stored.Plan(object, among); err != nil {
		return
	}
	among = r.scramble(object.Query, among)
	sql := stored.Reader(among, catalog.Path{}, nil).Restate(object.Query, object)
	fail := func(problem any) { t.Errorf("%v:\n%s\nbecame\n%s", problem, object.Query.SQL, sql) }
	was, at, err := stored.Plan(object, among)
	if err != nil {
		fail(fmt.Errorf("the stored text no longer translates: %w", err))
		return
	}
	statements, err := sqlfront.Parse(sql)
	if err != nil {
		fail(err)
		return
	}
	env := stored.Environment(among, &at)
	if env.History = !object.IsStored(); object.IsStored() {
		env.Defines = object
	}
	var is *translate.Plan
	if block, ok := statements[0].(*sqlfront.CreateBlock); ok {
		is, _, err = translate.Block(block, env)
	} else {
		is, err = translate.Query(statements[0].(*sqlfront.Query), env)
	}
	switch {
	case err != nil:
		fail(err)
	case !slices.Equal(was.Uses, is.Uses) || !slices.EqualFunc(was.Columns, is.Columns, func(a, b translate.Column) bool { return a.Name == b.Name && a.Type == b.Type }):
		fail("other inputs or outputs")
	case was.Graph != nil && !reflect.DeepEqual(stored.Work(was), stored.Work(is)):
		fail("other boxes")
	}
}

// scramble renames what a text uses, and the columns of that, and adds columns.
func (r *restating) scramble(text *catalog.Query, among *catalog.Snapshot) *catalog.Snapshot {
	words := []string{"fresh", "Odd name"}
	for _, token := range sqlfront.Tokens(text.SQL) {
		if token.Name != "" && token.Name != catalog.CommitTimeName && !translate.IsReserved(token.Name) {
			words = append(words, token.Name)
		}
	}
	draw := func(isTaken func(string) bool) string {
		word := words[r.random.IntN(len(words))]
		for isTaken(word) {
			word += "x"
		}
		return word
	}
	for _, id := range text.Uses {
		object := among.ByID(id).Copy()
		switch {
		case object.Kind == catalog.RowType:
			continue
		case object.Routine != nil:
			routine := *object.Routine
			routine.Name = "renamed_" + routine.Name
			object.Routine, object.Name = &routine, routine.Signature()
		case object.Kind == catalog.Superbox:
			object.Name = "renamed_" + object.Name
		default:
			object.Name = draw(func(name string) bool { return among.Lookup(object.Schema, name) != nil })
			r.scrambleColumns(object, draw)
		}
		among = among.With(object)
	}
	return among
}

func (r *restating) scrambleColumns(relation *catalog.Relation, draw func(func(string) bool) string) {
	isTaken := func(name string) bool { return relation.WithFormer().ColumnIndex(name) >= 0 }
	for i := range relation.Columns {
		if r.random.IntN(2) == 0 {
			relation.Columns[i].Name = draw(isTaken)
		}
	}
	if relation.Query == nil && relation.Layout == nil && len(relation.Columns) > 0 && r.random.IntN(2) == 0 {
		relation.Columns = append(relation.Columns, catalog.Column{Name: draw(isTaken), Type: relation.Columns[0].Type})
	}
}
