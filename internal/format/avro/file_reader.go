package avro

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
	"aurora-sql/internal/format/datum"
)

// Magic begins an object container file.
const Magic = "Obj\x01"

const (
	// maxBlockSize bounds a block of a file, both before and after it is decompressed.
	maxBlockSize = 64 << 20
	// maxEmptyRecords bounds the records of a block that take no bytes.
	maxEmptyRecords = 1 << 16
	syncSize        = 16
)

// FileReader reads an object container file, a block at a time.
type FileReader struct {
	in     *bufio.Reader
	schema *Schema
	sync   [syncSize]byte
	decompressor

	stored bytes.Buffer // the block, as it is in the file
	block  reader
	left   int64 // records in the block
	tree   datum.Tree
	filler *datum.Filler
}

// BadRecord is the error for a record that cannot become a row. Reading can go on after it.
type BadRecord struct {
	JSON  []byte // the record
	Cause error
}

func (b *BadRecord) Error() string { return b.Cause.Error() }
func (b *BadRecord) Unwrap() error { return b.Cause }

// NewFileReader reads the header of a file. Here and in Next, an error of the input itself is passed on as it is.
func NewFileReader(in io.Reader, target datum.Target) (*FileReader, error) {
	f := &FileReader{in: bufio.NewReader(in), filler: datum.NewFiller(target)}
	if err := f.readExactly(int64(len(Magic))); err != nil && !errors.Is(err, errTruncated) {
		return nil, err
	} else if f.stored.String() != Magic {
		return nil, malformed("it is not an object container file")
	}
	metadata, err := f.readMetadata()
	if err == nil {
		err = f.readExactly(syncSize)
	}
	if err != nil {
		return nil, err
	}
	f.sync = [syncSize]byte(f.stored.Bytes())
	if f.decompressor, err = newDecompressor(metadata["avro.codec"]); err != nil {
		return nil, err
	}
	if f.schema, err = Parse(metadata["avro.schema"]); err != nil {
		return nil, err
	}
	return f, nil
}

// Next appends the row of the next record, or returns io.EOF. After any error but a *BadRecord, no more can be read.
func (f *FileReader) Next(ctx context.Context, into *format.Rows) error {
	for f.left == 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := f.readBlock(); err != nil {
			return err
		}
	}
	f.left--
	size := len(f.block.rest)
	f.tree.Reset(size)
	f.block.value(f.schema.root)
	if f.tree.Limit(size - len(f.block.rest)); f.tree.Err() != nil {
		return f.tree.Err()
	}
	if err := f.filler.Append(f.tree.Value(), into); err != nil {
		text, _ := f.tree.Value().AppendJSON(nil, datum.ForCasts) // as much of it as can be shown
		return &BadRecord{JSON: text, Cause: err}
	}
	return nil
}

func (f *FileReader) readBlock() error {
	if len(f.block.rest) > 0 {
		return malformed("a block is longer than its records")
	}
	if _, err := f.in.Peek(1); err != nil {
		return err
	}
	count, err := f.readLong()
	if err == nil {
		err = f.readBytes(syncSize)
	}
	if err != nil {
		return err
	}
	stored, found := bytes.CutSuffix(f.stored.Bytes(), f.sync[:])
	if !found {
		return malformed("a block does not end with the file's marker")
	}
	block, err := f.decompress(stored)
	if err != nil {
		return err
	}
	if count < 0 || count > int64(max(len(block), maxEmptyRecords)) {
		return malformed("a block of %d bytes claims %d records", len(block), count)
	}
	f.block, f.left = reader{rest: block, tree: &f.tree}, count
	return nil
}

// readMetadata reads the header's map, and keeps the entries that matter.
func (f *FileReader) readMetadata() (map[string]string, error) {
	metadata := map[string]string{"avro.codec": "null", "avro.schema": ""}
	for {
		count, err := f.readLong()
		if count < 0 && err == nil {
			count = -count
			_, err = f.readLong()
		}
		if count == 0 || err != nil {
			return metadata, err
		}
		for range count {
			if err := f.readBytes(0); err != nil {
				return nil, err
			}
			key := f.stored.String()
			if err := f.readBytes(0); err != nil {
				return nil, err
			}
			if _, matters := metadata[key]; matters {
				metadata[key] = f.stored.String()
			}
		}
	}
}

func (f *FileReader) readLong() (int64, error) {
	head, err := f.in.Peek(binary.MaxVarintLen64)
	n, size := binary.Varint(head)
	switch {
	case size > 0:
		_, err = f.in.Discard(size)
	case err == nil:
		err = malformed("an integer is too long")
	case errors.Is(err, io.EOF):
		err = errTruncated
	}
	return n, err
}

var errLargeBlock = sqlerr.New(sqlerr.ProgramLimitExceeded, "a block of the Avro file is larger than %d MB", maxBlockSize>>20)

// readBytes reads a length, and then stores so many bytes and some more.
func (f *FileReader) readBytes(more int64) error {
	switch size, err := f.readLong(); {
	case err != nil:
		return err
	case size < 0:
		return malformed("a length is negative")
	case size > maxBlockSize:
		return errLargeBlock
	default:
		return f.readExactly(size + more)
	}
}

// readExactly takes memory only as the bytes arrive.
func (f *FileReader) readExactly(size int64) error {
	f.stored.Reset()
	read, err := f.stored.ReadFrom(io.LimitReader(f.in, size))
	if err == nil && read < size {
		return errTruncated
	}
	return err
}
