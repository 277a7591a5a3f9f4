package intake

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/rejects"
	"aurora-sql/internal/base/bytesize"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/apply"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/job"
	"aurora-sql/internal/connector/message"
	"aurora-sql/internal/format"
	"aurora-sql/internal/value/rowformat"
)

// batchBytes is how much of its messages a source that is behind puts in a commit.
const batchBytes = 32 << 20

// batch implements driver.Batch.
type batch struct {
	*Intake
	step   *Step
	tables *apply.Changes
	bytes  int
}

func newBatch(in *Intake) *batch {
	step := in.writer.Begin()
	tables := apply.New(step.txn, func(rows *format.Rows, row int, cause error) {
		step.Totals.Rows--
		step.reject(rejects.Failed, cause, "", rowformat.AppendCSV(nil, rows.Train, row, in.Env.Zone))
	})
	tables.Checks = step.checks
	return &batch{Intake: in, step: step, tables: tables}
}

func (b *batch) Add(m *driver.Message) (err error) {
	if b.decoder == nil {
		if b.decoder, err = message.NewDecoder(b.Spec()); err != nil {
			return err
		}
	}
	b.step.setTime()
	size := len(m.Key) + len(m.Value)
	b.bytes += size
	if b.maxMessage > 0 && size > b.maxMessage {
		start := *m
		start.Value = m.Value[:min(len(m.Value), rejects.MaxText/2)]
		b.Reject(&start, sqlerr.New(sqlerr.ProgramLimitExceeded, "the message has %d bytes, and the limit is %s", size, bytesize.Format(int64(b.maxMessage))).
			WithHint("Only its start is listed. Raise %s to read such messages.", driver.MaxMessageOption.Name))
		return nil
	}
	before := b.pending.rows.Len
	switch err := b.decoder.Decode(b.Context, m.Key, m.Value, b.pending.rows); {
	case err == nil:
		b.step.taken += max(b.pending.rows.Len-before, 1)
		b.pending.noteMessage(m)
		return b.flushIfFull()
	case format.IsUnavailable(err) || b.Context.Err() != nil:
		return err
	default:
		b.Reject(m, err)
		return nil
	}
}

func (b *batch) AddRows(rows *format.Rows, from *driver.Message) error {
	b.step.setTime()
	b.step.taken += rows.Len
	b.pending.addRows(rows, from)
	return b.flushIfFull()
}

func (b *batch) Reject(m *driver.Message, cause error) {
	b.step.setTime()
	b.step.taken++
	b.step.reject(rejects.Malformed, cause, whence(m.Topic, m.Partition, m.Offset, m.Key), m.Value)
}

func (b *batch) Apply(table *catalog.Relation, changes *format.Rows) error {
	if err := b.step.admit(table, changes.Len); err != nil {
		return err
	}
	b.step.taken += changes.Len
	b.step.Totals.Rows += int64(changes.Len)
	return b.tables.Apply(b.Context, table, changes)
}

func (b *batch) SetStale(table *catalog.Relation, cause *sqlerr.Error) error {
	b.step.taken++
	return b.step.txn.SetStale(table, cause)
}

func (b *batch) Save(name string, value []byte) {
	b.step.Records[job.DriverRecord(name)] = slices.Clone(value)
}

func (b *batch) Full() bool {
	return b.step.taken >= stepRows || b.bytes >= batchBytes || b.step.rejected.isFull()
}

func (b *batch) Commit() error {
	defer b.discard()
	b.step.setTime()
	if err := b.flush(); err != nil {
		return err
	}
	if err := b.tables.Finish(); err != nil {
		return err
	}
	committed, err := b.partitions.stage(b.step)
	if err == nil {
		err = b.step.Commit()
	}
	if err == nil {
		committed()
		b.CountBytes(b.bytes)
	}
	return err
}

func (b *batch) flushIfFull() error {
	if !b.pending.isFull() {
		return nil
	}
	return b.flush()
}

// flush shapes the pending rows, and adds them to the commit.
func (b *batch) flush() error {
	if b.pending == nil || b.pending.rows.Len == 0 {
		return nil
	}
	defer b.pending.reset()
	rows, origins, err := b.shaper.shape(b.step, b.pending)
	if err != nil || rows.Len == 0 {
		return err
	}
	if b.writesTable() {
		b.step.taken -= rows.Len // they were counted as they were decoded
		return b.Apply(b.Target, rows)
	}
	return b.partitions.append(b.step, rows.Train, func(row int) *partition { return b.pending.origins[origins[row]].order })
}
