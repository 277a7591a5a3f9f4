package mirror

import (
	"context"
	_ "embed"
	"encoding/json"
	"strconv"
	"strings"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/connector/postgres/connect"
)

// upstream is a table as PostgreSQL's catalog has it.
type upstream struct {
	name
	OID         uint32   `json:"oid"`
	Kind        string   `json:"kind"`
	IsPartition bool     `json:"is_partition"`
	HasHeirs    bool     `json:"has_heirs"`
	Readable    bool     `json:"readable"`
	Filtered    bool     `json:"filtered"` // by row-level security
	User        string   `json:"user"`     // ours
	Version     int      `json:"version"`  // the server's
	Complete    bool     `json:"complete"` // the publication has every operation
	ViaRoot     bool     `json:"via_root"` // it gives a partition's changes as its root's
	Columns     []column `json:"columns"`
	// Members has the table itself, and then its partitions at any depth.
	Members []member `json:"members"`
}

// The kinds of relation that can be mirrored.
const (
	plainTable       = "r"
	partitionedTable = "p"
)

type column struct {
	Name      string `json:"name"`
	Number    int    `json:"number"`
	Declared  uint32 `json:"declared"` // its type
	TypeName  string `json:"type_name"`
	Generated bool   `json:"generated"`
	Collation string `json:"collation"` // unless it is the default, or compares bytes
	// The rest describes the type that is beneath any domains and arrays.
	Base       uint32   `json:"base"`
	Modifier   int32    `json:"modifier"`
	Dimensions int      `json:"dimensions"`
	Delimiter  string   `json:"delimiter"`
	Labels     []string `json:"labels"` // of the enums in it at any depth, each with its OID
	Fields     []string `json:"fields"` // likewise, the number and the type of each field of a composite type
	IsEnum     bool     `json:"is_enum"`
	IsCitext   bool     `json:"is_citext"`
}

type member struct {
	name
	history
	OID        uint32   `json:"oid"`
	Kind       string   `json:"kind"`
	Logged     bool     `json:"logged"`
	Owned      bool     `json:"owned"`
	Full       bool     `json:"full"`        // it has REPLICA IDENTITY FULL
	PrimaryKey []string `json:"primary_key"` // unless that is deferrable
	Identity   []string `json:"identity"`    // the columns by which a change names its old row, unless Full
	Restricted bool     `json:"restricted"`  // the publication has only some of its rows or columns
}

// history has values that change whenever something is done to a table, even if that is then undone. It is stored.
type history struct {
	File      uint32 `json:"file"`      // changes when it is rewritten or truncated
	Altered   string `json:"altered"`   // when any column is
	Attached  string `json:"attached"`  // when it becomes a partition
	Published string `json:"published"` // when it joins the publication, or that is altered; empty if it is not in it
}

// leaves lists the members that hold rows.
func (u *upstream) leaves() []member {
	return lists.Filter(u.Members, func(m member) bool { return m.Kind != partitionedTable })
}

// column finds a column that logical replication sends.
func (u *upstream) column(name string) *column {
	for i, c := range u.Columns {
		if c.Name == name && !c.Generated {
			return &u.Columns[i]
		}
	}
	return nil
}

//go:embed describe.sql
var describeSQL string

// bySchema takes its place in that query from PostgreSQL 15 on, when a publication can have whole schemas.
const bySchema = `SELECT min(s.oid::text) FROM pg_publication_namespace s JOIN pg_class l ON l.relnamespace = s.pnnspid
	WHERE s.pnpubid = p.oid AND l.oid = ANY (tree.lineage)`

// describe looks up some tables, and leaves out those that do not exist.
func (s *session) describe(ctx context.Context, names []name) (map[name]*upstream, error) {
	found := map[name]*upstream{}
	if len(names) == 0 {
		return found, nil
	}
	if !s.canDescribe {
		sql := describeSQL
		if s.majorVersion() >= 15 {
			sql = strings.Replace(sql, "/* by schema */ NULL", bySchema, 1)
		}
		if err := s.exec(ctx, "PREPARE describe (json, name) AS "+sql); err != nil {
			return nil, err
		}
		s.canDescribe = true
	}
	wanted, err := json.Marshal(names)
	if err != nil {
		return nil, err
	}
	tables, err := query[upstream](ctx, s, "EXECUTE describe ("+connect.Literal(string(wanted))+", "+connect.Literal(s.publication)+")")
	for i, u := range tables {
		if len(u.Members) == 0 {
			return nil, errProtocol
		}
		found[u.name] = &tables[i]
	}
	return found, err
}

func (s *session) majorVersion() int {
	version := s.ParameterStatus("server_version") + "."
	major, _ := strconv.Atoi(version[:len(version)-len(strings.TrimLeft(version, "0123456789"))]) // 0 is too old
	return major
}
