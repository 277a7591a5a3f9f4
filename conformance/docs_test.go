package conformance

import (
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
)

var (
	// example is a block of SQL, and perhaps the table that psql prints for its last statement.
	example = regexp.MustCompile("(?s)```sql\n(.*?)```\n(?:\n```output\n(.*?)```)?")
	// statement is a command of psql's own, a COPY with its data, or SQL up to a semicolon that ends a line.
	statement = regexp.MustCompile(`(?ms)^\\[^\n]*|^(COPY [^\n]* FROM STDIN[^\n]*;)\n(.*?)^\\\.$|^(\w.*?;)$`)
)

func TestDocumentsRunAsWritten(t *testing.T) {
	for _, path := range []string{"README.md", "docs/tutorial.md", "docs/time.md", "docs/now.md", "docs/access.md", "docs/building-blocks.md", "docs/connectors.md", "docs/bi.md"} {
		t.Run(path, func(t *testing.T) {
			text, err := os.ReadFile("../" + path)
			check(t, err)
			examples := example.FindAllStringSubmatch(string(text), -1)
			if len(examples) == 0 {
				t.Fatal("found no SQL")
			}
			reader := startServer(t).connect(t)
			for _, e := range examples {
				runExample(t, reader, e[1], e[2])
			}
		})
	}
}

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
	if printed != "" && !reflect.DeepEqual(got, want) {
		t.Errorf("%s\ngives %q,\nbut the document shows %q", block, got, want)
	}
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

// table reads an answer as a header and rows, with NULL as psql prints it, and fails on an error.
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
				row = append(row, string(value))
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
