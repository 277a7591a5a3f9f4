package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"aurora-sql/bench/internal/process"
	"aurora-sql/bench/nexmark/flink"
	_ "aurora-sql/internal/server" // so that it is compiled before the test builds it, and not a second time beside that
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// joined is the whole of each stream.
func joined(events int, seed uint64) (whole batch) {
	for b := range inMemory(generate(events, seed)) {
		for s := range b {
			whole[s] = append(whole[s], b[s]...)
		}
	}
	return whole
}

func TestTheEventsDependOnlyOnTheSeed(t *testing.T) {
	digest := func(seed uint64) string {
		whole := joined(60_000, seed)
		return fmt.Sprintf("%x", sha256.Sum256(slices.Concat(whole[:]...)))
	}
	first := digest(1)
	if digest(1) != first || digest(2) == first {
		t.Error("the events do not follow the seed")
	}
	// Figures stay comparable only while the data stays the same. Other processors may round a price otherwise.
	const published = "7934273acb7d2d0a125882a605b64cddcdf30008abc5ec5bd10ce5c441fb2e47"
	if runtime.GOARCH == "amd64" && first != published {
		t.Errorf("the events have changed: their digest is %s", first)
	}
}

func TestBidsAreCounted(t *testing.T) {
	for _, events := range []int{3, 50, 1007} {
		if got, want := bidsAmong(events), bytes.Count(joined(events, 1)[bid], []byte("\n")); got != want {
			t.Errorf("%d events have %d bids, not %d", events, want, got)
		}
	}
}

func TestFlinkHasEveryQueryOnTheSameStreams(t *testing.T) {
	queries, err := findQueries(allQueries)
	check(t, err)
	for _, q := range queries {
		script, err := flink.Job{Query: q.name, Input: flink.Files("data")}.Script()
		check(t, err)
		theirs := query{sql: strings.ReplaceAll(script, "(TABLE ", "(FROM ")} // as window functions name their input
		if !slices.Equal(q.inputs(), theirs.inputs()) {
			t.Errorf("%s reads streams %v, and on Flink %v", q.name, q.inputs(), theirs.inputs())
		}
	}
}

func TestEveryQueryRuns(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the benchmark needs Linux")
	}
	t.Chdir("../..")
	t.Setenv("GOFLAGS", "-pgo=off")
	binary, remove, err := process.Build(t.Context())
	check(t, err)
	defer remove()
	queries, err := findQueries(allQueries)
	check(t, err)
	for _, q := range slices.Concat(queries, windowQueries) {
		t.Run(q.name, func(t *testing.T) {
			ctx := t.Context()
			s, err := start(ctx, binary)
			check(t, err)
			defer s.Stop()
			cost, err := s.measure(ctx, q, generate(5000, 1))
			check(t, err)
			if cost.CPU <= 0 || cost.PeakMiB <= 0 {
				t.Errorf("it has cost %+v", cost)
			}
			check(t, s.exec(ctx, "CREATE MATERIALIZED VIEW result AS "+q.sql))
			var rows int
			check(t, s.Conn.QueryRow(ctx, "SELECT count(*) FROM result").Scan(&rows))
			if rows == 0 {
				t.Error("it gives no rows")
			}
		})
	}
}

func TestJSONHasTheSameEventsAsCSV(t *testing.T) {
	whole := joined(500, 1)
	for s := range stream(len(streamNames)) {
		var lines []byte
		for object := range whole.objects(s) {
			var members map[string]json.RawMessage
			check(t, json.Unmarshal(object, &members))
			var values [][]byte
			for _, f := range s.fields() {
				values = append(values, bytes.Trim(members[f.name], `"`))
			}
			lines = append(append(lines, bytes.Join(values, []byte(","))...), '\n')
		}
		if !bytes.Equal(lines, whole[s]) {
			t.Errorf("the events of %s differ", streamNames[s])
		}
	}
}

func TestDigestsIgnoreOnlyOrderAndSpelling(t *testing.T) {
	of := func(rows string) (d digest) {
		check(t, d.add(strings.NewReader(rows)))
		return d
	}
	want := of("10,9.080,00:00:10\n2,90.000,00:00:00.1\n")
	if of("2,9E+1,\"00:00:00.100\"\n10,9.08,00:00:10.0\n") != want {
		t.Error("the same rows have another digest")
	}
	for _, other := range []string{"1,9.08,00:00:10\n2,90,00:00:00.1\n", "10,9.08,00:00:10\n2,9,00:00:00.1\n", "10,90,00:00:10\n2,9.08,00:00:00.1\n"} {
		if of(other) == want {
			t.Errorf("%q has the same digest", other)
		}
	}
}
