package integrity

import (
	"context"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/lock"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/train"
	"aurora-sql/translate"
)

// changeChildren carries out CASCADE, SET NULL or SET DEFAULT. It finds all the children before it changes any, so that the
// parents' keys may have moved past one another. successors has the new key for each that is lost, or is nil after a deletion.
func (l *link) changeChildren(ctx context.Context, action catalog.Action, keys *keySet, lost, successors keyList) error {
	isUpdate, mode := action != catalog.Cascade || successors != nil, lock.Write
	if isUpdate {
		mode = lock.Modify
	}
	for _, i := range l.assigned(successors == nil) {
		if column := l.child.Columns[i]; isUpdate && action != catalog.SetDefault && column.IsIdentityAlways() {
			return translate.ErrOnlyDefault(column)
		}
	}
	children, found, err := l.lockChildren(ctx, search{keys: keys, areLost: true}, mode)
	if err != nil || len(found) == 0 {
		return err
	}
	for _, m := range found {
		if err := children.CheckVisible(m.row); err != nil {
			return err
		}
	}
	b := &batcher{shape: children.Shape, found: found, rows: train.New(l.child.Types())}
	if isUpdate {
		if b.update, err = l.compileUpdate(action, successors == nil); err != nil {
			return err
		}
	}
	if action == catalog.Cascade && isUpdate {
		b.successors = successorsOf(keys, lost, successors)
		b.rows = train.New(append(l.child.Types(), l.parent.keyTypes()...))
	}
	return l.session.Privileges.Redact(l.session.Change(ctx, l.child.Relation, isUpdate, b.trains), l.child.Relation)
}

// successorsOf gives the new key for each in a set of old ones.
func successorsOf(keys *keySet, lost, successors keyList) []key {
	ordered, all := make([]key, len(keys.keys)), slices.Collect(successors.all())
	for k := range lost.all() {
		ordered[keys.places[k.identity()]], all = all[0], all[1:]
	}
	return ordered
}

// assigned lists the columns of a child that an action sets.
func (l *link) assigned(isDeletion bool) []int {
	if isDeletion && l.SetOnDelete != nil {
		return l.child.AllNumbered(l.SetOnDelete)
	}
	return l.child.columns
}

// compileUpdate gives the program that makes a child's old and new columns of its old ones and its parent's new key.
func (l *link) compileUpdate(action catalog.Action, isDeletion bool) (_ *eval.Program, err error) {
	var old []*expr.Expr
	for i, column := range l.child.Columns {
		old = append(old, expr.NewColumn(i, column.Type))
	}
	row := slices.Clone(old)
	for place, i := range l.assigned(isDeletion) {
		switch column := l.child.Columns[i]; action {
		case catalog.Cascade:
			row[i] = &expr.Expr{Op: expr.Assign, Type: column.Type, Args: []*expr.Expr{expr.NewColumn(len(old)+place, l.parent.keyTypes()[place])}}
		case catalog.SetNull:
			row[i] = expr.NewConst(train.Null(column.Type))
		default:
			if row[i], err = translate.Default(column, l.session.Env.Translation(nil)); err != nil {
				return nil, err
			}
		}
	}
	return eval.Compile(append(old, row...), new(l.session.Env.Evaluation()))
}

// batcher makes the trains for Config.Change of the children that have been found.
type batcher struct {
	shape      contents.Shape
	found      []match
	successors []key         // by the key of a match, if the new rows need them
	update     *eval.Program // nil for a deletion
	rows       *train.Train
}

func (b *batcher) trains(yield func(*train.Train, error) bool) {
	width := len(b.shape.Columns)
	for i, m := range b.found {
		b.shape.Decode(b.rows.Columns[:width], m.row)
		for j, column := range b.rows.Columns[width:] {
			column.AppendRow(b.successors[m.key].of.Columns[j], b.successors[m.key].row)
		}
		if b.rows.Len++; !b.rows.Full() && i < len(b.found)-1 {
			continue
		}
		if !yield(b.result()) {
			return
		}
		b.rows.Reset()
	}
}

func (b *batcher) result() (*train.Train, error) {
	if b.update == nil {
		return b.rows, nil
	}
	columns, failures := b.update.Run(b.rows)
	if len(failures) > 0 {
		return nil, failures[0].Err
	}
	return &train.Train{Columns: columns, Len: b.rows.Len}, nil
}
