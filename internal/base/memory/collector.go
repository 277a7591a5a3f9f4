package memory

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// leastHeadroom keeps a small heap from being collected many times a second.
const leastHeadroom = 32 << 20

// PaceCollector sets, after each collection, how much garbage may gather before the next. Go's default is as
// much as is live. But a collection costs in proportion to the memory that has pointers, and the state of
// boxes has next to none, so a large heap can be collected more often for little.
func PaceCollector() {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/total:bytes"}}
	metrics.Read(samples)
	debug.SetGCPercent(growthPercent(samples[0].Value.Uint64(), samples[1].Value.Uint64()))
	runtime.AddCleanup(new(*byte), func(struct{}) { PaceCollector() }, struct{}{})
}

func growthPercent(live, scanned uint64) int {
	const leastLive = 4 << 20 // the runtime takes a smaller heap to be this large
	return int(100 * max(leastHeadroom, min(scanned+scanned/2, live), live/4) / max(live, leastLive))
}
