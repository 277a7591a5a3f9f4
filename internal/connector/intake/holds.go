package intake

import (
	"context"
	"sync"

	"aurora-sql/exec/stream"
	"aurora-sql/internal/value/train"
)

// frontier sums up the partitions of one source.
type frontier struct {
	least    int64 // the least lead of those that may have more to come
	greatest int64 // the greatest lead of all
	backlog  bool  // some may have unread rows
}

var (
	noFrontier = frontier{least: train.FinalWatermark, greatest: train.NoWatermark}
	// unknownFrontier is that of a source which is not connected. Rows of any time may be waiting for it.
	unknownFrontier = frontier{least: train.NoWatermark, greatest: train.NoWatermark, backlog: true}
)

// Holds lets all the sources of a stream hold its watermark back. The zero value is ready, and any goroutine may use it.
type Holds struct {
	mu       sync.Mutex
	byStream map[*stream.Stream]map[*Hold]frontier
}

// Hold is one source's hold on its stream. While the source may have unread rows, the stream is not idle either.
type Hold struct {
	all       *Holds
	stream    *stream.Stream
	frontiers map[*Hold]frontier // of all the stream's sources, as committed
}

// Add gives a source a hold, which keeps the watermark where it is until the source knows its partitions.
func (all *Holds) Add(s *stream.Stream) *Hold {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byStream == nil {
		all.byStream = map[*stream.Stream]map[*Hold]frontier{}
	}
	if all.byStream[s] == nil {
		all.byStream[s] = map[*Hold]frontier{}
	}
	h := &Hold{all, s, all.byStream[s]}
	h.change(unknownFrontier)
	return h
}

// Release is called when the source has been dropped.
func (h *Hold) Release() {
	h.all.mu.Lock()
	defer h.all.mu.Unlock()
	h.change(noFrontier)
	if delete(h.frontiers, h); len(h.frontiers) == 0 {
		delete(h.all.byStream, h.stream)
	}
}

// Reset is called when the source has been halted.
func (h *Hold) Reset() { h.set(context.Background(), unknownFrontier) }

// set takes the word of a job, unless that has been halted.
func (h *Hold) set(job context.Context, f frontier) {
	h.all.mu.Lock()
	defer h.all.mu.Unlock()
	if job.Err() == nil {
		h.change(f)
	}
}

func (h *Hold) change(f frontier) {
	switch had := h.frontiers[h].backlog; {
	case f.backlog && !had:
		h.stream.Ticker().Suspend()
	case had && !f.backlog:
		h.stream.Ticker().Resume()
	}
	h.frontiers[h] = f
}

// leadWith gives the stream's lead once the source has a frontier.
func (h *Hold) leadWith(own frontier) int64 {
	h.all.mu.Lock()
	defer h.all.mu.Unlock()
	for other, f := range h.frontiers {
		if other != h {
			own.least, own.greatest = min(own.least, f.least), max(own.greatest, f.greatest)
		}
	}
	return min(own.least, own.greatest)
}

// rewind takes back the frontiers of all the stream's sources, which have yet to do so themselves.
func (h *Hold) rewind(lead int64) {
	h.all.mu.Lock()
	defer h.all.mu.Unlock()
	for other, f := range h.frontiers {
		f.greatest = min(f.greatest, lead)
		h.frontiers[other] = f
	}
}
