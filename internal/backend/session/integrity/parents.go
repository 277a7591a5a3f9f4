package integrity

import (
	"context"

	"aurora-sql/exec/lock"
	"aurora-sql/exec/table"
)

// parents finds the rows that keys refer to.
type parents struct {
	rows    *table.Writer
	finder  *table.Finder
	locking bool
}

func (l *link) parents(ctx context.Context, locking bool) (*parents, error) {
	rows, err := l.open(ctx, l.parent)
	if err != nil {
		return nil, err
	}
	return &parents{rows, rows.Finder(l.parent.columns), locking}, nil
}

// lack reports whether no row has a key. If one has, and they are locking, it keeps that key until the transaction ends.
func (p *parents) lack(k key) (bool, error) {
	if k.nulls() > 0 {
		return true, nil
	}
	for locked := ""; ; {
		found, err := p.finder.Find(k.of.Columns, k.row, 1)
		if err != nil || len(found) == 0 || !p.locking || found[0].Key() == locked {
			return len(found) == 0, err
		}
		locked = found[0].Key()
		if err := p.rows.LockRow(locked, lock.ForKeyShare); err != nil {
			return false, err
		}
	}
}
