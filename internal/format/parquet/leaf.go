package parquet

import (
	"encoding/binary"
	"math/bits"

	meta "github.com/parquet-go/parquet-go/format"

	"aurora-sql/internal/base/sqlerr"
)

// leaf is a cursor over the entries of one leaf column, within a row group. An entry is a value, or marks that the value
// or something above it is NULL or empty. After a failure, or the last entry, both levels stay at 0, which ends every list.
type leaf struct {
	*node
	definition, repetition uint8 // of the present entry
	rows                   int64 // that the entries before it have begun
	err                    error

	pages                    pages
	left                     int // the entries of the page from the present one on
	inRow                    int // the entries of the row so far
	definitions, repetitions hybrid
	values, dictionary       values
	indexes                  hybrid
	indexed                  *values // what the indexes point into, or nil if the page has its own values
	taken                    int     // of the page's own values
}

// booleans lets the runs of a page of booleans be read as indexes.
var booleans = values{width: 1, data: []byte{0, 1}, count: 2}

func newLeaf(n *node, file *File, memory *allowance, readAhead int) *leaf {
	empty := values{physical: n.element.Type.V, width: widthOf(n.element), memory: reservation{of: memory}}
	l := &leaf{node: n, values: empty, dictionary: empty}
	l.pages = pages{file: file.data, readAhead: readAhead, fetchedMemory: empty.memory, expandedMemory: empty.memory}
	if empty.width <= 0 && empty.physical != meta.ByteArray {
		l.fail(damaged("field %q has no valid type", n.name))
	}
	return l
}

// start moves to the first entry of a chunk.
func (l *leaf) start(c chunk, fileSize int64) {
	l.rows, l.left, l.dictionary.count = 0, 1, 0
	if l.fail(l.pages.start(c, fileSize)); l.err == nil {
		l.step()
	}
	if l.repetition != 0 {
		l.fail(damaged("field %q begins within a row", l.name))
	}
}

func (l *leaf) fail(err error) {
	if err != nil && l.err == nil {
		l.err, l.left, l.definition, l.repetition = err, 0, 0, 0
	}
}

// value gives that of the present entry, which must not be NULL. It is called once, and is valid until advance.
func (l *leaf) value() (raw []byte, ok bool) {
	from, i := &l.values, l.taken
	if l.taken++; l.indexed != nil {
		from, i = l.indexed, int(l.indexes.next())
	}
	if l.left == 0 || i >= from.count || l.indexes.ended {
		l.fail(damaged("field %q lacks some of its values", l.name))
		return nil, false
	}
	return from.at(i), true
}

// advance moves to the next entry.
func (l *leaf) advance() {
	if l.inRow++; l.repetition == 0 {
		l.rows, l.inRow = l.rows+1, 0
	}
	switch {
	case l.left == 0:
		l.fail(damaged("field %q lacks some of its rows", l.name))
	case l.inRow > maxRowValues:
		l.fail(tooLarge("a row with too many values"))
	default:
		l.step()
	}
}

// skip passes over the present entry.
func (l *leaf) skip() {
	if l.definition == l.present {
		l.value()
	}
	l.advance()
}

// skipTo passes over what is left of the rows before one.
func (l *leaf) skipTo(row int64) {
	for l.err == nil && (l.rows < row || l.repetition > 0) {
		l.skip()
	}
}

func (l *leaf) step() {
	for l.left--; l.left == 0; {
		if l.err != nil || l.pages.remaining() == 0 {
			l.definition, l.repetition = 0, 0
			return
		}
		l.fail(l.loadPage())
	}
	if l.present == 0 {
		return
	}
	definition, repetition := l.definitions.next(), uint32(0)
	if l.repeats > 0 {
		repetition = l.repetitions.next()
	}
	l.definition, l.repetition = uint8(definition), uint8(repetition)
	if l.definition > l.present || l.repetition > l.repeats || l.definitions.ended || l.repetitions.ended {
		l.fail(damaged("field %q has wrong levels", l.name))
	}
}

func (l *leaf) loadPage() error {
	header, body, err := l.pages.read()
	if err != nil {
		return err
	}
	size := int(header.UncompressedPageSize)
	switch header.Type {
	case meta.DictionaryPage:
		if body, err = l.pages.expand(body, size); err != nil {
			return err
		}
		return l.dictionary.decode(meta.Plain, body, 0)
	case meta.DataPage:
		return l.loadFirstVersion(&header.DataPageHeader.V, body, size)
	case meta.DataPageV2:
		return l.loadSecondVersion(&header.DataPageHeaderV2.V, body, size)
	}
	return nil // the specification lets a reader skip other kinds
}

// loadFirstVersion reads a page that is compressed as a whole, and has the length of its levels before them.
func (l *leaf) loadFirstVersion(header *meta.DataPageHeader, body []byte, size int) (err error) {
	if body, err = l.pages.expand(body, size); err != nil {
		return err
	}
	if l.repeats > 0 && header.RepetitionLevelEncoding != meta.RLE || l.present > 0 && header.DefinitionLevelEncoding != meta.RLE {
		return sqlerr.Unsupported("Parquet's encoding BIT_PACKED")
	}
	if l.repeats > 0 {
		l.repetitions, body = cutRuns(body, l.repeats)
	}
	if l.present > 0 {
		l.definitions, body = cutRuns(body, l.present)
	}
	return l.loadValues(header.Encoding, body, int(header.NumValues))
}

// loadSecondVersion reads a page whose levels are not compressed.
func (l *leaf) loadSecondVersion(header *meta.DataPageHeaderV2, body []byte, size int) (err error) {
	repetitions := int(header.RepetitionLevelsByteLength)
	levels := repetitions + int(header.DefinitionLevelsByteLength)
	if repetitions < 0 || levels < repetitions || levels > min(len(body), size) {
		return damaged("a page's levels do not fit it")
	}
	l.repetitions, l.definitions, body = runs(body[:repetitions], l.repeats), runs(body[repetitions:levels], l.present), body[levels:]
	if !header.IsCompressed.Valid || header.IsCompressed.V {
		if body, err = l.pages.expand(body, size-levels); err != nil {
			return err
		}
	}
	return l.loadValues(header.Encoding, body, int(header.NumValues))
}

func (l *leaf) loadValues(encoding meta.Encoding, body []byte, entries int) error {
	l.left, l.taken, l.indexed, l.indexes = entries, 0, nil, hybrid{}
	switch {
	case entries < 0:
		return damaged("a page has a negative number of values")
	case encoding == meta.RLE && l.values.physical == meta.Boolean:
		l.indexed = &booleans
		l.indexes, _ = cutRuns(body, 1)
	case encoding == meta.PlainDictionary, encoding == meta.RLEDictionary: //nolint:staticcheck // files still have the deprecated name
		if l.indexed = &l.dictionary; len(body) > 0 && body[0] <= 32 {
			l.indexes = hybrid{data: body[1:], width: uint(body[0])}
		}
	default:
		return l.values.decode(encoding, body, entries)
	}
	return nil
}

func runs(data []byte, greatest uint8) hybrid {
	return hybrid{data: data, width: uint(bits.Len8(greatest))}
}

// cutRuns takes runs that have their length before them. If that is wrong it gives none, which fails when they are read.
func cutRuns(data []byte, greatest uint8) (_ hybrid, rest []byte) {
	if len(data) < 4 || int(binary.LittleEndian.Uint32(data)) > len(data)-4 {
		return hybrid{}, nil
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return runs(data[4:end], greatest), data[end:]
}
