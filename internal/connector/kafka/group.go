package kafka

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"aurora-sql/internal/connector/driver"
)

// The offsets are copied at one interval if they have changed, and at the other in any case, or the group would expire.
const groupInterval, renewInterval = time.Second, 10 * time.Minute

// groupOffsets copies a source's committed offsets to a consumer group, where tools that watch lag can see them. Nothing
// reads them back, so a failure is only a warning.
type groupOffsets struct {
	*client
	rt        driver.Runtime
	name      string
	committed atomic.Pointer[kadm.Offsets]
	copied    *kadm.Offsets
	copiedAt  time.Time
	hasWarned bool
}

func newGroupOffsets(c *client, rt driver.Runtime) *groupOffsets {
	return &groupOffsets{client: c, rt: rt, name: cmp.Or(rt.Spec().Options.Text("group"), "aurora-sql."+rt.Spec().Name)}
}

func (g *groupOffsets) hasOffsets() bool { return g.committed.Load() != nil }

func (g *groupOffsets) set(partitions map[partitionID]*partition) {
	var offsets kadm.Offsets
	for id, p := range partitions {
		offsets.AddOffset(id.topic, id.number, p.Next, -1)
	}
	g.committed.Store(&offsets)
}

func (g *groupOffsets) run(ctx context.Context) error {
	return every(ctx, g.rt.Clock(), groupInterval, func() error {
		offsets := g.committed.Load()
		now := g.rt.Clock().Now()
		if offsets == g.copied && now.Sub(g.copiedAt) < renewInterval {
			return nil
		}
		err := settle(ctx, func() error {
			results, err := g.admin.CommitOffsets(ctx, g.name, *offsets)
			return cmp.Or(err, results.Error())
		})
		if err == nil {
			g.copied, g.copiedAt = offsets, now
		}
		if ctx.Err() == nil && (err != nil || g.hasWarned) {
			g.rt.Warn(g.explain(fmt.Sprintf("copy the offsets to group %q", g.name), err))
			g.hasWarned = err != nil
		}
		return nil
	})
}
