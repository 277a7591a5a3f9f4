package rowformat

import (
	"encoding/binary"

	"aurora-sql/internal/value/charset"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
)

// Transcoder is an Encoder whose text goes to a client in some character set. Unlike an Encoder it can fail,
// at a character that the set lacks. The result then ends with the last row before that character's.
type Transcoder struct {
	*Encoder
	set     *charset.Charset
	scratch []byte
}

// NewTranscoder adds nothing to the cost of a row if the character set needs no conversion.
func NewTranscoder(e *Encoder, set *charset.Charset) Transcoder {
	return Transcoder{Encoder: e, set: set}
}

// AppendHeader appends what comes before the rows, if anything does.
func (t *Transcoder) AppendHeader(dst []byte) ([]byte, error) {
	if !t.hasHeaderLine() {
		return dst, nil
	}
	return t.appendConverted(dst, t.AppendHeaderLine(nil))
}

// AppendRows appends a message for each of the rows from start up to end.
func (t *Transcoder) AppendRows(dst []byte, rows *train.Train, start, end int) (_ []byte, err error) {
	if !t.set.Converts() {
		return t.Encoder.AppendRows(dst, rows, start, end), nil
	}
	vectors := rows.Columns[:len(t.columns)]
	for row := start; row < end && err == nil; row++ {
		if t.delimited == nil {
			dst, err = t.appendFields(dst, vectors, row)
			continue
		}
		t.scratch = t.AppendLine(t.scratch[:0], rows, row)
		dst, err = t.appendConverted(dst, t.scratch)
	}
	return dst, err
}

func (t *Transcoder) appendConverted(dst, line []byte) ([]byte, error) {
	message, err := t.set.AppendEncoded(t.begin(dst), line)
	if err != nil {
		return dst, err
	}
	return finish(message, len(dst)), nil
}

func (t *Transcoder) appendFields(dst []byte, vectors []*train.Vector, row int) (_ []byte, err error) {
	message := binary.BigEndian.AppendUint16(t.begin(dst), uint16(len(vectors)))
	for i, v := range vectors {
		field := len(message)
		if message = binary.BigEndian.AppendUint32(message, nullLength&0xffffffff); v.IsNull(row) {
			continue
		}
		column := &t.columns[i]
		if t.scratch = column.format(t.scratch[:0], v, row); column.isBinary {
			message, err = codec.ConvertBinary(message, t.scratch, v.Type, t.set.AppendEncoded)
		} else {
			message, err = t.set.AppendEncoded(message, t.scratch)
		}
		if err != nil {
			return dst, err
		}
		binary.BigEndian.PutUint32(message[field:], uint32(len(message)-field-lengthSize))
	}
	return finish(message, len(dst)), nil
}
