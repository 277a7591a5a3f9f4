package statement

import (
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/base/sqlerr"
)

// maxVacuumWorkers is PostgreSQL's limit on PARALLEL.
const maxVacuumWorkers = 1024

// The options of both commands, and those of VACUUM alone. Only FULL changes what is done here. The others choose among kinds of
// work that this storage never needs, such as freezing rows and cleaning indexes.
var (
	analyzeOptions = []string{"verbose", "skip_locked"}
	vacuumOptions  = []string{"analyze", "full", "freeze", "disable_page_skipping", "index_cleanup", "process_toast", "truncate", "parallel"}
)

// readVacuumOptions checks the options of a VACUUM or an ANALYZE as PostgreSQL does, and says which are on.
func readVacuumOptions(stmt *pg.VacuumStmt, verb string) (on map[string]bool, err error) {
	on = map[string]bool{"analyze": !stmt.IsVacuumcmd, "process_toast": true}
	for _, node := range stmt.Options {
		option := node.GetDefElem()
		if name := option.Defname; !slices.Contains(analyzeOptions, name) && (!stmt.IsVacuumcmd || !slices.Contains(vacuumOptions, name)) {
			return nil, sqlerr.New(sqlerr.SyntaxError, `unrecognized %s option "%s"`, verb, name).At(option.Location)
		}
		if on[option.Defname], err = isVacuumOptionOn(option); err != nil {
			return nil, err
		}
	}
	var conflict string
	switch {
	case on["full"] && on["parallel"]:
		conflict = "VACUUM FULL cannot be performed in parallel"
	case !on["analyze"] && slices.ContainsFunc(stmt.Rels, func(node *pg.Node) bool { return len(node.GetVacuumRelation().VaCols) > 0 }):
		conflict = "ANALYZE option must be specified when a column list is provided"
	case on["full"] && on["disable_page_skipping"]:
		conflict = "VACUUM option DISABLE_PAGE_SKIPPING cannot be used with FULL"
	case on["full"] && !on["process_toast"]:
		conflict = "PROCESS_TOAST required with VACUUM FULL"
	default:
		return on, nil
	}
	return nil, sqlerr.New(sqlerr.FeatureNotSupported, "%s", conflict)
}

func isVacuumOptionOn(option *pg.DefElem) (bool, error) {
	number, word := option.Arg.GetInteger(), strings.ToLower(option.Arg.GetString_().GetSval())
	if number != nil {
		word = strconv.Itoa(int(number.Ival))
	}
	switch isParallel := option.Defname == "parallel"; {
	case isParallel && option.Arg == nil:
		return false, sqlerr.New(sqlerr.SyntaxError, "parallel option requires a value between 0 and %d", maxVacuumWorkers).At(option.Location)
	case isParallel && number == nil:
		return false, sqlerr.New(sqlerr.SyntaxError, "parallel requires an integer value")
	case isParallel && (number.Ival < 0 || number.Ival > maxVacuumWorkers):
		return false, sqlerr.New(sqlerr.SyntaxError, "parallel workers for vacuum must be between 0 and %d", maxVacuumWorkers).At(option.Location)
	case isParallel:
		return number.Ival > 0, nil
	case option.Arg == nil, word == "true", word == "on", word == "1", word == "auto" && option.Defname == "index_cleanup":
		return true, nil
	case word == "false", word == "off", word == "0":
		return false, nil
	}
	return false, sqlerr.New(sqlerr.SyntaxError, "%s requires a Boolean value", option.Defname)
}
