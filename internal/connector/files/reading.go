package files

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"time"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/format"
	"aurora-sql/internal/format/compression"
)

// fetchSize is how much of a file is read at once. For S3 that is a request.
const fetchSize = 4 << 20

// errUnfinished says that the rest of a file has to wait, since its writer may not have finished.
var errUnfinished = errors.New("the file may still be being written")

// reading is one visit to a file. It gives a format the bytes, and passes its records on to the source's batch.
//
// A record's place is its line, or for a format without lines its number, from 1.
type reading struct {
	*source
	name      string
	contents  contents
	size      int64
	codec     *compression.Codec // nil for none
	isSettled bool
	progress  *progress

	first     int64 // the place of the first of the source's decoded rows
	stoppedAt int64 // the place of a fault that ends the reading, if that is not the next record's number
	// failure is the first error in reading the bytes. It is kept here, since a library may report it as damage.
	failure error
	// refusal is an error of the batch. The progress then counts rows that were not stored, and must not be saved.
	refusal error
}

// ReadAt implements io.ReaderAt.
func (r *reading) ReadAt(buffer []byte, offset int64) (int, error) {
	if len(buffer) == 0 {
		return 0, nil
	}
	n, err := r.contents.ReadAt(buffer, offset)
	if r.CountBytes(n); n == len(buffer) {
		return n, nil
	}
	if errors.Is(err, io.EOF) {
		err = sqlerr.New(sqlerr.IOError, "file %q has shrunk while it was read", r.name)
	}
	r.failure = cmp.Or(r.failure, explain(err))
	return 0, r.failure
}

// from gives the file's bytes from an offset, as far as it went when it was opened.
func (r *reading) from(offset int64) io.Reader {
	return bufio.NewReaderSize(io.NewSectionReader(r, offset, r.size-offset), int(min(r.size-offset, fetchSize)))
}

// unpacked gives the whole file, decompressed if its name says so.
func (r *reading) unpacked() (io.Reader, error) {
	if r.codec == nil {
		return r.from(0), nil
	}
	return r.codec.NewReader(r.from(0))
}

func (r *reading) message(place int64) *driver.Message {
	return &driver.Message{Topic: r.name, Partition: driver.None, Offset: place, Timestamp: time.Unix(0, r.progress.Modified), Order: r.order}
}

// moveTo comes before a record is decoded into the source's rows. Those are passed on together while their places count up.
func (r *reading) moveTo(place int64) (err error) {
	if place != r.first+int64(r.rows.Len) || r.rows.Full() {
		err = r.flush()
		r.first = place
	}
	return err
}

func (r *reading) flush() error {
	defer r.rows.Reset()
	first := r.first
	r.first += int64(r.rows.Len)
	return r.add(r.rows, first)
}

// add passes on rows whose places count up from one.
func (r *reading) add(rows *format.Rows, first int64) error {
	if rows.Len == 0 {
		return nil
	}
	for _, column := range rows.Columns {
		r.batchBytes += len(column.Bytes)
	}
	r.refusal = r.batch.AddRows(rows, r.message(first))
	return r.refusal
}

func (r *reading) reject(place int64, record []byte, cause error) {
	m := r.message(place)
	m.Value = record
	r.batch.Reject(m, cause)
}

// advance comes after records have been dealt with. Only there may a batch end.
func (r *reading) advance(records int64) error {
	if r.progress.Records += records; !r.isFull() {
		return nil
	}
	if err := r.save(); err != nil {
		return err
	}
	r.refusal = r.commit()
	return r.refusal
}

// save puts the file's progress in the batch, with all the rows that it counts.
func (r *reading) save() error {
	err := r.flush()
	r.source.save(r.name, r.progress)
	return err
}
