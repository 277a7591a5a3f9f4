package tail

import (
	"bytes"
	"encoding/json"
	"io"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/rivo/uniseg"

	"aurora-sql/internal/base/terminal"
)

// value is in PostgreSQL's text format.
type value struct {
	text string
	null bool
}

func copyRow(values [][]byte) []value {
	row := make([]value, len(values))
	for i, data := range values {
		row[i] = value{string(data), data == nil}
	}
	return row
}

// printer writes rows in one of the formats, with a header before the first.
type printer struct {
	format  string
	names   []value
	oids    []uint32
	widths  []int // of a table, which only grow
	started bool
}

func newPrinter(format string, fields []pgconn.FieldDescription) *printer {
	p := &printer{format: format, widths: make([]int, len(fields))}
	for _, field := range fields {
		p.names, p.oids = append(p.names, value{text: field.Name}), append(p.oids, field.DataTypeOID)
	}
	return p
}

func (p *printer) print(out io.Writer, rows [][]value) error {
	w := new(bytes.Buffer)
	switch p.format {
	case "json":
		out = terminal.Writer{Out: out} // JSON itself escapes only some control characters
		for _, row := range rows {
			p.object(w, row)
		}
	case "csv":
		if !p.started {
			rows, p.started = append([][]value{p.names}, rows...), true
		}
		for _, row := range rows {
			writeLine(w, row, ",", func(_ int, v value) string { return csvField(v) })
		}
	default:
		p.table(w, rows)
	}
	_, err := w.WriteTo(out)
	return err
}

func writeLine(w *bytes.Buffer, row []value, separator string, field func(int, value) string) {
	fields := make([]string, len(row))
	for i, v := range row {
		fields[i] = field(i, v)
	}
	w.WriteString(strings.TrimRight(strings.Join(fields, separator), " ") + "\n")
}

// csvField quotes an empty string, as COPY does, to tell it from NULL.
func csvField(v value) string {
	if v.null || v.text != "" && v.text == strings.TrimSpace(v.text) && !strings.ContainsAny(v.text, ",\"\r\n") {
		return v.text
	}
	return `"` + strings.ReplaceAll(v.text, `"`, `""`) + `"`
}

func (p *printer) isNumber(column int) bool {
	switch p.oids[column] {
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.Float4OID, pgtype.Float8OID, pgtype.NumericOID:
		return true
	}
	return false
}

func (p *printer) object(w *bytes.Buffer, row []value) {
	members := make([]string, len(row))
	for i, v := range row {
		text := jsonString(v.text)
		switch oid := p.oids[i]; {
		case v.null:
			text = "null"
		case oid == pgtype.BoolOID:
			text = strconv.FormatBool(v.text == "t")
		case oid == pgtype.JSONOID, oid == pgtype.JSONBOID:
			text = strings.NewReplacer("\n", " ", "\r", " ").Replace(v.text)
		case p.isNumber(i) && json.Valid([]byte(v.text)): // NaN is not
			text = v.text
		}
		members[i] = jsonString(p.names[i].text) + ":" + text
	}
	w.WriteString("{" + strings.Join(members, ",") + "}\n")
}

func jsonString(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string cannot fail
	return strings.TrimSuffix(quoted.String(), "\n")
}

// table takes its widths from the first rows, so its header waits for them.
func (p *printer) table(w *bytes.Buffer, rows [][]value) {
	if len(rows) == 0 {
		return
	}
	for _, row := range append(rows[:len(rows):len(rows)], p.names) {
		for i := range row {
			row[i].text = terminal.Line(row[i].text)
			p.widths[i] = max(p.widths[i], uniseg.StringWidth(row[i].text))
		}
	}
	padded := func(i int, v value) string {
		padding := strings.Repeat(" ", p.widths[i]-uniseg.StringWidth(v.text))
		if p.isNumber(i) {
			return padding + v.text
		}
		return v.text + padding
	}
	if !p.started {
		p.started = true
		writeLine(w, p.names, " | ", padded)
		writeLine(w, p.names, "-+-", func(i int, _ value) string { return strings.Repeat("-", p.widths[i]) })
	}
	for _, row := range rows {
		writeLine(w, row, " | ", padded)
	}
}
