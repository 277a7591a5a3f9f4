package conformance

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

func TestClientEncodings(t *testing.T) { checkClientEncodings(t, startServer(t).url()) }

// This shows that what is expected is what PostgreSQL does.
func TestClientEncodingsOfPostgres(t *testing.T) { checkClientEncodings(t, postgresURL(t)) }

func TestCopySkipsALineThatCannotBeConverted(t *testing.T) {
	url := startServer(t).url()
	windows := connectIn(t, url, "WIN1252")
	answerTo(t, windows, "CREATE STREAM words (word text)")
	_, err := windows.CopyFrom(bounded(t), strings.NewReader("\xe9\na\x81b\nlast\n"), "COPY words FROM STDIN (on_error 'ignore')")
	check(t, err)
	expect(t, answerTo(t, windows, "TABLE history.words"), "word\n\xe9\nlast\n")
	expect(t, answerTo(t, connectIn(t, url, "UTF8"), "SELECT data FROM aurora.rejects"), "data\na\uFFFDb\n")
}

// The same text in Windows-1252 and in UTF-8.
const (
	windowsText = "caf\xe9 \x80"
	unicodeText = "café €"
)

func checkClientEncodings(t *testing.T, url string) {
	windows, unicode := connectIn(t, url, "windows-1252"), connectIn(t, url, "UTF8")
	expect(t, windows.ParameterStatus("client_encoding"), "WIN1252")
	expect(t, answerTo(t, windows, "SHOW application_name"), "application_name\ncaf?\n")
	expect(t, answerTo(t, windows, "CREATE TABLE encoded (\"cl\xe9\" text, words text[], doc jsonb, raw bytea)"), "")
	defer answerTo(t, unicode, "DROP TABLE encoded")

	for name, step := range map[string]func(t *testing.T, windows, unicode *pgconn.PgConn){
		"queries": checkEncodedQueries, "parameters": checkEncodedParameters, "COPY": checkEncodedCopy,
	} {
		t.Run(name, func(t *testing.T) {
			answerTo(t, unicode, "DELETE FROM encoded")
			step(t, windows, unicode)
		})
	}

	t.Run("SET", func(t *testing.T) {
		expect(t, answerTo(t, unicode, "SET client_encoding = 'latin1'; SELECT chr(233) AS c"), "c\n\xe9\n")
		expect(t, answerTo(t, unicode, "SELECT length('\xe9'), pg_client_encoding() AS name"), "length|name\n1|LATIN1\n")
		expect(t, answerTo(t, unicode, "SELECT chr(8364)"), "22P05")
		expect(t, answerTo(t, unicode, "RESET client_encoding; SELECT chr(233) AS c"), "c\né\n")
		expect(t, answerTo(t, unicode, "SELECT set_config('client_encoding', 'LATIN1', true), chr(233)"), "set_config|chr\nLATIN1|\xe9\n")
		expect(t, answerTo(t, unicode, "SET client_encoding = 'latin1'; SELECT 1/0"), "22012")
		expect(t, answerTo(t, unicode, "SELECT chr(233) AS c"), "c\né\n")
	})
}

func checkEncodedQueries(t *testing.T, windows, unicode *pgconn.PgConn) {
	answerTo(t, windows, fmt.Sprintf(`INSERT INTO encoded VALUES ('%s', '{"%[1]s"}', '"%[1]s"')`, windowsText))
	const rows = "cl%s|words|doc|raw\n%s|{\"%[2]s\"}|\"%[2]s\"|\n"
	expect(t, answerTo(t, unicode, "TABLE encoded"), fmt.Sprintf(rows, "é", unicodeText))
	expect(t, answerTo(t, windows, "TABLE encoded"), fmt.Sprintf(rows, "\xe9", windowsText))

	expect(t, answerTo(t, windows, "SELECT '\x81'"), "22P05")
	expect(t, answerTo(t, windows, "SELECT chr(1046)"), "22P05")
	expect(t, answerTo(t, windows, `SELECT 1 AS U&"\0416"`), "22P05")

	_, err := windows.Exec(bounded(t), "SELECT '\xe9\xe9', \xe9t\xe9").ReadAll()
	failure, _ := errors.AsType[*pgconn.PgError](err)
	expect(t, fmt.Sprint(failure.Message, " at ", failure.Position), "column \"\xe9t\xe9\" does not exist at 14")
}

