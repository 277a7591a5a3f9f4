package parquet

import (
	"errors"

	"github.com/parquet-go/parquet-go/encoding/thrift"
)

var errShape = errors.New("it is too deep or too long, or has a kind of value that Parquet does not use")

// decodeMetadata decodes the structure with which some bytes begin, and gives its length.
func decodeMetadata(data []byte, into any) (length int, err error) {
	var protocol thrift.CompactProtocol
	if err := checkShape(protocol.NewReaderFromBytes(data), thrift.STRUCT, 0); err != nil {
		return 0, err
	}
	in := protocol.NewReaderFromBytes(data)
	err = thrift.NewDecoder(in).Decode(into)
	return in.BytesRead(), err
}

// checkShape walks a value ahead of the library, which would follow its nesting until the stack overflowed.
func checkShape(in thrift.Reader, t thrift.Type, depth int) (err error) {
	if depth > maxDepth {
		return errShape
	}
	switch t {
	case thrift.TRUE, thrift.FALSE, thrift.I8:
		_, err = in.ReadInt8()
	case thrift.I16, thrift.I32, thrift.I64:
		_, err = in.ReadInt64()
	case thrift.DOUBLE:
		_, err = in.ReadFloat64()
	case thrift.BINARY:
		_, err = in.ReadBytes()
	case thrift.LIST:
		var list thrift.List
		if list, err = in.ReadList(); list.Size > maxListed {
			return errShape
		}
		for ; err == nil && list.Size > 0; list.Size-- {
			err = checkShape(in, list.Type, depth+1)
		}
	case thrift.STRUCT:
		return checkFields(in, depth)
	default:
		return errShape
	}
	return err
}

func checkFields(in thrift.Reader, depth int) error {
	for {
		field, err := in.ReadField()
		if err != nil || field.Type == thrift.STOP {
			return err
		}
		if field.Type == thrift.TRUE || field.Type == thrift.FALSE {
			continue // the type is also the value
		}
		if err := checkShape(in, field.Type, depth+1); err != nil {
			return err
		}
	}
}
