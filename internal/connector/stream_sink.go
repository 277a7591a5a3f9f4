package connector

import (
	"aurora-sql/exec/notify"
	"aurora-sql/exec/stream"
	"aurora-sql/internal/connector/intake"
	"aurora-sql/internal/connector/job"
	"aurora-sql/internal/value/train"
)

// copyToStream is the sink that writes to another stream of the same server. It stores its position with the rows.
func copyToStream(j *job.Job, bookmark *stream.Bookmark) error {
	writer, err := intake.NewWriter(j)
	if err != nil {
		return err
	}
	grown := notify.NewSignal()
	subscription := bookmark.Subscribe(j.Plan.Slots, grown.Raise)
	defer subscription.Close()
	step := func() (more bool, err error) {
		s := writer.Begin()
		defer s.Abort()
		s.Totals.Done, more, err = subscription.Read(func(rows *train.Train) error { return s.Write(rows, nil) }, s.Enough)
		if err == nil {
			err = s.Commit()
		}
		if err == nil {
			bookmark.Move(s.Totals.Done)
			j.Ready()
		}
		return more, err
	}
	for {
		more, err := step()
		if err == nil && !more {
			err = wait(j.Context, grown)
		}
		if err != nil {
			return err
		}
	}
}
