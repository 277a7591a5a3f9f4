// Package differential tests generated queries on generated data. It has only tests.
//
// A seed gives a trial: streams and tables, a series of commits, and fifty queries nested three deep.
// Each query is read from history and from a cursor opened before the rows, and in some of these ways:
//
//   - a cursor opened midway, one resumed with SINCE POSITION, and one with SINCE BEGINNING;
//   - a materialized view created before the rows, also read by its key, and one created midway;
//   - a derived stream.
//
// Some views and streams are replaced midway, and some trials crash the server. At the last commit and
// at a quarter of the others, each reading must equal PostgreSQL's answer to the same question in
// plain SQL, which spells out lateness and windows. Where that cannot say when a row is sent, as for
// OVER and outer joins in time, the readings are held to each other until the last commit. Any error,
// a refusal included, is a failure. A failure is shrunk, and printed with its seed as a script for psql.
//
//	go test ./conformance/differential                      # a quick slice
//	go test ./conformance/differential -seed 238 -only q47  # one query again
//	GOGC=400 go test ./conformance/differential -run Postgres -seed 1000 -queries 100000 -timeout 0 -v
//
// TestAgainstPostgres runs its trials three times: as usual, and with the engine's shortcuts forced on and off.
// TestRedrawn sends each query as the SQL of the boxes that the editor opens it as.
//
// PostgreSQL is the one that AURORA_TEST_POSTGRES names, in which only temporary tables are made, or
// else a throwaway one started from the installed binaries. With neither, the readings are held only
// to each other.
//
// It generates no expression that fails, no commit of more than a train, no concurrent writers, and
// none of idle_timeout, retention and XSECTION's TIMEOUT. Numbers are compared to 11 digits, and 2.5
// may stand for 2.50.
package differential
