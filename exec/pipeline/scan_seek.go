package pipeline

import (
	"iter"
	"slices"

	"aurora-sql/exec/table"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/storage/keys"
)

const (
	// fewRows is how many rows a scan puts back in the order of their key, which is the one that people expect.
	fewRows = 256
	// What a row costs, compared with one that is read by the relation's own key.
	indexedRowCost, sortedRowCost = 2, 8
)

// route is one way to read a scan's rows, now that their number is known.
type route struct {
	contents.Range
	index   *graph.Index // or nil for all the rows
	ordered bool         // as the scan's Order demands
	rows    int64
}

// wantedRows lists the rows that are worth reading, in the order that the plan relies on.
func (s *scan) wantedRows() (iter.Seq2[contents.Row, int64], error) {
	best := s.chooseRoute()
	if best.index != nil && best.index.ID != 0 {
		s.stream.IndexScans(best.index.ID).Add(1)
	}
	switch rows, order := s.rows.Within(best.Range), s.spec.Contents.Order; {
	case order != nil && !best.ordered:
		sorted, err := s.buildTree(order, rows)
		if err != nil {
			return nil, err
		}
		return sorted.All(), nil
	case order == nil && best.Index != "" && best.rows <= fewRows:
		return contents.InKeyOrder(rows), nil
	default:
		return rows, nil
	}
}

// chooseRoute takes the cheapest of the paths whose indexes the rows have. DDL may have taken any of them away.
func (s *scan) chooseRoute() route {
	spec, routes := s.spec.Contents, []route(nil)
	sameKey := slices.Equal(lists.Map(s.shape.Key, s.shape.Slot), spec.Key)
	for i, path := range spec.Paths {
		if s.rows.HasIndex(path.Index.Signature) && (sameKey || !path.Index.Clustered) {
			ordered := path.Ordered && sameKey
			routes = append(routes, route{
				Range: contents.Range{Index: path.Index.Signature, Spans: s.spans(i), Backward: ordered && path.Backward}, index: path.Index, ordered: ordered,
			})
		}
	}
	if len(routes) == 1 && routes[0].index.Clustered {
		return routes[0]
	}
	whole := route{Range: contents.Whole(""), rows: s.rows.Base.Len() + s.rows.Change.Len()}
	fewest := whole.rows
	for i := range routes {
		routes[i].rows = s.rows.Estimate(routes[i].Range)
		fewest = min(fewest, routes[i].rows)
	}
	return slices.MinFunc(append(routes, whole), func(a, b route) int { return int(s.cost(a, fewest) - s.cost(b, fewest)) })
}

// cost takes it that the rows which matter are as many as the narrowest route has, and are spread evenly over the others.
func (s *scan) cost(r route, fewest int64) int64 {
	spec, cost := s.spec.Contents, r.rows
	switch {
	case spec.Order != nil && !r.ordered:
		return cost * sortedRowCost
	case spec.Wanted > 0 && spec.Wanted < fewest:
		cost = (cost + fewest - 1) / fewest * spec.Wanted
	}
	if r.Index != "" && cost > fewRows {
		return cost * indexedRowCost
	}
	return cost
}

// spans gives the parts of the index that a path leads to.
func (s *scan) spans(path int) graph.Spans {
	cases, spans := s.spec.Contents.Paths[path].Cases, []graph.Span(nil)
	for _, c := range cases {
		if len(s.probes) > 0 {
			c = s.probed(path, slices.Clone(c))
		}
		spans = append(spans, keys.Join(c, maxSeeks/len(cases))...)
	}
	return keys.Unite(spans)
}

// buildTree files rows under an index that they lack, in memory that counts as the scan's.
func (s *scan) buildTree(index *graph.Index, rows iter.Seq2[contents.Row, int64]) (*contents.Tree, error) {
	keyer, err := table.NewKeyer(index, s.shape)
	if err != nil {
		return nil, err
	}
	return contents.BuildTree(keyer, rows, func(bytes int64) error {
		s.node.AddScratch(bytes - s.treeBytes)
		s.treeBytes = bytes
		return s.node.Poll()
	})
}

// checkUnique fails if changes that could not be refused have broken a unique index of a view or a mirror.
func (s *scan) checkUnique() error {
	for _, index := range s.spec.Contents.Watched {
		broken := s.rows.Base.HasDuplicates(index.Signature)
		if s.rows.Base.Empty() && !s.rows.Change.Empty() { // these are the rows of a preview
			tree, err := s.buildTree(index, s.rows.From(""))
			if err != nil {
				return err
			}
			broken = tree.HasDuplicates()
		}
		if relation := s.stream.Relation(); broken {
			err := sqlerr.New(sqlerr.UniqueViolation, `duplicate key value violates unique constraint "%s"`, index.Name).
				WithDetail(`Two rows of %s "%s" have the same key.`, relation.Kind, relation.Name).
				WithHint("It can be read again once one of them is gone, or the index has been dropped.")
			err.SchemaName, err.Table, err.Constraint = relation.Schema, relation.Name, index.Name
			return err
		}
	}
	return nil
}
