package conformance

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"
)

// style says how much a transcript shows.
type style struct {
	types     bool // the types of columns
	codesOnly bool // of an error or a notice, none of the wording
	brief     bool // of those, only the message
	protocol  bool // also the messages that say nothing of the result
}

// transcript writes a server's messages as text, with rows in aligned tables.
type transcript struct {
	strings.Builder
	style style
	table [][]string // not yet written, since its widths are unknown
	// settings are written last, because the protocol lets a server report them at any point.
	settings string
}

// add reports whether the message is the last of an answer.
func (out *transcript) add(message pgproto3.BackendMessage) (last bool) {
	switch m := message.(type) {
	case *pgproto3.RowDescription:
		out.addHeader(m.Fields)
	case *pgproto3.DataRow:
		out.addRow(m.Values)
	case *pgproto3.CommandComplete:
		out.printf("%s", m.CommandTag)
	case *pgproto3.CopyData:
		out.printf("%s", showValue(bytes.TrimSuffix(m.Data, []byte("\n"))))
	case *pgproto3.NoticeResponse:
		out.addReport((*pgproto3.ErrorResponse)(m))
	case *pgproto3.ErrorResponse:
		out.addReport(m)
		return m.Severity == "FATAL"
	case *pgproto3.ParameterDescription:
		var names []string
		for _, oid := range m.ParameterOIDs {
			names = append(names, typeName(oid))
		}
		out.printf("ParameterDescription (%s)", strings.Join(names, ", "))
	case *pgproto3.ParameterStatus:
		out.settings += fmt.Sprintf("ParameterStatus %s = %s\n", m.Name, m.Value)
	case *pgproto3.ReadyForQuery:
		if out.writeTable(); out.style.protocol {
			out.printf("%sReadyForQuery %c", out.settings, m.TxStatus)
		}
		return true
	default:
		if out.style.protocol {
			out.printf("%s", messageName(m))
		}
	}
	return false
}

func (out *transcript) addHeader(fields []pgproto3.FieldDescription) {
	names := make([]string, len(fields))
	for i, field := range fields {
		if names[i] = string(field.Name); out.style.types {
			names[i] += ":" + typeName(field.DataTypeOID)
		}
	}
	out.writeTable()
	out.table = [][]string{names}
}

func (out *transcript) addRow(values [][]byte) {
	row := make([]string, len(values))
	for i, value := range values {
		row[i] = showValue(value)
	}
	out.table = append(out.table, row)
}

func (out *transcript) addReport(report *pgproto3.ErrorResponse) {
	head := report.Severity + " " + report.Code
	if report.Position > 0 {
		head += fmt.Sprint(" at ", report.Position)
	}
	if report.Severity == "ERROR" && len(out.table) == 1 {
		out.table = nil // clients cannot tell whether an error came before or after the header
	}
	if out.style.codesOnly {
		out.printf("%s", head)
		return
	}
	out.printf("%s: %s", head, report.Message)
	for _, field := range [][2]string{{"DETAIL", report.Detail}, {"HINT", report.Hint}, {"CONTEXT", report.Where}} {
		if field[1] != "" && !out.style.brief {
			out.printf("%s: %s", field[0], field[1])
		}
	}
}

func (out *transcript) printf(format string, args ...any) {
	out.writeTable()
	fmt.Fprintf(out, format+"\n", args...)
}

func (out *transcript) writeTable() {
	widths := map[int]int{}
	for _, row := range out.table {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for _, row := range out.table {
		for i, cell := range row {
			row[i] = fmt.Sprintf("%-*s", widths[i], cell)
		}
		fmt.Fprintln(out, strings.TrimRight(strings.Join(row, " | "), " "))
	}
	out.table = nil
}

func showValue(value []byte) string {
	switch {
	case value == nil:
		return "NULL"
	case len(value) == 0:
		return "''"
	case !utf8.Valid(value) || bytes.ContainsFunc(value, func(r rune) bool { return r < '\t' }):
		return fmt.Sprintf(`\x%x`, value)
	}
	return string(value)
}

func messageName(message pgproto3.Message) string {
	return strings.TrimPrefix(fmt.Sprintf("%T", message), "*pgproto3.")
}

func typeName(oid uint32) string {
	if known, ok := pgtype.NewMap().TypeForOID(oid); ok {
		return known.Name
	}
	return fmt.Sprint(oid)
}
