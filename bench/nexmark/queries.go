package main

import (
	"embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const allQueries = "q0,q1,q2,q3,q4,q5,q7,q8,q9,q11,q14,q15,q17,q18,q19,q20,q21,q22"

var (
	//go:embed schema.sql
	schema string
	//go:embed queries
	queryFiles embed.FS

	retracting = []string{"q4", "q9", "q15", "q17", "q18", "q19"}
)

type query struct{ name, sql string }

// findQueries takes names with commas between them.
func findQueries(names string) (queries []query, err error) {
	for name := range strings.SplitSeq(names, ",") {
		sql, err := queryFiles.ReadFile("queries/" + name + ".sql")
		if err != nil {
			return nil, fmt.Errorf("there is no query %q; there are %s", name, allQueries)
		}
		queries = append(queries, query{name, string(sql)})
	}
	return queries, nil
}

// continuous is the query as a subscriber writes it.
func (q query) continuous() string {
	if slices.Contains(retracting, q.name) {
		return q.sql + " EMIT CHANGES"
	}
	return q.sql
}

// inputs are the streams that the query reads. Only they are loaded, since Flink opens no others either.
func (q query) inputs() (streams []stream) {
	for s, name := range streamNames {
		if regexp.MustCompile(`\b(FROM|JOIN) ` + name + `\b`).MatchString(q.sql) {
			streams = append(streams, stream(s))
		}
	}
	return streams
}
