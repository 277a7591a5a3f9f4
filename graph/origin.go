package graph

// Origin is an input column on which an output column of a box depends: one that the box copies, or
// one whose watermark holds the output's back.
//
// The engine follows origins upstream to learn which watermark of which stream a box waits for. It
// uses that to schedule ticks and to wake the queries of a shared scan, so a missing origin withholds results.
type Origin struct {
	Port, Column int
	// Computed says that the output is no copy of the input column, and only follows its watermark.
	Computed bool
	// Windows, if not nil, says that the output holds the starts of these windows, or their ends if IsEnd.
	Windows *Windows
	IsEnd   bool
	// Lag is how much further the input's watermark has to be than the output's, or than the end of
	// the last window that the output's has passed.
	Lag int64
}

// copied is the origin of a copy of a column of the first input.
func copied(column int) []Origin { return []Origin{{Column: column}} }

// keyed is for a box that sends some input columns first, and computes the rest.
func keyed(keys []int, column int) []Origin {
	if column >= len(keys) {
		return nil
	}
	return copied(keys[column])
}
