package parallel

import (
	"fmt"
	"runtime/debug"
	"slices"
	"sync/atomic"

	"aurora-sql/boxes"
	"aurora-sql/boxes/operator"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/value/train"
)

// shard is one copy of the box, and that copy's outlet.
type shard struct {
	operator.Outlet // that of the whole
	box             operator.Keyed
	bytes           atomic.Int64
	isDirty         bool // it has been given rows since it settled
	latest          *job
	hashes          []uint64 // scratch
	relay           *relay   // while it settles on a goroutine of its own
}

func (d *sharded) newShard() (*shard, error) {
	p := &shard{Outlet: d.out}
	box, err := boxes.New(d.node, p, d.env)
	if err != nil {
		return nil, err
	}
	p.box = box.(operator.Keyed)
	p.measure()
	return p, nil
}

func (p *shard) measure() { p.bytes.Store(int64(p.box.StateBytes())) }

// push pushes some rows of a batch into the part's box.
func (p *shard) push(b *batch, rows []int32) {
	for some := range slices.Chunk(rows, train.TargetRows) {
		if p.hashes = p.hashes[:0]; len(b.hashes) == 0 {
			p.hashes = keys.Hash(p.hashes, b.rows, p.box.Keys(), some)
		} else {
			for _, row := range some {
				p.hashes = append(p.hashes, b.hashes[row])
			}
		}
		p.box.PushRows(b.rows, some, p.hashes)
		p.measure()
	}
}

func (p *shard) settle() error {
	defer p.measure()
	return p.box.Settle()
}

// job is a piece of a part's work. Each has a goroutine that waits for the job before it, so a query that is
// abandoned leaves none behind.
type job struct {
	done  chan struct{}
	err   error
	panic string
}

func (p *shard) start(work func() error) *job {
	previous, j := p.latest, &job{done: make(chan struct{})}
	p.latest = j
	go func() {
		defer close(j.done)
		defer func() {
			if cause := recover(); cause != nil {
				j.panic = fmt.Sprintf("%v\n%s", cause, debug.Stack())
			}
		}()
		if previous != nil {
			<-previous.done
			j.panic = previous.panic
		}
		if j.panic == "" {
			j.err = work()
		}
	}()
	return j
}

// wait moves a panic to the query's own goroutine, where it ends only that query.
func (j *job) wait() error {
	if <-j.done; j.panic != "" {
		panic(j.panic)
	}
	return j.err
}
