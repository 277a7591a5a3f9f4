// Package differential tests generated queries and generated DDL beside PostgreSQL. It has only tests.
//
// # Queries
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
//
// # DDL, constraints and indexes
//
// In TestDDL a seed gives a script of 250 steps, which package script draws: DDL on schemas, tables, constraints,
// indexes, enums and views, writes of every kind, transactions with savepoints, and reads that suit the indexes.
// Some reads come from a second session under an old snapshot, and some scripts restart or crash the server.
// Each statement must give PostgreSQL's SQLSTATE, command tag and rows. Now and then the catalogs and all rows
// are compared too. A third of the reads must use an index. A failure is shrunk, and printed as a script for psql.
//
//	go test ./conformance/differential -run DDL -seed 48 -scripts 1  # one script again
//	go test ./conformance/differential -run DDL -seed 1000 -scripts 100000 -for 5m -v
//
// It creates a database in PostgreSQL and drops it again, and is skipped if there is no PostgreSQL.
//
// A statement that is wrong in several ways may fail for any of them, and a sequence may have any gap after a failure.
// Where only PostgreSQL has to refuse a statement, as isRefusedOnlyThere lists, our server is not sent it. There are
// no streams, no roles and no concurrent writers.
package differential