func checkEncodedParameters(t *testing.T, windows, unicode *pgconn.PgConn) {
	for format, values := range map[int16][][]byte{
		pgtype.TextFormatCode:   {[]byte(windowsText), []byte(`{"` + windowsText + `",NULL,x}`), []byte(`"` + windowsText + `"`), []byte(`\xe980`)},
		pgtype.BinaryFormatCode: {[]byte(windowsText), binaryArray(t, windowsText), []byte("\x01\"" + windowsText + `"`), []byte("\xe9\x80")},
	} {
		formats := []int16{format}
		result := windows.ExecParams(bounded(t), "INSERT INTO encoded VALUES ($1, $2, $3, $4) RETURNING *", values, nil, formats, formats).Read()
		check(t, result.Err)
		expect(t, fmt.Sprintf("%q", result.Rows[0]), fmt.Sprintf("%q", values))
	}
	expect(t, answerTo(t, unicode, "SELECT DISTINCT clé, words[1], doc, raw FROM encoded"),
		fmt.Sprintf("clé|words|doc|raw\n%s|%[1]s|\"%[1]s\"|\\xe980\n", unicodeText))

	_, err := windows.Prepare(bounded(t), "\xe9", "SELECT '\xe9' || $1 AS \xe9", nil)
	check(t, err)
	expect(t, answerTo(t, windows, "EXECUTE \xe9('\x80')"), "\xe9\n\xe9\x80\n")
}

func checkEncodedCopy(t *testing.T, windows, unicode *pgconn.PgConn) {
	load := func(conn *pgconn.PgConn, options, data string) error {
		_, err := conn.CopyFrom(bounded(t), strings.NewReader(data), "COPY encoded FROM STDIN "+options)
		return err
	}
	dump := func(conn *pgconn.PgConn, options string) string {
		var out bytes.Buffer
		_, err := conn.CopyTo(bounded(t), &out, "COPY (SELECT DISTINCT * FROM encoded) TO STDOUT "+options)
		check(t, err)
		return out.String()
	}
	const csv = "cl%s,words,doc,raw\n%s,{%[1]s},,\\xe9\n"
	inWindows, inUnicode := fmt.Sprintf(csv, "\xe9", windowsText), fmt.Sprintf(csv, "é", unicodeText)
	check(t, load(windows, "(FORMAT csv, HEADER match)", inWindows))
	check(t, load(unicode, "(FORMAT csv, HEADER, ENCODING 'WIN1252')", inWindows))
	check(t, load(windows, "(FORMAT csv, HEADER, ENCODING 'UTF8')", inUnicode))
	check(t, load(windows, "(FORMAT binary)", dump(windows, "(FORMAT binary)")))
	expect(t, strings.Contains(dump(windows, "(FORMAT binary)"), windowsText), true)
	expect(t, dump(unicode, "(FORMAT csv, HEADER)"), inUnicode)
	expect(t, dump(windows, "(FORMAT csv, HEADER)"), inWindows)
	expect(t, dump(unicode, "(FORMAT csv, HEADER, ENCODING 'WIN1252')"), inWindows)

	failure, _ := errors.AsType[*pgconn.PgError](load(windows, "(FORMAT csv)", "a,,,\n\x81,,,\n"))
	expect(t, failure.Code+" "+failure.Where, "22P05 COPY encoded, line 2")
	expect(t, answerTo(t, unicode, "SELECT count(*) FROM encoded"), "count\n4\n")
	expect(t, answerTo(t, windows, "COPY (SELECT chr(1046)) TO STDOUT"), "22P05")
}

func connectIn(t *testing.T, url, encoding string) *pgconn.PgConn {
	config, err := pgconn.ParseConfig(url)
	check(t, err)
	config.RuntimeParams["client_encoding"] = encoding
	config.RuntimeParams["application_name"] = "caf\xe9"
	conn, err := pgconn.ConnectConfig(bounded(t), config)
	check(t, err)
	t.Cleanup(func() { conn.Conn().Close() })
	return conn
}

// answerTo gives the bytes of the last result's header and rows, or the SQLSTATE of an error.
func answerTo(t *testing.T, conn *pgconn.PgConn, sql string) string {
	results, err := conn.Exec(bounded(t), sql).ReadAll()
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.Code
	}
	check(t, err)
	last := results[len(results)-1]
	if len(last.Rows) == 0 {
		return ""
	}
	var names []string
	for _, field := range last.FieldDescriptions {
		names = append(names, field.Name)
	}
	answer := strings.Join(names, "|") + "\n"
	for _, row := range last.Rows {
		answer += string(bytes.Join(row, []byte("|"))) + "\n"
	}
	return answer
}

// binaryArray is the text[] {first, NULL, x} in the binary format.
func binaryArray(t *testing.T, first string) []byte {
	data, err := pgtype.NewMap().Encode(pgtype.TextArrayOID, pgtype.BinaryFormatCode, []*string{&first, nil, new("x")}, nil)
	check(t, err)
	return data
}
