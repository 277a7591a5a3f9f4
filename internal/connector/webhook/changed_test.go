package webhook_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"aurora-sql/conformance/testbed"
)

// history gives a line for each distinct request. It numbers the keys in the order in which they came.
func (r *receiver) history() string {
	var lines, keys []string
	for _, request := range r.all() {
		if !slices.Contains(keys, request.key) {
			keys = append(keys, request.key)
		}
		line := fmt.Sprint(slices.Index(keys, request.key), " ", strings.NewReplacer(`{"n":`, "", "}", "").Replace(request.body))
		for old := range strings.FieldsFuncSeq(request.Header.Get("Replaces-Idempotency-Key"), func(c rune) bool { return c == ',' || c == ' ' }) {
			line += fmt.Sprint(" replaces ", slices.Index(keys, old))
		}
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "; ")
}

// compareBodies has the receiver refuse a key that it has seen with another body.
func (r *receiver) compareBodies(w http.ResponseWriter, from *http.Request) {
	all := r.all()
	this := all[slices.IndexFunc(all, func(got request) bool { return got.Request == from })]
	if slices.ContainsFunc(all, func(earlier request) bool { return earlier.key == this.key && earlier.body != this.body }) {
		w.WriteHeader(http.StatusUnprocessableEntity)
	}
}

func TestABatchThatChangesKeepsItsKeyOrNamesIt(t *testing.T) {
	const erase, retype = "DELETE FROM history.s WHERE n IN ", "ALTER STREAM s ALTER n TYPE int USING n * 10"
	for name, c := range map[string]struct {
		commits, change, want string
		compares              bool
	}{
		"the last row is erased":     {commits: "1,2,3 4", change: erase + "(3)", want: "0 [1,2,3]; 0 [1,2]; 1 [4]"},
		"the first row is erased":    {commits: "1,2,3,4", change: erase + "(1)", want: "0 [1,2,3]; 0 [2,3]; 1 [4]"},
		"the next row is erased":     {commits: "1,2,3,4,5", change: erase + "(4)", want: "0 [1,2,3]; 1 [5]", compares: true},
		"the last commit is erased":  {commits: "1,2 3", change: erase + "(3)", want: "0 [1,2,3]; 0 [1,2]"},
		"more follows that commit":   {commits: "1,2 3 4", change: erase + "(3)", want: "0 [1,2,3]; 0 [1,2]; 1 [4]"},
		"every row is erased":        {commits: "1,2,3 4", change: erase + "(1, 2, 3)", want: "0 [1,2,3]; 1 [4]"},
		"the rows are converted":     {commits: "1,2,3 4", change: retype, want: "0 [1,2,3]; 0 [10,20,30]; 1 [40]"},
		"the conversion is refused":  {commits: "1,2,3 4", change: retype, want: "0 [1,2,3]; 0 [10,20,30]; 1 [10,20,30] replaces 0; 2 [40]", compares: true},
		"the erasure is refused":     {commits: "1,2,3,4", change: erase + "(2)", want: "0 [1,2,3]; 0 [1,3]; 1 [1,3] replaces 0; 2 [4]", compares: true},
		"the limit has been lowered": {commits: "1,2,3,4", change: "ALTER SINK o SET (batch_rows = 2)", want: "0 [1,2,3]; 1 [1,2] replaces 0; 2 [3] replaces 0; 3 [4]"},
	} {
		t.Run(name, func(t *testing.T) {
			r, s := startReceiver(t), testbed.Start(t)
			r.refuseWith(http.StatusServiceUnavailable, "X", "")
			s.SQL(stream)
			for rows := range strings.FieldsSeq(c.commits) {
				s.SQL("INSERT INTO s SELECT unnest(ARRAY[" + rows + "])")
			}
			s.SQL(sink(r.URL, ", batch_rows = 3"))
			s.AwaitState("o", "failed", "503")
			s.SQL("ALTER SINK o PAUSE")
			s.SQL(c.change)
			if r.answerWith(nil); c.compares {
				r.answerWith(r.compareBodies)
			}
			s.SQL("ALTER SINK o RESUME")
			s.Eventually(c.want, r.history)
			s.Await("SELECT state, lag FROM aurora.connectors", "running|0")
		})
	}
}
