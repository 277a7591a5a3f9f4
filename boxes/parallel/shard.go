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

// shard is one copy of the operator, and also that copy's outlet.
type shard struct {
	operator.Outlet // the outlet of the whole box
	box             operator.Keyed
	bytes           atomic.Int64
	keys            []int
	isDirty         bool // it has been given rows since it settled
	latest          *job
	hashes          []uint64 // scratch
	relay           *relay   // while it settles on a goroutine of its own
}

func (s *sharded) newShard() (*shard, error) {
	sh := &shard{Outlet: s.out, keys: s.keys}
	box, err := boxes.New(s.node, sh, s.env)
	if err != nil {
		return nil, err
	}
	var isKeyed bool
	if sh.box, isKeyed = box.(operator.Keyed); !isKeyed {
		return nil, fmt.Errorf("the operator of a partitioned %s box is not Keyed", s.node.Spec.Kind())
	}
	sh.measure()
	return sh, nil
}

func (sh *shard) measure() { sh.bytes.Store(int64(sh.box.StateBytes())) }

// push pushes some rows of a batch into the shard's operator.
func (sh *shard) push(b *batch, rows []int32) {
	for some := range slices.Chunk(rows, train.TargetRows) {
		if sh.hashes = sh.hashes[:0]; len(b.hashes) == 0 {
			sh.hashes = keys.Hash(sh.hashes, b.rows, sh.keys, some)
		} else {
			for _, row := range some {
				sh.hashes = append(sh.hashes, b.hashes[row])
			}
		}
		sh.box.PushRows(b.rows, some, sh.hashes)
		sh.measure()
	}
}

func (sh *shard) settle() error {
	defer sh.measure()
	return sh.box.Settle()
}

// job is a piece of a shard's work. Each job has its own goroutine, which waits for the job before it. There is no
// long-lived worker, so a query that is abandoned leaves no goroutine behind.
type job struct {
	done  chan struct{}
	err   error
	panic string
}

func (sh *shard) start(work func() error) *job {
	previous, j := sh.latest, &job{done: make(chan struct{})}
	sh.latest = j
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

// wait waits for the job. It raises the job's panic again on the query's own goroutine, where it ends only that
// query.
func (j *job) wait() error {
	if <-j.done; j.panic != "" {
		panic(j.panic)
	}
	return j.err
}
