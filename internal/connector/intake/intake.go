package intake

import (
	"aurora-sql/catalog"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/job"
	"aurora-sql/internal/connector/message"
)

// Intake implements driver.Intake for one job.
type Intake struct {
	*job.Job
	writer     *Writer
	partitions *partitions
	open       *batch

	// These are nil for a source that mirrors.
	pending    *pending
	shaper     *shaper
	decoder    message.Decoder // made for the first message, since a driver may decode its rows itself
	maxMessage int
}

// New readies a job for its driver. The hold is nil unless the source writes to a stream.
func New(j *job.Job, hold *Hold) (_ *Intake, err error) {
	in := &Intake{Job: j, maxMessage: int(j.Spec().Options.Bytes(driver.MaxMessageOption.Name))}
	if in.writer, err = NewWriter(j); err != nil {
		return nil, err
	}
	if in.partitions, err = loadPartitions(j, hold); err != nil || j.Target == nil {
		return in, err
	}
	in.pending = newPending(j)
	in.shaper, err = newShaper(j)
	return in, err
}

// Begin implements driver.Intake.
func (in *Intake) Begin() driver.Batch {
	if in.open != nil {
		in.partitions.rollBack()
	}
	in.discard()
	in.open = newBatch(in)
	return in.open
}

// Partition implements driver.Intake.
func (in *Intake) Partition(name string) driver.Partition { return in.partitions.find(name) }

// Close discards any batch that is open. Nothing is known of the source's partitions from then on.
func (in *Intake) Close() {
	in.discard()
	in.partitions.close()
}

func (in *Intake) discard() {
	if in.open != nil {
		in.open.step.Abort()
	}
	if in.open = nil; in.pending != nil {
		in.pending.reset()
	}
}

func (in *Intake) writesTable() bool { return in.Target.Kind == catalog.Table }
