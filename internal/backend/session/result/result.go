// Package result describes what a statement returns: typed columns, and rows that are ranges of trains.
// Nothing here is encoded. Each protocol encodes the rows in its own way.
package result

import (
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/rowformat"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Column describes a column of a result.
type Column struct {
	Name string
	Type types.Type
	// TableOID and Attribute identify the relation's column that this one shows, or are 0.
	TableOID  uint32
	Attribute int16
	Binary    bool // the client has asked for the binary format, by Bind or DECLARE BINARY
}

// Format is the settings that decide how a session's values are written as text.
type Format struct {
	Zone  *datetime.Zone
	Style codec.Style
}

// Columns describes a result's columns to package rowformat.
func (f Format) Columns(columns []Column) []rowformat.Column {
	converted := make([]rowformat.Column, len(columns))
	for i, column := range columns {
		converted[i] = rowformat.Column{Name: column.Name, Type: column.Type, Binary: column.Binary, Style: f.Style}
	}
	return converted
}

// Rows is the rows of a train from Start up to End. The train belongs to the Source that it came from, and
// is valid until that is next read.
type Rows struct {
	Train      *train.Train
	Start, End int
}

// Len counts the rows.
func (r Rows) Len() int64 { return int64(r.End - r.Start) }

// Take removes up to limit rows from the front, and returns them.
func (r *Rows) Take(limit int64) Rows {
	taken := Rows{r.Train, r.Start, r.Start + int(min(limit, r.Len()))}
	r.Start = taken.End
	return taken
}
