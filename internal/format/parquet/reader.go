package parquet

import (
	"io"
	"slices"

	"aurora-sql/internal/format"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Options say how a file is read.
type Options struct {
	// Columns are those that fields go to by name. If it is nil, each field goes to its own of File.Columns.
	Columns []format.Column
	// Whole has each row go, as an object, to the one column.
	Whole bool
	Zone  *datetime.Zone
	// MaxValue is the size in bytes beyond which a value makes its row bad.
	MaxValue int
	// Hold, unless it is nil, is told how much memory the pages are about to take, and may refuse.
	Hold func(bytes int64) error
}

// Reader gives the rows of a file. It holds one page of each field that it needs, and does not fetch the others.
type Reader struct {
	Options
	file   *File
	memory allowance
	leaves []*leaf // by their numbers in the file; nil if not needed
	// The values of wide fields may have any size, so they are read a row at a time until the train is full. The narrow
	// ones then follow, a column at a time.
	wide, narrow []field
	absent       []int

	groups  []rowGroup // those that have yet to be begun
	at, end int64      // the next row to decode, and the number of rows, of the present group
	skip    int64      // the rows that have yet to be passed over
	decoded *format.Rows
	given   int // how many of the decoded rows Next has given
	part    *format.Rows
	faults  map[int][]fault // by decoded row
	refused []byte          // the JSON of the last scalar that did not fit
}

// field is a node that is read into a column.
type field struct {
	*node
	column int
	read   valueReader
}

// Read starts reading at a row, counted from 0.
func (f *File) Read(options Options, from int64) (*Reader, error) {
	nodes := f.match(options)
	if options.Columns == nil {
		options.Columns = f.Columns()
	}
	columns := format.Types(options.Columns)
	r := &Reader{Options: options, file: f, memory: allowance{hold: options.Hold}, leaves: make([]*leaf, f.root.end), groups: f.footer.RowGroups,
		skip: from, decoded: format.NewRows(columns), part: format.NewRows(columns), faults: map[int][]fault{}}
	for i, n := range nodes {
		switch {
		case n == nil:
			r.absent = append(r.absent, i)
		case n.shape != scalar || columns[i].Layout() == types.Strings:
			r.wide = append(r.wide, field{n, i, r.readerOf(n, columns[i])})
		default:
			r.narrow = append(r.narrow, field{n, i, r.readerOf(n, columns[i])})
		}
	}
	if len(r.absent) == len(columns) {
		return nil, format.ErrNoMatch.WithDetail("The file's first field is %.100q.", f.root.children[0].name)
	}
	return r, nil
}

// match gives the node for each column, or nil.
func (f *File) match(options Options) []*node {
	switch {
	case options.Whole:
		return []*node{f.root}
	case options.Columns == nil:
		return f.root.children
	}
	names, nodes := format.NewNames(options.Columns), make([]*node, len(options.Columns))
	for _, field := range f.root.children {
		if column, isExact := names.Find([]byte(field.name)); column != format.NoColumn && (isExact || nodes[column] == nil) {
			nodes[column] = field
		}
	}
	return nodes
}

// leaf gives the cursor of a scalar node. Fetches are large, since each may be a request to another machine.
func (r *Reader) leaf(n *node) *leaf {
	if r.leaves[n.first] == nil {
		r.leaves[n.first] = newLeaf(n, r.file, &r.memory, min(1<<20, 32<<20/len(r.leaves)))
	}
	return r.leaves[n.first]
}

// Next gives the next rows, which are valid until it is called again, or io.EOF. It can go on after a *BadRow, which
// stands for one row, but not after any other error.
func (r *Reader) Next() (*format.Rows, error) {
	if r.given == r.decoded.Len {
		if err := r.decode(); err != nil {
			return nil, err
		}
	}
	start := r.given
	switch {
	case len(r.faults) == 0:
		r.given = r.decoded.Len
		return r.withAbsent(r.decoded), nil
	case r.faults[start] != nil:
		r.given++
		return nil, r.badRow(start)
	}
	for r.given < r.decoded.Len && r.faults[r.given] == nil {
		r.given++
	}
	r.part.Reset()
	r.part.AppendRange(r.decoded.Train, start, r.given)
	return r.withAbsent(r.part), nil
}

func (r *Reader) withAbsent(rows *format.Rows) *format.Rows {
	for _, column := range r.absent {
		for row := range rows.Len {
			rows.Absent[column].Add(row)
		}
	}
	return rows
}

// decode reads a train of rows, good and bad.
func (r *Reader) decode() (err error) {
	defer recoverDamage(&err)
	r.decoded.Reset()
	clear(r.faults)
	if r.given = 0; r.at == r.end {
		if err := r.beginGroup(); err != nil {
			return err
		}
	}
	count := 0
	for size := 0; count < train.TargetRows && r.at+int64(count) < r.end && size < train.TargetBytes; count++ {
		for i := range r.wide {
			size += r.readValue(&r.wide[i], count)
		}
	}
	for i := range r.narrow {
		for row := range count {
			r.readValue(&r.narrow[i], row)
		}
	}
	for _, column := range r.absent {
		for range count {
			r.decoded.Columns[column].AppendNull()
		}
	}
	r.at += int64(count)
	if err := r.checkLeaves(); err != nil {
		return err
	}
	r.decoded.Len = count
	return nil
}

// readValue reads a field of one of the decoded rows, and gives about the bytes that this has gone through.
func (r *Reader) readValue(f *field, row int) int {
	dst := r.decoded.Columns[f.column]
	before := len(dst.Bytes)
	err := f.read(dst)
	if err == nil {
		return len(dst.Bytes) - before
	}
	dst.AppendNull()
	size := len(r.refused)
	for _, l := range r.leaves[f.first:f.end] {
		l.skipTo(r.at + int64(row) + 1)
		size += l.inRow
	}
	r.faults[row], r.refused = append(r.faults[row], fault{f.column, r.refused, err}), nil
	return size
}

// checkLeaves makes sure that all have come to the end of the same row.
func (r *Reader) checkLeaves() error {
	if i := slices.IndexFunc(r.leaves, func(l *leaf) bool { return l != nil && l.err != nil }); i >= 0 {
		return r.leaves[i].err
	}
	for _, l := range r.leaves {
		if l != nil && (l.rows != r.at || l.repetition > 0 || r.at == r.end && l.left > 0) {
			return damaged("field %q has other rows than the rest", l.name)
		}
	}
	return nil
}

func (r *Reader) beginGroup() error {
	for len(r.groups) > 0 && r.groups[0].Rows <= r.skip {
		r.skip, r.groups = r.skip-r.groups[0].Rows, r.groups[1:]
	}
	if len(r.groups) == 0 {
		return io.EOF
	}
	group := r.groups[0]
	r.groups, r.at, r.end, r.skip = r.groups[1:], r.skip, group.Rows, 0
	for i, l := range r.leaves {
		if l != nil {
			l.start(group.Chunks[i].Place, r.file.size)
			l.skipTo(r.at)
		}
	}
	return r.checkLeaves()
}
