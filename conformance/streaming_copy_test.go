package conformance

import (
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
)

// streamAcross sends the row 5 to a streaming COPY into r, commits some DDL, and sends another row. It gives the COPY's SQLSTATE.
func streamAcross(t *testing.T, create, alter, row string) string {
	server := startServer(t)
	other, writer := server.connect(t), server.connect(t)
	other.query(t, create)
	writer.send(t, &pgproto3.Query{String: "COPY r FROM STDIN WITH (streaming)"}, &pgproto3.CopyData{Data: []byte("5\n")})
	expect(t, messageName(writer.receive(t)), "CopyInResponse")
	other.query(t, alter)
	writer.send(t, &pgproto3.CopyData{Data: []byte(row + "\n")}, &pgproto3.CopyDone{})
	if failure, ok := writer.receive(t).(*pgproto3.ErrorResponse); ok {
		return failure.Code
	}
	return "00000"
}

func TestStreamingCopyMeetsANewNotNull(t *testing.T) {
	const create, alter = "CREATE TABLE r (v int)", "ALTER TABLE r ALTER v SET NOT NULL"
	expect(t, streamAcross(t, create, alter, `\N`), "23502")
	expect(t, streamAcross(t, create, alter, "6"), "00000")
}

func TestStreamingCopyDoesNotCheckValuesOfAnOldType(t *testing.T) {
	const alter = "ALTER STREAM r ALTER v TYPE float8 USING v - 3.5"
	expect(t, streamAcross(t, "CREATE STREAM r (v int CHECK (v >= 1))", alter, "2"), "40001")
	expect(t, streamAcross(t, "CREATE STREAM r (v int)", alter, "2"), "00000")
}
