package network

import (
	"maps"
	"math"
	"sync"
	"time"
)

// A rate is averaged over at least the first of these times. It is unknown if readings are further apart than the second.
const (
	rateSpan   = time.Second
	rateMemory = 30 * time.Second
)

// counter names something that counts rows.
type counter struct {
	node NodeID
	// A query's counts start again when it is replaced, and its boxes are renumbered when Drop boxes come and go.
	query      int64
	box, boxes int
	in         bool
}

type reading struct {
	at   time.Time
	rows int64
}

// rates turns counts into rates. It takes readings only when asked, so it costs nothing while nobody watches.
type rates struct {
	mu      sync.Mutex
	history map[counter]*[2]reading // the older first
	swept   time.Time
}

// of takes a reading, and gives the rows a second since an earlier one, or 0.
func (r *rates) of(c counter, now reading) float64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.history == nil {
		r.history = map[counter]*[2]reading{}
	}
	if now.at.Sub(r.swept) > rateMemory {
		maps.DeleteFunc(r.history, func(_ counter, h *[2]reading) bool { return now.at.Sub(h[1].at) > rateMemory })
		r.swept = now.at
	}
	h := r.history[c]
	switch {
	case h == nil || now.at.Sub(h[1].at) > rateMemory:
		r.history[c] = &[2]reading{now, now}
		return 0
	case now.at.Sub(h[1].at) >= rateSpan:
		h[0], h[1] = h[1], now
	}
	if elapsed := now.at.Sub(h[0].at).Seconds(); elapsed > 0 && now.rows > h[0].rows {
		return rounded(float64(now.rows-h[0].rows) / elapsed)
	}
	return 0
}

// rounded keeps a figure short in JSON.
func rounded(figure float64) float64 { return math.Round(figure*100) / 100 }
