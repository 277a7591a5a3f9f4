package wire

import (
	"fmt"
	"strings"
	"testing"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/session/sessiontest"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/value/charset"
	"aurora-sql/pgwire"
)

// recorder is a connection that notes what it is asked to send.
type recorder struct {
	pgwire.Client
	sent strings.Builder
}

func (r *recorder) ReportParameter(string, string) {}
func (r *recorder) SetCharset(*charset.Charset)    {}
func (r *recorder) Describe(columns []pgwire.Column) {
	fmt.Fprintf(&r.sent, "<%d columns>", len(columns))
}
func (r *recorder) Complete(tag string)    { fmt.Fprintf(&r.sent, "<%s>", tag) }
func (r *recorder) BeginCopyOut(int, bool) { r.sent.WriteString("<copy>") }
func (r *recorder) EndCopyOut()            { r.sent.WriteString("<done>") }

func (r *recorder) Send(messages []byte) error {
	r.sent.Write(messages)
	return nil
}

func connect(t *testing.T) (pgwire.Session, *recorder) {
	t.Helper()
	conn := &recorder{}
	opened, err := Opener(sessiontest.NewServer(t, &vfs.Memory{}, 0))(conn, pgwire.Startup{Role: uint32(access.BootstrapSuperuser), Trusted: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(opened.Close)
	return opened, conn
}

func TestResultsBecomeMessages(t *testing.T) {
	opened, conn := connect(t)
	for sql, want := range map[string]string{
		"SELECT 42, NULL": "<2 columns>D\x00\x00\x00\x10\x00\x02\x00\x00\x00\x0242\xff\xff\xff\xff<SELECT 1>",
		"COPY (SELECT 7 AS n) TO STDOUT (FORMAT csv, HEADER)": "<copy>d\x00\x00\x00\x06n\nd\x00\x00\x00\x067\n<done><COPY 1>",
	} {
		conn.sent.Reset()
		if err := opened.Query(t.Context(), sql); err != nil || conn.sent.String() != want {
			t.Errorf("%s: %v\n got %q\nwant %q", sql, err, conn.sent.String(), want)
		}
	}
}

func TestNoRowsIsNotNoColumns(t *testing.T) {
	opened, _ := connect(t)
	for sql, hasRows := range map[string]bool{"SELECT": true, "CHECKPOINT": false} {
		if err := opened.Parse(t.Context(), "", sql, nil); err != nil {
			t.Fatal(err)
		}
		if _, columns, err := opened.DescribeStatement(""); err != nil || (columns != nil) != hasRows {
			t.Errorf("%s: got %#v, %v", sql, columns, err)
		}
	}
}

func TestTransactionStatus(t *testing.T) {
	opened, _ := connect(t)
	statuses := []byte{opened.Status()}
	if err := opened.Query(t.Context(), "BEGIN"); err != nil {
		t.Fatal(err)
	}
	statuses = append(statuses, opened.Status())
	opened.Fail()
	if got := string(append(statuses, opened.Status())); got != "ITE" {
		t.Errorf("got %s", got)
	}
}
