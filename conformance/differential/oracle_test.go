package differential

import (
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"aurora-sql/internal/base/lists"
)

// oracle is a PostgreSQL that holds the whole course of a trial, and so can answer as of any commit.
//
// A stream is a table whose rows also have wm, the watermark just before they came, seq, their
// order of arrival, and at, their commit. For each commit, a table's rows are copied into
// NAME_versions, and the streams' watermarks into the table watermarks.
type oracle struct {
	connection
	prepared map[string]bool
}

func (o *oracle) load(s *schema, commits []commit) error {
	o.prepared = map[string]bool{}
	_, err := o.run(referenceData(s, commits))
	return err
}

func referenceData(s *schema, commits []commit) string {
	var script strings.Builder
	add := func(format string, args ...any) { fmt.Fprintf(&script, format+";\n", args...) }
	add("DISCARD TEMP; DEALLOCATE ALL; SET jit = off; SET plan_cache_mode = force_generic_plan; SET TIME ZONE 'UTC'")
	watermarks, analyzed := map[*stored]int{}, []string{"watermarks"}
	for _, r := range s.streams {
		add("CREATE TEMP TABLE %s (%s, wm %s, seq int, at int)", r.name, s.columnDefinitions(r), s.typeName)
		watermarks[r], analyzed = longAgo, append(analyzed, r.name)
	}
	add("CREATE TEMP TABLE watermarks (at int, %s)", list(lists.Map(s.streams, func(r *stored) string { return r.name + " " + s.typeName })...))
	for _, r := range s.allTables() {
		add("CREATE TEMP TABLE %s (%s); CREATE TEMP TABLE %[1]s_versions (LIKE %[1]s, at int)", r.name, s.columnDefinitions(r))
		analyzed = append(analyzed, r.name+"_versions")
	}
	arrivals := 0
	for at, c := range commits {
		for _, w := range c {
			switch {
			case w.undone:
			case w.isRow():
				arrivals++
				add("INSERT INTO %s VALUES (%s, %s, %s, %d, %d)", w.to.name, s.literal(w.time), w.sql, s.literal(watermarks[w.to]), arrivals, at)
				watermarks[w.to] = max(watermarks[w.to], w.time-w.to.slack)
			case w.isForStream():
				watermarks[w.to] = max(watermarks[w.to], w.time)
			default:
				add("%s", w.sql)
			}
		}
		add("INSERT INTO watermarks VALUES (%d, %s)", at, list(lists.Map(s.streams, func(r *stored) string { return s.literal(watermarks[r]) })...))
		for _, r := range s.allTables() {
			add("INSERT INTO %s_versions SELECT *, %d FROM %[1]s", r.name, at)
		}
	}
	add("ANALYZE %s", list(analyzed...))
	return script.String()
}

// errUnanswerable is for a FULL JOIN whose only equality PostgreSQL has folded away, and then cannot plan.
var errUnanswerable = errors.New("PostgreSQL cannot run the reference")

// question gives values to the parameters of a reference.
type question struct {
	asOf, began int
	live        bool
}

func (o *oracle) answer(name string, q query, asked question) (result, error) {
	sql := fmt.Sprintf("EXECUTE %s(%d, %d, %t)", name, asked.asOf, asked.began, asked.live)
	if !o.prepared[name] {
		sql, o.prepared[name] = "PREPARE "+name+"(int, int, boolean) AS "+reference(q.sql)+"; "+sql, true
	}
	r, err := o.run(sql)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && strings.HasPrefix(refusal.Message, "FULL JOIN is only supported") {
		return r, errUnanswerable
	}
	if err != nil {
		return r, fmt.Errorf("the reference fails: %w", err)
	}
	return r.firstColumns(len(q.columns)), nil
}
