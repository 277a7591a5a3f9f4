package api_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// dump gives the statements of a dump that restore documents, and the whole script.
func (s *site) dump(user string) (documents []string, script string) {
	conn, err := pgconn.Connect(s.t.Context(), "postgres://"+user+"@"+s.server.Addr().String()+"/aurora?sslmode=disable")
	check(s.t, err)
	defer conn.Close(s.t.Context())
	var out strings.Builder
	_, err = conn.CopyTo(s.t.Context(), &out, "DUMP TO STDOUT")
	check(s.t, err)
	return regexp.MustCompile(`(?m)^RESTORE DOCUMENT .*`).FindAllString(out.String(), -1), out.String()
}

func TestADumpRestoresDocuments(t *testing.T) {
	const definitions = team + "CREATE STREAM s (n int); CREATE VIEW big AS TABLE s; GRANT pg_read_all_data TO eve;"
	original := start(t, definitions)
	ann := original.as("ann", "")
	draft := ann.newDraft()
	ann.must("PUT "+draft+"/sheets/inner/access", granting("team", "edit"))
	ann.must("PUT "+draft+"/sheets/main/access", granting("public", "read"))
	ann.must("POST "+draft+"/save", saving(inner(`k = ':x \q'`), 1))
	ann.must("PUT /layouts/network", object{"r1": []int{10, 20}})
	ann.must("POST /palette", object{"name": "small", "box": box("f", "filter", object{"predicate": "n < 1"})})
	documents, script := original.dump("aurora")
	expect(t, strings.Contains(script, `"defined":[["public","big"]`), "true")

	restored := start(t, "CREATE ROLE early; CREATE TABLE first (); "+definitions) // so that the ids differ
	for _, statement := range documents {
		restored.run(statement)
	}
	seenBy := func(c *client) string {
		return fmt.Sprint(c.must("GET /drafts", nil), c.must("GET "+draft, nil), c.must("GET /layouts/network", nil), c.must("GET /palette", nil))
	}
	for _, role := range []string{"ann", "bob", "eve"} {
		expect(t, seenBy(restored.as(role, "")), seenBy(original.as(role, "")))
	}
	again, _ := restored.dump("aurora")
	expect(t, again, fmt.Sprint(documents))
	expect(t, restored.newDraft(), "/drafts/3")

	documents, script = original.dump("eve")
	expect(t, fmt.Sprint(len(documents), strings.Contains(script, "dump has the editor")), "0 true")
}
