package simulation

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"aurora-sql/internal/base/lists"
)

// An object's name is a letter for its kind, and a number that no other has had.
const (
	tables       = "t"
	streams      = "s"
	derived      = "d"
	materialized = "m"
	views        = "v"
	sequences    = "n"
	enums        = "e"
	indexes      = "i"
	constraints  = "r"
	columns      = "c" // those that come and go; a table also has id, k and note, and a stream ts, k and note
	identities   = "g" // columns whose values differ between the machines, since a crash leaves gaps
)

var keywords = map[string]string{
	tables: "TABLE", streams: "STREAM", derived: "STREAM", materialized: "MATERIALIZED VIEW", views: "VIEW",
	sequences: "SEQUENCE", enums: "TYPE", indexes: "INDEX",
}

// labels is the number of those that each enum begins with. They are digits, so one literal suits a column of any type.
const labels = 4

// author writes statements about the objects that a machine's session sees. It needs no model of what they do.
type author struct {
	dice    *rand.Rand
	machine *machine
	objects []*object // nil if DDL may have changed them
	names   int
	time    int
	notes   int
	isStuck bool // the statement under way needs an object of which there is none
}

type object struct {
	schema, name string
	machine      *machine
}

func (o *object) String() string { return o.schema + "." + o.name }
func (o *object) kind() string   { return o.name[:1] }
func (o *object) alter() string  { return fmt.Sprint("ALTER ", keywords[o.kind()], " ", o) }

// stored names the object's rows in a query that ends.
func (o *object) stored() string {
	if o.kind() == streams || o.kind() == derived {
		return "history." + o.name
	}
	return o.String()
}

// columns leaves out the identities. It gives none for an object that is missing.
func (o *object) columns() []string {
	if o.machine == nil {
		return nil
	}
	result := o.machine.conn.ExecParams(o.machine.t.Context(), "SELECT * FROM "+o.stored()+" LIMIT 0", nil, nil, nil, nil)
	names := lists.Map(result.FieldDescriptions(), func(f pgconn.FieldDescription) string { return f.Name })
	_, err := result.Close()
	check(o.machine.t, err)
	return slices.DeleteFunc(names, func(name string) bool { return name[:1] == identities })
}

func (o *object) read() string {
	return fmt.Sprintf("SELECT %s FROM %s", strings.Join(o.columns(), ", "), o.stored())
}

// survey lists the objects.
func (a *author) survey() {
	const query = `
		SELECT relname, CASE relpersistence WHEN 't' THEN 'pg_temp' ELSE relnamespace::regnamespace::text END FROM pg_class
		WHERE relname ~ '^[a-z][0-9]+$' AND relnamespace::regnamespace::text <> 'history'
		UNION ALL SELECT typname, typnamespace::regnamespace::text FROM pg_type WHERE typtype = 'e'`
	a.objects = nil
	for line := range strings.FieldsSeq(a.machine.must(query)[0]) {
		name, schema, _ := strings.Cut(line, "|")
		a.objects = append(a.objects, &object{machine: a.machine, schema: schema, name: name})
	}
}

// compose tries a form of statement until it finds the objects for one.
func (a *author) compose(form func(*author) string) string {
	if a.objects == nil {
		a.survey()
	}
	for range 20 {
		a.isStuck = false
		if sql := form(a); !a.isStuck {
			return sql
		}
	}
	return a.createTable()
}

func (a *author) all(kinds string) []*object {
	return lists.Filter(a.objects, func(o *object) bool { return strings.Contains(kinds, o.kind()) })
}

// pick chooses an object of some kinds.
func (a *author) pick(kinds string) *object {
	if found := a.all(kinds); len(found) > 0 {
		return found[a.dice.IntN(len(found))]
	}
	a.isStuck = true
	return &object{name: kinds}
}

func (a *author) oneOf(choices ...string) string {
	if len(choices) == 0 {
		a.isStuck = true
		return ""
	}
	return choices[a.dice.IntN(len(choices))]
}

// column chooses one of those that come and go.
func (a *author) column(o *object) string {
	return a.oneOf(slices.DeleteFunc(o.columns(), func(name string) bool { return name[:1] != columns })...)
}

func (a *author) newName(kind string) string {
	a.names++
	return fmt.Sprint(kind, a.names)
}

func (a *author) value() string { return fmt.Sprintf("'%d'", a.dice.IntN(labels)) }

func (a *author) columnType() string {
	if found := a.all(enums); len(found) > 0 && a.dice.IntN(4) == 0 {
		return a.pick(enums).String()
	}
	return a.oneOf("int", "bigint", "text", "varchar(9)", "numeric")
}
