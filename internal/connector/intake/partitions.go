package intake

import (
	"strconv"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/job"
	"aurora-sql/internal/value/train"
)

// Each partition of a source is in order of time, more or less, but one may be far ahead of another. So their rows do
// not move the stream's watermark themselves. Each partition has a lead, the greatest time that it has had, and a commit
// moves the watermark as if by one row at the least lead of the partitions that may have more to come.

const (
	partitionPrefix = "partition/"
	watermarkRecord = "watermark"
)

// unordered names the partition of the messages that have no Order.
const unordered = "*"

// partitions are those of one job.
type partitions struct {
	job       *job.Job
	hold      *Hold // nil unless the source writes to a stream
	idleAfter int64
	byName    map[string]*partition
	saved     map[string]int64 // the committed leads, by name
	// watermark is the stream's as of the source's last commit, and savedWatermark as that was last stored. If the stream's is
	// lower, its owner has taken it back.
	watermark, savedWatermark int64
}

// partition implements driver.Partition.
type partition struct {
	all     *partitions
	name    string
	unread  bool
	lead    int64
	lastRow int64 // when it last had one
}

func loadPartitions(j *job.Job, hold *Hold) (_ *partitions, err error) {
	all := &partitions{job: j, hold: hold, byName: map[string]*partition{}, saved: map[string]int64{}}
	all.idleAfter = j.Spec().Options.Duration(driver.IdleAfterOption.Name).Microseconds()
	for name, record := range j.Progress.Records(partitionPrefix) {
		if all.saved[strings.TrimPrefix(name, partitionPrefix)], err = strconv.ParseInt(string(record), 10, 64); err != nil {
			return nil, driver.Unreadable(name, err)
		}
	}
	all.watermark = train.NoWatermark
	if record := j.Progress.Records(watermarkRecord)[watermarkRecord]; record != nil {
		if all.watermark, err = strconv.ParseInt(string(record), 10, 64); err != nil {
			return nil, driver.Unreadable(watermarkRecord, err)
		}
	}
	all.savedWatermark = all.watermark
	return all, nil
}

func (all *partitions) find(name string) *partition {
	p := all.byName[name]
	if p == nil {
		p = &partition{all: all, name: name, unread: true, lead: train.NoWatermark, lastRow: all.job.Host.Now()}
		if lead, found := all.saved[name]; found {
			p.lead = lead
		}
		all.byName[name] = p
	}
	return p
}

func (p *partition) SetUnread(unread bool) { p.unread = unread }

func (p *partition) Remove() { delete(p.all.byName, p.name) }

// followRewind takes the leads back, if the stream's watermark has been. They would otherwise undo that.
func (all *partitions) followRewind() {
	watermark := all.hold.stream.Stored().Uncapped()
	if watermark < all.watermark {
		lead := saturating.Add(watermark, all.job.Target.Options.Slack)
		for _, p := range all.byName {
			p.lead = min(p.lead, lead)
		}
		all.hold.rewind(lead)
	}
	all.watermark = watermark
}

// rollBack forgets the times of a batch that has been discarded.
func (all *partitions) rollBack() {
	for name, p := range all.byName {
		p.lead = train.NoWatermark
		if lead, found := all.saved[name]; found {
			p.lead = lead
		}
	}
	all.watermark = max(all.watermark, all.savedWatermark)
}

func (all *partitions) close() {
	if all.hold != nil {
		all.hold.set(all.job.Context, unknownFrontier)
	}
}

// append adds rows to the stream, and takes the times of those that it keeps.
func (all *partitions) append(step *Step, rows *train.Train, partitionOf func(row int) *partition) error {
	target := all.job.Target
	if target.Time == catalog.ByCommitTime {
		_, err := step.append(rows)
		return err
	}
	all.followRewind()
	horizon, err := step.txn.HoldWatermark(target)
	if err != nil {
		return err
	}
	kept, err := step.append(rows)
	if err != nil {
		return err
	}
	var last *partition
	var limit int64 // a row past it is further ahead than max_ahead allows
	for row, time := range kept.Columns[target.Time].Ints[:kept.Len] {
		if kept != rows {
			row = int(kept.Origins[row])
		}
		p := partitionOf(row)
		if p == nil {
			p = all.find(unordered)
			p.unread = false
		}
		if p != last || time > limit {
			last, limit, p.lastRow = p, horizon(p.lead), step.Began
		}
		if time > limit {
			continue
		}
		if p.lead == train.NoWatermark { // its first row may have had no limit, but the next one has
			last = nil
		}
		p.lead = max(p.lead, time)
	}
	return nil
}

// stage adds the new leads to a step, and moves the watermark. It gives a function to call once the step has committed.
func (all *partitions) stage(step *Step) (committed func(), err error) {
	if all.hold == nil {
		return func() {}, nil
	}
	if all.job.Target.Time != catalog.ByCommitTime {
		all.followRewind()
	}
	own := noFrontier
	for name, p := range all.byName {
		if own.greatest = max(own.greatest, p.lead); p.unread || p.lead != train.NoWatermark && step.Began-p.lastRow < all.idleAfter {
			own.least, own.backlog = min(own.least, p.lead), own.backlog || p.unread
		}
		if saved, found := all.saved[name]; p.lead != train.NoWatermark && (!found || saved != p.lead) {
			step.Records[partitionPrefix+name], all.saved[name] = strconv.AppendInt(nil, p.lead, 10), p.lead
		}
	}
	for name := range all.saved {
		if all.byName[name] == nil {
			step.Records[partitionPrefix+name] = nil
			delete(all.saved, name)
		}
	}
	if lead := all.hold.leadWith(own); lead != train.NoWatermark {
		if moved := saturating.Sub(lead, all.job.Target.Options.Slack); moved > all.watermark {
			step.ticks, all.watermark, err = true, moved, step.txn.Lead(all.job.Target, lead)
		}
	}
	if all.watermark != all.savedWatermark && (!step.isEmpty() || all.watermark < all.savedWatermark) {
		step.Records[watermarkRecord], all.savedWatermark = strconv.AppendInt(nil, all.watermark, 10), all.watermark
	}
	return func() { all.hold.set(all.job.Context, own) }, err
}
