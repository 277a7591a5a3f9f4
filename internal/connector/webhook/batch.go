package webhook

import (
	"context"
	"slices"
	"strconv"

	"github.com/zeebo/xxh3"

	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/mailbox"
)

// batchRecord has the request that follows Delivered. It is stored before the first attempt, so that a retry has the same rows and
// the same key, even after a crash. The body is not stored, since erased values must not outlast their rows.
const batchRecord = "batch"

// span is the rows up to a mark, and the key under which they have been sent.
type span struct {
	Key string      `json:"key"`
	End driver.Mark `json:"end"`
}

func (s span) covers(row mailbox.Message) bool { return s.End.Covers(row.Position, row.Index) }

// cut gives those of some rows that the span covers.
func (s span) cut(rows []mailbox.Message) []mailbox.Message {
	if i := slices.IndexFunc(rows, func(row mailbox.Message) bool { return !s.covers(row) }); i >= 0 {
		return rows[:i]
	}
	return rows
}

// request is what is stored of a batch.
type request struct {
	span
	Digest   uint64 `json:"digest"`    // of its first body
	MaxBytes int    `json:"max_bytes"` // the limit under which it was made
	// Changed says that it has had another body since, because rows have been erased or converted.
	Changed bool `json:"changed,omitempty"`
	// Replaces has the requests that had its rows and were given up. Each lies within the one before it.
	Replaces []span `json:"replaces,omitempty"`
}

type batch struct {
	request
	rows []mailbox.Message
	body []byte
}

// giveUp has the rows of a request sent under other keys.
func (s *sink) giveUp(r request) { s.givenUp = append(slices.Clip(r.Replaces), r.span) }

// interruptedBatch gives what is left of the batch that an earlier run began. It gives nil if there is nothing, or if the limits
// have since been lowered below it.
func (s *sink) interruptedBatch(ctx context.Context) (*batch, error) {
	r, err := driver.Load[request](s.out, batchRecord)
	if r == nil {
		return nil, err
	}
	s.giveUp(*r)
	if err := s.outbox.AwaitThrough(ctx, s.givenUp[0].End); err != nil {
		return nil, err
	}
	rows := r.cut(s.outbox.Messages)
	if len(rows) == 0 || len(rows) > s.maxRows || s.maxBytes < r.MaxBytes && len(rows) > len(s.fitting()) {
		return nil, nil
	}
	b := &batch{request: *r, rows: rows, body: jsonArray(rows)}
	s.givenUp, b.Changed = r.Replaces, r.Changed || xxh3.Hash(b.body) != r.Digest
	return b, driver.DeliverWith(s.out, s.delivered, batchRecord, b.request)
}

// nextBatch waits for rows and stores their request. If they are there already, one commit does for that and for what has been delivered.
func (s *sink) nextBatch(ctx context.Context) (*batch, error) {
	if err := s.awaitRows(ctx); err != nil {
		return nil, err
	}
	rows := s.fitting()
	s.givenUp = slices.DeleteFunc(s.givenUp, func(old span) bool { return !old.covers(rows[0]) })
	for _, old := range s.givenUp { // a receiver that took one of those must be able to ignore this one whole
		rows = old.cut(rows)
	}
	rows = wholeCommits(rows)
	b := &batch{rows: rows, body: jsonArray(rows)}
	b.End, b.Digest, b.MaxBytes, b.Replaces = rows[len(rows)-1].After, xxh3.Hash(b.body), s.maxBytes, s.givenUp
	if b.Key = s.out.Spec().Identity + "-" + rows[0].After.String() + "_" + b.End.String(); len(b.Replaces) > 0 {
		b.Key += "-r" + strconv.Itoa(len(b.Replaces))
	}
	return b, driver.DeliverWith(s.out, s.delivered, batchRecord, b.request)
}

// awaitRows stores what has been delivered before it waits.
func (s *sink) awaitRows(ctx context.Context) error {
	for {
		if err := s.outbox.Fill(ctx, s.maxRows, s.maxBytes); err != nil || len(s.outbox.Messages) > 0 {
			return err
		}
		if err := s.out.Commit(s.delivered, s.endRecord()); err != nil {
			return err
		}
		if err := s.outbox.Await(ctx); err != nil {
			return err
		}
	}
}

// endRecord deletes the stored request, if there is one.
func (s *sink) endRecord() driver.Records {
	if len(s.out.Saved(batchRecord)) == 0 {
		return nil
	}
	return driver.Records{batchRecord: nil}
}

// fitting gives as many of the waiting rows as the limits allow, and at least one.
func (s *sink) fitting() []mailbox.Message {
	rows, size := s.outbox.Messages, len("[")
	for i, row := range rows {
		if size += len(row.Value) + len(","); i == s.maxRows || i > 0 && size > s.maxBytes {
			return rows[:i]
		}
	}
	return rows
}

// wholeCommits leaves out the start of a commit, unless there is nothing else. Only a commit that is too large for any
// batch is then divided.
func wholeCommits(rows []mailbox.Message) []mailbox.Message {
	for i, row := range slices.Backward(rows) {
		if row.After.EndsCommit() {
			return rows[:i+1]
		}
	}
	return rows
}

func jsonArray(rows []mailbox.Message) []byte {
	body := []byte{'['}
	for _, row := range rows {
		body = append(append(body, row.Value...), ',')
	}
	body[len(body)-1] = ']'
	return body
}
