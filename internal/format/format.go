// Package format holds what the formats of messages and files have in common. Each format is a package below this one,
// and is shared by the connectors, the HTTP API and the command load.
//
// Fields go to columns by name. A name that matches no column exactly goes to the one that it matches but for case.
package format

import (
	"context"
	"errors"

	"aurora-sql/internal/value/types"
)

// Column describes a column of the rows that are decoded or encoded.
type Column struct {
	Name string
	Type types.Type
}

// Types lists the types of some columns.
func Types(columns []Column) []types.Type {
	list := make([]types.Type, len(columns))
	for i, column := range columns {
		list[i] = column.Type
	}
	return list
}

// Decoder turns messages into rows. It belongs to one goroutine.
type Decoder interface {
	// Decode appends the rows of one message, which it does not keep. After an error the rows are as they were. The
	// message is at fault, unless IsUnavailable is true of the error.
	Decode(ctx context.Context, message []byte, into *Rows) error
}

// Encoder turns rows into messages. It belongs to one goroutine.
type Encoder interface {
	// Append appends the message for one row.
	Append(ctx context.Context, dst []byte, rows *Rows, row int) ([]byte, error)
}

// Unavailable marks an error for which no message is to blame, such as a schema registry that does not answer. The same
// message has to be tried again later.
func Unavailable(cause error) error { return unavailable{cause} }

type unavailable struct{ error }

func (u unavailable) Unwrap() error { return u.error }

// IsUnavailable reports whether an error has been marked by Unavailable.
func IsUnavailable(err error) bool { return errors.As(err, &unavailable{}) }
