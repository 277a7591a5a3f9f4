package rowformat

import (
	"encoding/binary"
	"errors"
	"strings"
)

// The binary header's flags: those that a reader may ignore are in the low half.
const (
	flagOIDs      = 1 << 16
	criticalFlags = 0xffff0000
)

// decodeBinary takes the header, a row or the trailer.
func (d *Decoder) decodeBinary() error {
	data := d.in.pending()
	switch {
	case d.wantHeader:
		return d.takeBinaryHeader(data)
	case d.ended && len(data) > 0:
		return d.atLine(formatError("received copy data after EOF marker"), d.line+1)
	case len(data) < 2:
		return d.outOfInput()
	}
	count := int(int16(binary.BigEndian.Uint16(data)))
	if count == binaryTrailer {
		d.in.start += 2
		d.ended = true
		return nil
	}
	if count != len(d.columns) {
		return d.atLine(formatError("row field count is %d, expected %d", count, len(d.columns)), d.line+1)
	}
	rest, err := d.splitBinary(data[2:])
	if errors.Is(err, errNeedInput) {
		return err
	}
	d.line++
	if err != nil {
		return d.inColumn(err, len(d.fields), nil)
	}
	d.in.start = d.in.end - len(rest)
	return d.endRow(nil, d.convertBinary())
}

// cutShort is the outcome when the buffer ends in the middle of something.
func (d *Decoder) cutShort(message string) error {
	if d.in.atEOF {
		return formatError("%s", message)
	}
	return errNeedInput
}

func (d *Decoder) takeBinaryHeader(data []byte) error {
	const flagsAt, lengthAt, extensionAt = len(binarySignature), len(binarySignature) + 4, len(binarySignature) + 8
	const unrecognized = "COPY file signature not recognized"
	switch {
	case !strings.HasPrefix(binarySignature, string(data[:min(flagsAt, len(data))])):
		return formatError(unrecognized)
	case len(data) < flagsAt:
		return d.cutShort(unrecognized)
	case len(data) < lengthAt:
		return d.cutShort("invalid COPY file header (missing flags)")
	}
	switch flags := binary.BigEndian.Uint32(data[flagsAt:]); {
	case flags&flagOIDs != 0:
		return formatError("invalid COPY file header (WITH OIDS)")
	case flags&criticalFlags != 0:
		return formatError("unrecognized critical flags in COPY file header")
	case len(data) < extensionAt:
		return d.cutShort("invalid COPY file header (missing length)")
	}
	extension := int(int32(binary.BigEndian.Uint32(data[lengthAt:])))
	switch {
	case extension < 0:
		return formatError("invalid COPY file header (missing length)")
	case len(data)-extensionAt < extension:
		return d.cutShort("invalid COPY file header (wrong length)")
	}
	d.in.start += extensionAt + extension
	d.wantHeader = false
	return nil
}

// splitBinary puts a row's fields in d.fields, and returns what follows them.
func (d *Decoder) splitBinary(data []byte) ([]byte, error) {
	const unexpectedEOF = "unexpected EOF in COPY data"
	d.fields = d.fields[:0]
	for range d.columns {
		if len(data) < 4 {
			return nil, d.cutShort(unexpectedEOF)
		}
		length := int(int32(binary.BigEndian.Uint32(data)))
		if length < nullLength {
			return nil, formatError("invalid field size")
		}
		if data = data[4:]; length > len(data) {
			return nil, d.cutShort(unexpectedEOF)
		}
		d.fields = append(d.fields, field{data[:max(length, 0)], length == nullLength})
		data = data[max(length, 0):]
	}
	return data, nil
}

func (d *Decoder) convertBinary() error {
	for i, v := range d.out.Columns {
		if d.fields[i].null {
			v.AppendNull()
		} else if err := d.parsers[i](v, d.fields[i].data); err != nil {
			return d.inColumn(err, i, nil)
		}
	}
	return nil
}
