package conformance

import (
	"net/netip"
	"reflect"
	"testing"

	"github.com/jackc/pgx/v5"
)

// pgx finds each type in the catalogs, and then sends and reads it in the binary format.
func TestPgxLoadsUsersTypes(t *testing.T) {
	ctx, conn := bounded(t), connectPgx(t, startServer(t), `
		CREATE TYPE mood AS ENUM ('sad', 'ok'); CREATE TYPE visit AS (host inet, moods mood[], note text);
		CREATE TABLE t (mood mood, network cidr, visit visit, visits visit[])`)
	for _, name := range []string{"mood", "_mood", "visit", "visit[]"} {
		loaded, err := conn.LoadType(ctx, name)
		check(t, err)
		conn.TypeMap().RegisterType(loaded)
	}
	type visit struct {
		Host  netip.Addr
		Moods []string
		Note  *string
	}
	type row struct {
		Mood    string
		Network netip.Prefix
		Visit   visit
		Visits  []visit
	}
	one := visit{netip.MustParseAddr("2001:db8::1"), []string{"ok", "sad"}, nil}
	want := row{"ok", netip.MustParsePrefix("10.0.0.0/8"), one, []visit{one, one}}
	insert := func() {
		_, err := conn.Exec(ctx, "INSERT INTO t VALUES ($1, $2, $3, $4)", want.Mood, want.Network, want.Visit, want.Visits)
		check(t, err)
	}
	insert()
	_, err := conn.Exec(ctx, "ALTER TYPE mood ADD VALUE 'glad'")
	check(t, err)
	want.Mood = "glad" // through the statement that was prepared before
	insert()
	_, err = conn.CopyFrom(ctx, pgx.Identifier{"t"}, []string{"mood", "network", "visit", "visits"},
		pgx.CopyFromRows([][]any{{want.Mood, want.Network, want.Visit, want.Visits}}))
	check(t, err)

	rows, _ := conn.Query(ctx, "SELECT * FROM t WHERE mood > $1 AND visit = $2::visit", "ok", one)
	got, err := pgx.CollectRows(rows, pgx.RowToStructByPos[row])
	if check(t, err); !reflect.DeepEqual(got, []row{want, want}) {
		t.Errorf("got %v, want %v twice", got, want)
	}
	var anonymous any
	if check(t, conn.QueryRow(ctx, "SELECT ROW(1, 'a', NULL::date)").Scan(&anonymous)); !reflect.DeepEqual(anonymous, []any{int32(1), "a", nil}) {
		t.Errorf("got %#v", anonymous)
	}
}
