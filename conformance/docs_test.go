package conformance

import (
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
)

var (
	// example is a block of SQL, and perhaps the table that psql prints for its last statement.
	example = regexp.MustCompile("(?s)```sql\n(.*?)```\n(?:\n```output\n(.*?)```)?")
	// statement is a command of psql's own, a COPY with its data, or SQL up to a semicolon that ends a line.
	statement = regexp.MustCompile(`(?ms)^\\[^\n]*|^(COPY [^\n]* FROM STDIN[^\n]*;)\n(.*?)^\\\.$|^(\w.*?;)$`)
	// pause is the comment with which a block tells its reader to wait first.
	pause = regexp.MustCompile(`^-- (\d+) seconds later\n`)
)

func TestDocumentsRunAsWritten(t *testing.T) {
	for _, path := range []string{
		"README.md", "docs/tutorial.md", "docs/constraints.md", "docs/time.md", "docs/consistency.md", "docs/glossary.md", "docs/now.md",
		"docs/schemas.md", "docs/access.md", "docs/building-blocks.md", "docs/types.md", "docs/renaming.md", "docs/connectors/generator.md", "docs/connectors/streams.md", "docs/bi.md",
	} {
		t.Run(path, func(t *testing.T) { runExamples(t, readDocument(t, path)) })
	}
}

// Each recipe runs on an empty server, since a reader may paste any one of them alone.
func TestRecipes(t *testing.T) {
	recipes := strings.Split(readDocument(t, "docs/recipes.md"), "\n## ")[1:]
	if len(recipes) == 0 {
		t.Fatal("found no recipes")
	}
	for _, recipe := range recipes {
		title, text, _ := strings.Cut(recipe, "\n")
		t.Run(title, func(t *testing.T) {
			if !strings.Contains(text, "```output") {
				t.Fatal("the recipe shows no result")
			}
			runExamples(t, text)
		})
	}
}

// readDocument reads a file by its path from the root of the repository.
func readDocument(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile("../" + path)
	check(t, err)
	return string(text)
}

// runExamples runs the SQL of a text in one session of a new server, whose clock moves only where the text says to wait.
func runExamples(t *testing.T, text string) {
	examples := example.FindAllStringSubmatch(text, -1)
	if len(examples) == 0 {
		t.Fatal("found no SQL")
	}
	server := startServer(t)
	reader := server.connect(t)
	for _, e := range examples {
		block, printed := e[1], e[2]
		if wait := pause.FindStringSubmatch(block); wait != nil {
			duration, err := time.ParseDuration(wait[1] + "s")
			check(t, err)
			server.clock.Advance(duration)
			block = strings.TrimPrefix(block, wait[0])
		}
		runExample(t, reader, block, printed)
	}
}

// runExample runs a block, and compares the result of its last statement with what is printed, if anything is.
func runExample(t *testing.T, c *client, block, printed string) {
	expect(t, strings.TrimSpace(statement.ReplaceAllString(block, "")), "")
	want := cells(printed)
	var got [][]string
	for _, s := range statement.FindAllStringSubmatch(block, -1) {
		switch copyFrom, data, sql := s[1], s[2], s[3]; {
		case copyFrom != "":
			c.send(t, &pgproto3.Query{String: copyFrom}, &pgproto3.CopyData{Data: []byte(data)}, &pgproto3.CopyDone{})
			got = c.table(t)
		case strings.HasPrefix(sql, "SELECT") && strings.Contains(block, `\set FETCH_COUNT`):
			// Like psql, read through a cursor. The query need not end.
			c.send(t, &pgproto3.Query{String: "BEGIN; DECLARE c CURSOR FOR " + sql + "FETCH ALL c WITH (timeout = '0s'); COMMIT"})
			got = c.table(t)
		case sql != "":
			c.send(t, &pgproto3.Query{String: sql})
			got = c.table(t)
		}
	}
	if printed != "" && !reflect.DeepEqual(withoutPositions(got), withoutPositions(want)) {
		t.Errorf("%s\ngives %q,\nbut the document shows %q", block, got, want)
	}
}

// withoutPositions blanks the column _position, since the server's own commits make its values vary.
func withoutPositions(table [][]string) [][]string {
	if len(table) == 0 {
		return table
	}
	if column := slices.Index(table[0], "_position"); column >= 0 {
		for _, row := range table[1:] {
			row[column] = ""
		}
	}
	return table
}

// cells reads a table as psql prints it.
func cells(printed string) (table [][]string) {
	for line := range strings.Lines(printed) {
		if strings.HasPrefix(line, "--") {
			continue
		}
		row := strings.Split(line, "|")
		for i := range row {
			row[i] = strings.TrimSpace(row[i])
		}
		table = append(table, row)
	}
	return table
}

// table reads an answer as a header and rows, in the form that cells gives, and fails on an error. NULL is an empty cell.
func (c *client) table(t *testing.T) (table [][]string) {
	t.Helper()
	for {
		var row []string
		switch m := c.receive(t).(type) {
		case *pgproto3.RowDescription:
			for _, field := range m.Fields {
				row = append(row, string(field.Name))
			}
		case *pgproto3.DataRow:
			for _, value := range m.Values {
				row = append(row, strings.TrimSpace(string(value)))
			}
		case *pgproto3.ErrorResponse:
			t.Fatalf("ERROR %s: %s", m.Code, m.Message)
		case *pgproto3.ReadyForQuery:
			return table
		}
		if row != nil {
			table = append(table, row)
		}
	}
}
