package graph

// Meter is what has been measured of a running box.
type Meter struct {
	RowsIn     int64 `json:"rows_in"`
	RowsOut    int64 `json:"rows_out"`
	Nanos      int64 `json:"time_ns"`          // spent in the box itself
	Queued     int64 `json:"queued,omitempty"` // the rows that wait for a Scan, in the log; no other box has a queue
	StateBytes int64 `json:"state_bytes"`
	Withheld   bool  `json:"withheld,omitempty"` // the box is behind a security barrier, and the figures are all 0
}
