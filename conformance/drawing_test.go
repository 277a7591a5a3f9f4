package conformance

import (
	"errors"
	"flag"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"aurora-sql/internal/editor/drawing/drawingtest"
	"aurora-sql/sqlfront"
)

// TestScriptsRedrawn runs each script on two servers in step. The second is sent, in place of each
// query, the SQL of the boxes that the query opens as, and has to answer as the first does.
func TestScriptsRedrawn(t *testing.T) {
	if flag.Lookup("rewrite").Value.String() == "true" {
		t.Skip("it records nothing")
	}
	var continuous, finite drawingtest.Tally
	for _, directory := range []string{"testdata/dialect", "testdata/postgres"} {
		datadriven.Walk(t, directory, func(t *testing.T, path string) {
			r := &redrawing{written: newScript(t), drawn: newScript(t), continuous: &continuous, finite: &finite}
			datadriven.RunTest(t, path, r.command)
		})
	}
	t.Log("continuous and persistent: ", &continuous)
	t.Log("finite: ", &finite)
	if continuous.SQLShare() > 0.1 && continuous.Queries > 100 {
		t.Error("too many boxes are no more than SQL")
	}
}

func newScript(t *testing.T) *script {
	server := startServer(t)
	s := &script{server: server, url: server.url, clients: map[string]*client{}}
	t.Cleanup(s.disconnect)
	return s
}

type redrawing struct {
	written, drawn     *script
	continuous, finite *drawingtest.Tally
	seesOtherNames     bool // see bringsOtherNames
}

var (
	// aboutQueries matches what shows the text of queries or their boxes, which do differ.
	aboutQueries = regexp.MustCompile(`(?i)\bEXPLAIN\b|SHOW (CREATE|QUERIES)|aurora\.(queries|boxes|arcs|rejects)|pg_(mat)?views|viewdef|pg_stat_activity|pg_cursors|information_schema\.views`)
	// bringsOtherNames matches what gives a session names that a drawing cannot have: other schemas, and uncommitted definitions.
	bringsOtherNames = regexp.MustCompile(`(?s)search_path|CREATE (SCHEMA|TEMP)|BEGIN;.*(CREATE|ALTER)`)
	// incidental matches where an error arose, and what a line may have of a column's width.
	incidental = regexp.MustCompile(` at \d+| in the value of an expression| in box \d+ \(\w+\)| +`)
)

func (r *redrawing) command(t *testing.T, d *datadriven.TestData) string {
	var statements []sqlfront.Statement
	if (d.Cmd == "sql" || d.Cmd == "start") && !d.HasArg("verbatim") {
		statements, _ = sqlfront.Parse(d.Input)
	}
	// A query may need what the command has yet to create, or is about to drop.
	selects := make([]string, len(statements))
	_ = r.redraw(t, d, statements, selects) // what is refused now is tried again below
	want := r.written.command(t, d)
	r.seesOtherNames = r.seesOtherNames || bringsOtherNames.MatchString(d.Input)
	if err := r.redraw(t, d, statements, selects); err != nil && !strings.Contains(want, "ERROR") && !r.seesOtherNames {
		t.Errorf("%s: a query that runs does not open: %v", d.Pos, err)
	}
	redrawn := *d
	for i, statement := range slices.Backward(statements) {
		if query, _ := drawingtest.QueryOf(statement); selects[i] != "" {
			redrawn.Input = redrawn.Input[:query.Location] + selects[i] + redrawn.Input[int(query.Location)+len(query.Text):]
		}
	}
	got := r.drawn.command(t, &redrawn)
	if incidental.ReplaceAllString(got, "") != incidental.ReplaceAllString(want, "") && !aboutQueries.MatchString(d.Input) && d.Cmd != "disk" {
		t.Errorf("%s:\n%s\ngives:\n%s\nbut its boxes:\n%s\ngive:\n%s", d.Pos, d.Input, want, redrawn.Input, got)
	}
	return d.Expected
}

// redraw fills in the SELECTs that are missing, and says why one still is.
func (r *redrawing) redraw(t *testing.T, d *datadriven.TestData, statements []sqlfront.Statement, selects []string) (refusal error) {
	for i, statement := range statements {
		query, opened := drawingtest.QueryOf(statement)
		if query == nil || selects[i] != "" {
			continue
		}
		var err error
		selects[i], err = drawingtest.Redraw(r.written.server.HTTPAddr(), opened, r.continuous, r.finite)
		if _, refused := errors.AsType[*drawingtest.Refusal](err); refused {
			refusal = err
		} else if err != nil {
			t.Errorf("%s: %s\nopens as boxes that are wrong: %v", d.Pos, opened, err)
		}
	}
	return refusal
}
