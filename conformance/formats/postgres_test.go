// Package formats_test compares the formats of messages with PostgreSQL's own functions, and sends rows over HTTP to a server
// that is killed.
package formats_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"aurora-sql/conformance/testbed"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
	"aurora-sql/internal/format/formattest"
	"aurora-sql/internal/format/json"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/jsontext"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
)

// outcome gives the text of the one column of a populated record, or the SQLSTATE of the failure.
const outcome = `CREATE FUNCTION outcome(name text, message jsonb) RETURNS text LANGUAGE plpgsql AS $$
DECLARE result text;
BEGIN
  EXECUTE format('SELECT CASE WHEN num_nulls(%1$I) = 1 THEN ''null'' ELSE concat(%1$I) END FROM jsonb_populate_record(NULL::every, $1)', name)
    INTO result USING message;
  RETURN result;
EXCEPTION WHEN OTHERS THEN RETURN SQLSTATE;
END $$`

func randomValue(rng *rand.Rand, t types.Type) string {
	quoted := func(text string) string { return string(jsontext.AppendQuoted(nil, []byte(text))) }
	switch choice := rng.IntN(10); {
	case choice == 0:
		return formattest.Pick(rng, "null", "true", `{"b": 1e2,"a":{}}`, `"{1,2}"`, `""`, "1", "0")
	case t.IsArray():
		elements := make([]string, rng.IntN(3))
		for i := range elements {
			elements[i] = randomValue(rng, t.Element())
		}
		return "[" + strings.Join(elements, ", ") + "]"
	case choice < 4 && t.Kind != types.Date && t.Kind != types.Time && t.Kind != types.Interval:
		return formattest.Number(rng)
	}
	return quoted(formattest.Spelling(rng, t))
}

// isMeantToDiffer is true where the manual says that a value converts otherwise than in PostgreSQL.
func isMeantToDiffer(t types.Type, value string, err error) bool {
	switch element := t.Element(); {
	case element.IsInteger():
		return strings.Contains(value, ".") && !sqlerr.Is(err, sqlerr.InvalidTextRepresentation)
	case element.IsTimestamp():
		return err != nil && strings.Contains(err.Error(), "unit")
	case element.Layout() == types.Floats:
		return strings.Contains(value, "-0")
	}
	return t.Kind.Element() == types.JSON
}

func TestJSONAgreesWithPostgreSQL(t *testing.T) {
	pg, rng, columns := testbed.StartPostgres(t).Connect(), rand.New(rand.NewPCG(1, 1)), formattest.EveryType()
	var definitions []string
	for _, column := range columns {
		definitions = append(definitions, column.Name+" "+strings.Replace(column.Type.String(), "character[]", "bpchar[]", 1))
		if column.Type == types.Bpchar.Type() {
			definitions[len(definitions)-1] = column.Name + " bpchar"
		}
	}
	pg.SQL(formattest.CreateTypes)
	pg.SQL("CREATE TYPE every AS (" + strings.Join(definitions, ", ") + ")")
	pg.SQL(outcome)

	for _, column := range columns {
		one := []format.Column{column}
		decoder := json.NewDecoder(one, format.Settings{})
		for range 100 {
			value, rows := randomValue(rng, column.Type), format.NewRows(format.Types(one))
			message := fmt.Sprintf(`{"%s": %s}`, column.Name, value)
			err := decoder.Decode(t.Context(), []byte(message), rows)
			got := formattest.Show(rows, 0)
			if err != nil {
				got = string(sqlerr.From(err).Code)
			}
			want := pg.SQL(fmt.Sprintf("SELECT outcome('%s', %s)", column.Name, sqlfront.QuoteLiteral(message)))
			if got != want && !isMeantToDiffer(column.Type, value, err) {
				t.Errorf("%s as %s gave %q, want %q", value, column.Type, got, want)
			}
		}
	}

	rows, encoder := formattest.RandomRows(rng, columns, 50), json.NewEncoder(columns, nil)
	for row := range rows.Len {
		var literals []string
		for _, v := range rows.Columns {
			if literals = append(literals, "NULL"); !v.IsNull(row) {
				literals[len(literals)-1] = sqlfront.QuoteLiteral(codec.Format(v.Value(row), nil))
			}
		}
		pg.Expect("SELECT row_to_json(ROW("+strings.Join(literals, ", ")+")::every)", string(encoder.AppendObject(nil, rows, row)))
	}
}
