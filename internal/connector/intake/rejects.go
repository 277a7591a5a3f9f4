package intake

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"aurora-sql/exec/rejects"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/job"
)

// The list behind aurora.rejects is saved only now and then. So a step also stores its rejects in its own commit, where
// they stay until the list has been saved with them. A crash then neither loses one nor repeats it.

const rejectsPrefix = "rejects/"

// storedReject is a reject as a step's record has it.
type storedReject struct {
	Number   int64          `json:"number"` // counts the connector's rejects from 1
	Time     int64          `json:"time"`
	Relation string         `json:"relation"`
	Query    string         `json:"query"`
	Inputs   []uint64       `json:"inputs"`
	Reason   rejects.Reason `json:"reason"`
	Detail   string         `json:"detail"`
	Data     string         `json:"data"`
}

func (r *storedReject) size() int { return len(r.Detail) + len(r.Data) }

// rejectBatch is the newest rejects of one step, up to what the list can hold.
type rejectBatch struct {
	list      []storedReject
	bytes     int
	lastCause error
}

func (b *rejectBatch) isFull() bool {
	return len(b.list) >= rejects.MaxCount || b.bytes >= rejects.MaxMessageBytes
}

// reject lists a message or a row if the step commits. where says whence it came, unless it is empty.
func (s *Step) reject(reason rejects.Reason, cause error, where string, data []byte) {
	j, b := s.job, &s.rejected
	s.Totals.Skipped++
	r := storedReject{
		Number: s.Totals.Skipped, Time: s.Began, Query: j.Relation.Label(), Reason: reason,
		Detail: cause.Error(), Data: rejects.Excerpt(string(appendAsText(nil, data)), rejects.MaxMessageBytes),
	}
	if j.Target != nil {
		r.Relation = j.Target.Label()
	}
	if where != "" {
		r.Detail = job.Explain(j.Conceal(fmt.Errorf("%s: %w", where, cause)))
	}
	for _, id := range []uint64{j.Relation.Connector.Into, j.Relation.Connector.From} {
		if id != 0 {
			r.Inputs = append(r.Inputs, id)
		}
	}
	r.Detail = rejects.Excerpt(r.Detail, rejects.MaxText)
	for b.isFull() {
		b.bytes, b.list = b.bytes-b.list[0].size(), b.list[1:]
	}
	b.list, b.bytes, b.lastCause = append(b.list, r), b.bytes+r.size(), cause
}

// appendAsText appends bytes that are text as they are, and any others as a bytea is written.
func appendAsText(dst, data []byte) []byte {
	if utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 {
		return append(dst, data...)
	}
	return hex.AppendEncode(append(dst, `\x`...), data)
}

// rejectLog passes a connector's committed rejects on to the list.
type rejectLog struct {
	list      *rejects.List
	connector uint64
	stored    []int64 // the number of the last reject in each record, in order
}

// RestoreRejects lists the committed rejects of a connector that a crash kept from being saved.
func RestoreRejects(host *job.Host, connector uint64, progress *job.Progress) {
	openRejectLog(host, connector, progress)
}

// DropSavedRejects deletes the records of rejects that the saved list has made needless, without waiting for the connector's next step.
func DropSavedRejects(host *job.Host, connector uint64, progress *job.Progress) error {
	var needless []string
	for name := range progress.Records(rejectsPrefix) {
		last, err := strconv.ParseInt(strings.TrimPrefix(name, rejectsPrefix), 10, 64)
		if err == nil && host.Rejects.HasSaved(rejects.Serial{Relation: connector, Number: last}) {
			needless = append(needless, name)
		}
	}
	if len(needless) == 0 {
		return nil
	}
	txn := host.Engine.Begin()
	defer txn.Abort()
	return progress.Delete(txn, needless)
}

func openRejectLog(host *job.Host, connector uint64, progress *job.Progress) *rejectLog {
	l, records := &rejectLog{list: host.Rejects, connector: connector}, progress.Records(rejectsPrefix)
	for _, name := range slices.Sorted(maps.Keys(records)) {
		var b rejectBatch
		if err := json.Unmarshal(records[name], &b.list); err != nil {
			host.Logger.Error("could not read a connector's rejects", "error", err) // no result depends on them
		}
		l.publish(&b)
	}
	return l
}

func rejectsRecord(last int64) string { return fmt.Sprintf("%s%020d", rejectsPrefix, last) }

func (l *rejectLog) serial(number int64) rejects.Serial {
	return rejects.Serial{Relation: l.connector, Number: number}
}

// stage adds a step's rejects to its records, and deletes the earlier records that the saved list has made needless.
func (l *rejectLog) stage(b *rejectBatch, records driver.Records) (err error) {
	for ; len(l.stored) > 0 && l.list.HasSaved(l.serial(l.stored[0])); l.stored = l.stored[1:] {
		records[rejectsRecord(l.stored[0])] = nil
	}
	if len(b.list) > 0 {
		records[rejectsRecord(b.list[len(b.list)-1].Number)], err = json.Marshal(b.list)
	}
	return err
}

// publish lists the rejects of a step that has committed.
func (l *rejectLog) publish(b *rejectBatch) {
	for _, r := range b.list {
		if serial := l.serial(r.Number); !l.list.Has(serial) {
			l.list.AddMessage(rejects.Reject{
				Time: r.Time, Relation: r.Relation, Query: r.Query, Inputs: r.Inputs, Reason: r.Reason, Detail: r.Detail, Data: r.Data,
			}, serial)
		}
	}
	if len(b.list) > 0 {
		l.stored = append(l.stored, b.list[len(b.list)-1].Number)
	}
}
