package pgwire

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5/pgproto3"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/charset"
)

var _ Client = (*conn)(nil)

func (c *conn) Describe(columns []Column) {
	fields := make([]pgproto3.FieldDescription, len(columns))
	for i, column := range columns {
		fields[i] = pgproto3.FieldDescription{
			Name:                 []byte(column.Name),
			TableOID:             column.TableOID,
			TableAttributeNumber: uint16(column.Attribute),
			DataTypeOID:          column.Type.OID(),
			DataTypeSize:         column.Type.Size(),
			TypeModifier:         column.Type.Mod(),
			Format:               int16(formatCode(column.Binary)),
		}
	}
	c.out.put(&pgproto3.RowDescription{Fields: fields})
}

func formatCode(binary bool) byte {
	if binary {
		return pgproto3.BinaryFormat
	}
	return pgproto3.TextFormat
}

func (c *conn) Send(messages []byte) error { return c.out.send(messages) }

func (c *conn) Complete(tag string) { c.out.put(&pgproto3.CommandComplete{CommandTag: []byte(tag)}) }

func (c *conn) Suspended() { c.out.put(&pgproto3.PortalSuspended{}) }

func (c *conn) EmptyQuery() { c.out.put(&pgproto3.EmptyQueryResponse{}) }

func (c *conn) Notify(severity Severity, notice *sqlerr.Error) {
	c.out.put((*pgproto3.NoticeResponse)(c.report(severity, notice, c.texts.current)))
}

func (c *conn) ReportParameter(name, value string) {
	c.out.put(&pgproto3.ParameterStatus{Name: name, Value: c.printable(value)})
}

func (c *conn) SetCharset(set *charset.Charset) { c.charset = set }

func (c *conn) Flush() error {
	c.watch()
	return c.out.flush()
}

func (c *conn) CopyIn(ctx context.Context, columns int, binary bool) (CopySource, error) {
	c.stopWatching()
	c.endCopyIn(true)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	c.in.widen()
	c.copyIn = &copySource{conn: c, call: ctx, stopInterrupting: c.interruptReadingAfter(ctx)}
	c.out.put(&pgproto3.CopyInResponse{OverallFormat: formatCode(binary), ColumnFormatCodes: copyFormats(columns, binary)})
	return c.copyIn, c.out.flush()
}

func (c *conn) BeginCopyOut(columns int, binary bool) {
	c.out.put(&pgproto3.CopyOutResponse{OverallFormat: formatCode(binary), ColumnFormatCodes: copyFormats(columns, binary)})
}

func (c *conn) EndCopyOut() { c.out.put(&pgproto3.CopyDone{}) }

func copyFormats(columns int, binary bool) []uint16 {
	return slices.Repeat([]uint16{uint16(formatCode(binary))}, columns)
}
