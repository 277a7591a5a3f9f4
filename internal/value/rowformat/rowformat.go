// Package rowformat converts trains to and from the rows of the PostgreSQL protocol: DataRow messages, and COPY data in
// the text, CSV and binary formats.
//
// An Encoder appends whole, framed messages. A Decoder reads COPY data and gives trains.
//
// Text and CSV are decoded in three steps. As input arrives, a SIMD pass marks the stops: the bytes that may delimit,
// quote or escape. A run of plain lines, which need no unescaping, is then split into fields by walking the stops, and
// converted a column at a time. Any line that is not plain, or that has an error, is left to the slow path, which takes
// one line at a time and alone knows all of the format's rules and errors.
package rowformat

import (
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/types"
)

// Column describes a column of the rows.
type Column struct {
	Name    string
	Type    types.Type
	NotNull bool        // a Decoder refuses NULL
	Binary  bool        // a DataRow has the value in the binary format
	Style   codec.Style // of an Encoder's text
}

// The parts of the binary COPY format.
const (
	binarySignature = "PGCOPY\n\xff\r\n\x00"
	binaryTrailer   = -1 // in place of a row's count of fields
	nullLength      = -1 // in place of a field's length
)

// endMarker ends text and CSV data before the input does.
const endMarker = `\.`

// In the text format, a backslash and a letter stand for the control character at the same index.
const (
	escapeLetters     = "bfnrtv"
	controlCharacters = "\b\f\n\r\t\v"
)
