package ddl

import (
	"strconv"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/backend/ddl/option"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// A query that says SINCE NOW is restored from a dump after its inputs have all their rows. So the dump says, for each stream,
// how many rows had come when the original began.

func isSkippedRows(o sqlfront.Option) bool { return o.Name == option.SkippedRows }

// takeSkippedRows has a new query's SINCE NOW mean the commits that follow those rows.
func takeSkippedRows(c *staging.Change, relation *catalog.Relation, plan *translate.Plan, options []sqlfront.Option) error {
	starts, unsaid := relation.Query.Starts, map[uint64]bool{}
	for id := range starts {
		unsaid[id] = true
	}
	errInvalid := sqlerr.New(sqlerr.InvalidParameterValue, `option "%s" must be given once for each stream of a query that says SINCE NOW`, option.SkippedRows).
		WithHint("Its value is a number of rows, and then the name of the stream.")
	for _, given := range options {
		count, name, _ := strings.Cut(given.Text, " ")
		rows, err := strconv.ParseInt(count, 10, 64)
		if err != nil || rows < 0 || plan.Since.Kind != graph.SinceNow {
			return errInvalid.At(given.Location)
		}
		stream, err := findStreamInOption(c, given.Name, name)
		if err != nil {
			return sqlerr.From(err).At(given.Location)
		} else if !unsaid[stream.ID] {
			return errInvalid.At(given.Location)
		}
		delete(unsaid, stream.ID)
		starts[stream.ID], relation.Query.Rebuilt = max(starts[stream.ID], c.Engine().PositionOfRow(stream, rows)), true
	}
	if len(options) > 0 && len(unsaid) > 0 {
		return errInvalid.At(options[0].Location)
	}
	return nil
}
