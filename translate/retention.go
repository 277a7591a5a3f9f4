package translate

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/storage/retention"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
)

// maxRetentionMonths keeps the end of a period within the range of a timestamp.
const maxRetentionMonths = 10_000 * 12

// Retention evaluates an option that says how long rows are kept. Unlike a duration it may have months.
func Retention(node *pg.Node, option string, env *Env) (retention.Period, error) {
	b, what := newTranslator(env, fromHistory).binder(nil), `option "`+option+`"`
	span := b.span(node, types.Timestamptz, what)
	period := retention.Period{Months: span.Months, Micros: b.lengthOf(datetime.Interval{Days: span.Days, Micros: span.Micros}, node, what)}
	switch {
	case period.Months < 0 || period.Micros < 0:
		b.outOfRange(node, what, "must not be negative")
	case period == retention.Off:
		b.outOfRange(node, what, "must be greater than zero")
	case period.Months > maxRetentionMonths:
		b.outOfRange(node, what, "is too long")
	}
	return period, b.err
}
