package load

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"aurora-sql/internal/client/tabular"
	"aurora-sql/internal/value/types"
)

// match pairs the input's columns with those of a relation that exists.
func (j *job) match() error {
	if j.EventTime != "" || j.Slack != "" || len(j.Types) > 0 || len(j.Key) > 0 {
		j.note("%s exists, so --event-time, --slack, --type and --key do not apply.", j.relation)
	}
	var unknown, unfilled, folded []string
	filledBy := map[int]*column{}
	for place, c := range j.survey.columns {
		if j.leavesOut(c) || j.onlyInSplitTime(place) {
			continue
		}
		// Columns of the same name are told apart by the names that --create would have given them.
		folded = append(folded, foldName(c.name, place, folded))
		i := j.columnFor(c.name)
		if i < 0 || filledBy[i] != nil && !j.layout.IsJSON {
			i = j.columnFor(folded[len(folded)-1])
		}
		if j.NoHeader && j.renamed(c.name) == "" && len(folded) <= len(j.existing) {
			i = len(folded) - 1
		}
		switch {
		case i < 0:
			unknown = append(unknown, fmt.Sprintf("%q", cmp.Or(c.name, folded[len(folded)-1])))
		case filledBy[i] != nil:
			return tabular.Faultf("columns %q and %q of the input both match %s: see --ignore and --rename", filledBy[i].name, c.name, j.existing[i].Name)
		default:
			filledBy[i], j.targets[c] = c, j.existing[i].Name
		}
	}
	for i, field := range j.existing {
		if filledBy[i] == nil {
			unfilled = append(unfilled, field.Name)
		}
	}
	return j.reportUnmatched(strings.Join(unknown, ", "), strings.Join(unfilled, ", "))
}

func (j *job) reportUnmatched(unknown, unfilled string) error {
	switch {
	case unknown != "" && unfilled != "":
		return tabular.Faultf("%s has no column for %s, and the input none for %s: pair them with --rename FROM=TO, or pass --ignore", j.relation, unknown, unfilled)
	case unknown != "":
		j.note("%s has no column for %s, whose values are left out.", j.relation, unknown)
	case unfilled != "" && j.survey.records > 0:
		j.note("The input has no column for %s, whose values are the defaults.", unfilled)
	}
	return nil
}

func (j *job) kindOf(name string) types.Kind { return j.declaredType(name).Kind }

func (j *job) declaredType(name string) types.Type {
	field := j.existing[slices.IndexFunc(j.existing, func(f pgconn.FieldDescription) bool { return f.Name == name })]
	kind, _ := types.ByOID(field.DataTypeOID)
	return kind.WithMod(field.TypeModifier)
}
