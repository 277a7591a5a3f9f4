// Package drawingtest takes queries from SQL to boxes and back through a server's API, for tests that
// then run what comes back.
package drawingtest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"sync"

	"aurora-sql/internal/editor/drawing"
	"aurora-sql/sqlfront"
)

// Tally counts the boxes that queries are drawn as.
type Tally struct {
	mu sync.Mutex
	// Boxes leaves out inputs and outputs. Queries are WithSQLBox if they have any, and Undivided if they have nothing else.
	Queries, WithSQLBox, Undivided int
	Boxes, SQLBoxes                int
}

// SQLShare is the share of the boxes that have no finer form than SQL.
func (t *Tally) SQLShare() float64 { return float64(t.SQLBoxes) / float64(t.Boxes) }

func (t *Tally) String() string {
	return fmt.Sprintf("%d queries as %d boxes, of which %d (%.1f%%) are SQL boxes; %d queries have one, and %d have nothing else",
		t.Queries, t.Boxes, t.SQLBoxes, 100*t.SQLShare(), t.WithSQLBox, t.Undivided)
}

func (t *Tally) add(d *drawing.Drawing) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var all, sql int
	for _, sheet := range d.Sheets {
		for _, box := range sheet.Boxes {
			switch box.Kind {
			case drawing.Input, drawing.Output, drawing.Inlet, drawing.Outlet:
			case drawing.SQL:
				all, sql = all+1, sql+1
			default:
				all++
			}
		}
	}
	t.Queries, t.WithSQLBox, t.Boxes, t.SQLBoxes = t.Queries+1, t.WithSQLBox+min(sql, 1), t.Boxes+all, t.SQLBoxes+sql
	if sql > 0 && sql == all {
		t.Undivided++
	}
}

// QueryOf gives the query in a statement, and the SQL that opens as its boxes, or nil.
func QueryOf(statement sqlfront.Statement) (query *sqlfront.Query, opened string) {
	switch st := statement.(type) {
	case *sqlfront.Query:
		query = st
	case *sqlfront.Declare:
		query = st.Query
	case *sqlfront.Copy:
		query = st.Query
	case *sqlfront.CreateStream:
		return st.Query, st.Text
	case *sqlfront.CreateView:
		return st.Query, st.Text
	}
	if query == nil {
		return nil, ""
	}
	return query, query.Text
}

// Redraw opens a query, or a CREATE that has one, and gives the SELECT that its boxes are written as.
// The boxes are counted in one tally or the other, by whether their rows end.
func Redraw(api net.Addr, sql string, continuous, finite *Tally) (string, error) {
	var d drawing.Drawing
	if err := post(api, "open", map[string]any{"sql": sql}, &d); err != nil {
		return "", &Refusal{err}
	}
	root := d.Sheets[0]
	output := root.Boxes[slices.IndexFunc(root.Boxes, func(b drawing.Box) bool { return b.Kind == drawing.Output })]
	var report drawing.Report
	if err := post(api, "check", d, &report); err != nil {
		return "", err
	}
	var answer struct{ SQL string }
	if err := post(api, "select", map[string]any{"root": d.Root, "sheets": d.Sheets, "at": drawing.Port{Box: output.ID}}, &answer); err != nil {
		return "", err
	}
	if report.Boxes[d.Root][output.ID].Endless {
		continuous.add(&d)
	} else {
		finite.add(&d)
	}
	return answer.SQL, nil
}

// Refusal is the error for SQL that the server could not open as a drawing.
type Refusal struct{ error }

func post(api net.Addr, route string, body, answer any) error {
	sent, err := json.Marshal(body)
	if err != nil {
		return err
	}
	response, err := http.Post("http://"+api.String()+"/api/v1/"+route, "application/json", bytes.NewReader(sent))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	received, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s: %s", route, response.Status, received)
	}
	return json.Unmarshal(received, answer)
}
