package train

import "aurora-sql/internal/value/types"

// Reusable is the memory of a train that is pooled among users whose columns differ. The zero value is ready.
type Reusable struct {
	train   Train
	vectors []*Vector // those of the train, and any more that an earlier user needed
}

// Retype returns an empty train with the given columns. It takes over the memory of the train that Retype
// returned before, which must no longer be in use.
func (r *Reusable) Retype(columns []types.Type) *Train {
	for i, column := range columns {
		if i == len(r.vectors) {
			r.vectors = append(r.vectors, new(Vector))
		}
		r.vectors[i].Type, r.vectors[i].Offsets = column, r.vectors[i].Offsets[:0]
	}
	// With no spare capacity, a reader that appends to the columns cannot overwrite the vectors kept here.
	r.train.Columns = r.vectors[:len(columns):len(columns)]
	r.train.Reset()
	return &r.train
}
