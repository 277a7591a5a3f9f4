// Package conformance tests the server from outside, through real clients. It has only tests.
//
// # Scripts
//
// Most cases are scripts in the format of github.com/cockroachdb/datadriven: a command, its input,
// a line of four dashes, and the expected output. Each script gets an empty server whose clock
// stands at 2030-01-01 12:00 UTC until the script moves it, so nothing sleeps and nothing retries.
//
//	sql [conn=NAME] [types]  Sends the input as one Query message. Connections open on first use.
//	copy [conn=NAME]         The first line is a COPY FROM STDIN, and the rest is its data.
//	send [conn=NAME]         Sends a protocol message for each line: its name, then its fields as JSON.
//	start [conn=NAME]        Like sql, but does not wait for the answer. With blocked, it waits until
//	                         the statement waits for a lock.
//	blocked [conn=NAME]      Waits until a statement that has been started waits for a lock.
//	leave [conn=NAME]        Closes a connection.
//	finish [conn=NAME]       Reads the answer to a start.
//	login [conn=NAME]        Connects anew, and shows why if that fails.
//	clock by=5s [awaited]    Advances the clock; if awaited, only once a timer is set for just then.
//	disk full=GLOB           Has writes to those files fail for want of space; with no GLOB, ends that.
//	disk list|remove|damage=GLOB  Lists files, removes them, or flips a bit in each.
//	disk holding=TEXT        Lists the files in which the text occurs.
//	restart [crash]          Restarts the server; after a crash it has only what it had synced.
//	                         With memory=SIZE or connections=N, it has that limit from then on.
//	http path=/metrics       Shows the status, and the lines of the body that begin with a line of the input.
//	backup                   Takes a backup, and shows why if that fails.
//	restore                  Restarts on a new disk that has the last backup.
//	log                      Shows the lines logged since the last log that contain a line of the input.
//	upgrade                  Restarts on a directory in which the last release has run the input.
//
// Wherever conn= may stand, so may user=NAME, which logs in as that role and also names the connection.
// With brief, an error is shown without its detail and hint.
// A connection that is opened takes password= and database= too.
//
// The scripts in testdata/dialect cover what is ours. This records their output, which must then be
// read as a diff and checked against docs/sql.md:
//
//	go test ./conformance -run TestDialect -rewrite
//
// TestScriptsRedrawn runs them all again, with each query taken to the editor's boxes and back, unless its command says verbatim.
// TestScriptsTuned runs them with shared scans, sharded boxes and deferred joins forced on, and forced off.
//
// Those in testdata/upgrade begin with the command upgrade, whose directory is kept in testdata/released
// under the script's name. This has the binary of release 9c42469 write it, by the real clock:
//
//	AURORA_TEST_RELEASE=/path/to/aurora-sql go test ./conformance -run TestUpgrade/NAME -rewrite
//
// Those in testdata/postgres cover what must be as in PostgreSQL 15, and are recorded from it. They
// compare column types too, and of an error only its SQLSTATE and position. They share one database,
// so each drops what it made. Without -rewrite this checks the recordings:
//
//	AURORA_TEST_POSTGRES=postgres://localhost/postgres go test ./conformance -run TestRecordings -rewrite
package conformance
