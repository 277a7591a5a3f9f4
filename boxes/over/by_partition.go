package over

import (
	"slices"

	"aurora-sql/boxes/internal/reorder"
	"aurora-sql/graph"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// byPartition is an Over that computes each partition when it is complete: at the end, or as a watermark passes it.
type byPartition struct {
	*evaluator
	partitioning []graph.SortKey
	current      partition
}

func newByPartition(o *evaluator, input graph.Schema, spec *graph.Over) *byPartition {
	partitioning := keys.Ascending(spec.Partition)
	options := reorder.Options{Order: slices.Concat(partitioning, spec.Order), Timed: spec.Pace == graph.ByPartition, WaitForTies: true}
	o.input = reorder.New(input, options, o.out.Outlet)
	o.store = o.input.Store()
	return &byPartition{evaluator: o, partitioning: partitioning}
}

func (b *byPartition) Push(_ int, t *train.Train) error {
	b.input.Add(t)
	refs, err := b.input.Release()
	if err != nil {
		return err
	}
	if err := b.sendPartitions(refs); err != nil {
		return err
	}
	return b.finish()
}

func (b *byPartition) End(int) error {
	refs, err := b.input.ReleaseAll()
	if err != nil {
		return err
	}
	if err := b.sendPartitions(refs); err != nil {
		return err
	}
	b.current = partition{}
	return b.flush()
}

// sendPartitions computes and sends whole partitions, given their rows sorted by partition and order.
func (b *byPartition) sendPartitions(refs []rowstore.Ref) error {
	p := &b.current
	for len(refs) > 0 {
		n := 1
		for n < len(refs) && b.tied(b.partitioning, refs[0], refs[n]) {
			n++
		}
		b.open(p)
		for _, ref := range refs[:n] {
			b.extend(p, ref)
		}
		if err := b.sendRest(p); err != nil {
			return err
		}
		refs = refs[n:]
	}
	return nil
}

func (b *byPartition) Awaited(int) (watermark int64, waiting bool) { return b.input.Awaited() }

func (b *byPartition) Archive(a *state.Archive) {
	b.out.Archive(a)
	b.input.Archive(a)
}

func (b *byPartition) StateBytes() int { return b.bytes() + b.current.bytes() }
