package catalog

import (
	"slices"
	"strings"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
)

// FindHistory gives the stream whose history is history.name, or nil. That is the first stream of the name on the path, or else
// the only one in any schema that may be used. The name may also be one that HistoryName has given.
func (s *Snapshot) FindHistory(path Path, name string) (*Relation, error) {
	streams := s.StreamsNamed(name)
	for _, schema := range path.Searched() {
		if i := slices.IndexFunc(streams, func(r *Relation) bool { return r.Schema == schema }); i >= 0 {
			return streams[i], nil
		}
	}
	if found := s.dotted(name); len(streams) == 0 && found != nil && found.IsStream() {
		streams = append(streams, found)
	}
	switch usable := lists.Filter(streams, func(r *Relation) bool { return s.CheckSchema(path, r.Schema) == nil }); {
	case len(streams) == 0:
		return nil, nil
	case len(usable) == 0:
		return nil, s.CheckSchema(path, streams[0].Schema)
	case len(usable) > 1:
		return nil, sqlerr.New(sqlerr.AmbiguousAlias, `relation "history.%s" is ambiguous`, name).
			WithDetail("There is a stream of that name in schemas %s.", strings.Join(lists.Map(usable, func(r *Relation) string { return r.Schema }), ", ")).
			WithHint("Write history.schema.name, or put one of them on the search path.")
	default:
		return usable[0], nil
	}
}

// HistoryName is the name under which schema history lists a stream, and which means that stream on any path. It is the
// stream's own, or "schema.name" if another stream has that too.
func (s *Snapshot) HistoryName(stream *Relation) string {
	if len(s.StreamsNamed(stream.Name)) > 1 {
		return stream.Schema + "." + stream.Name
	}
	return stream.Name
}
