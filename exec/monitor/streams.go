package monitor

import (
	"aurora-sql/catalog"
	"aurora-sql/exec/stream"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/train"
)

// StreamStatus describes what a stream stores.
type StreamStatus struct {
	Relation            *catalog.Relation
	Rows, Bytes         int64
	RowsEver, BytesEver int64       // with those that have expired
	Duplicates          int64       // the rows that its unique_key has had it ignore since the server started
	Watermark           train.Value // NULL if it has none yet
}

// Streams describes the streams at some time, oldest first. It leaves out tables and views.
func Streams(registry *stream.Registry, now int64) (statuses []StreamStatus) {
	for _, s := range registry.All() {
		relation, stored := s.Relation(), s.Stored()
		if !relation.IsStream() {
			continue
		}
		column, reached := commitlog.CommitTime, now
		if relation.Time != catalog.ByCommitTime {
			column = relation.Slot(relation.Time)
			if reached = s.Watermark(column); relation.Kind == catalog.Stream {
				reached = s.Ticker().PresentWatermark(now)
			}
		}
		rows, bytes := stored.Written()
		statuses = append(statuses, StreamStatus{
			Relation: relation, Rows: stored.Rows(), Bytes: stored.Bytes(), RowsEver: rows, BytesEver: bytes,
			Duplicates: s.Duplicates(), Watermark: s.WatermarkValue(column, reached),
		})
	}
	return statuses
}
