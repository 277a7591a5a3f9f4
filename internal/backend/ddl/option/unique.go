package option

import (
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/explain"
)

// setUniqueOption sets unique_key or unique_for.
func (p Parser) setUniqueOption(stream *catalog.Relation, option sqlfront.Option) (err error) {
	unique := &stream.Options.Unique
	switch unique.Since = 0; {
	case option.Value == nil:
		return errNoValue(option)
	case isOff(option) && option.Name == "unique_key":
		unique.Key = nil
	case isOff(option):
		unique.For = 0
	case option.Name == "unique_key":
		unique.Key, err = uniqueKey(stream, option.Text)
	default:
		unique.For, err = p.positiveDuration(option)
	}
	return err
}

func isOff(option sqlfront.Option) bool { return strings.EqualFold(option.Text, "off") }

// uniqueKey finds the slots of the columns that a text lists, as SQL would write them.
func uniqueKey(stream *catalog.Relation, text string) (key []int, _ error) {
	names, ok := sqlfront.SplitNames(text, ",")
	if stream.ColumnIndex(text) >= 0 { // as event_time takes it, and as unique_key = "Name" gives it
		names, ok = []string{text}, true
	}
	if !ok || len(names) == 0 {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for option "unique_key": "%s"`, text).
			WithHint("It is the names of one or more columns, separated by commas.")
	}
	for _, name := range names {
		switch i := stream.ColumnIndex(name); {
		case i < 0:
			return nil, sqlerr.New(sqlerr.UndefinedColumn, `column "%s" named in unique_key does not exist`, name)
		case slices.Contains(key, i):
			return nil, sqlerr.New(sqlerr.DuplicateColumn, `column "%s" appears twice in unique_key`, name)
		case !stream.Columns[i].Type.HasEquality():
			return nil, sqlerr.New(sqlerr.UndefinedObject, "data type %s cannot be in a unique_key", stream.Columns[i].Type).WithHint("Use jsonb.")
		default:
			key = append(key, i)
		}
	}
	return stream.Slots(key), nil
}

// settleUniqueness checks that a statement's options leave a stream with both unique_key and unique_for, or with neither. To
// turn one off turns off the other.
func settleUniqueness(stream *catalog.Relation, options []sqlfront.Option) error {
	unique := &stream.Options.Unique
	if unique.IsOn() == (unique.For > 0) {
		return nil
	}
	for _, option := range options {
		switch {
		case isOff(option):
		case option.Name == "unique_key":
			return sqlerr.New(sqlerr.InvalidParameterValue, `option "unique_key" needs "unique_for"`).At(option.Location).
				WithHint("Say how long a key is remembered, such as unique_for = '1 hour'.")
		case option.Name == "unique_for":
			return sqlerr.New(sqlerr.InvalidParameterValue, `option "unique_for" needs "unique_key"`).At(option.Location).
				WithHint("Name the columns that identify a row, such as unique_key = 'id'.")
		}
	}
	*unique = catalog.Uniqueness{}
	return nil
}

// changedUniqueness is changedOptions for unique_key and unique_for.
func changedUniqueness(stream *catalog.Relation, from catalog.Uniqueness) []string {
	switch unique := stream.Options.Unique; {
	case unique.Equal(from):
		return nil
	case !unique.IsOn():
		return []string{"unique_key = off"}
	default:
		names := lists.Map(unique.Key, func(slot int) string { return sqlfront.QuoteColumn(stream.Columns[stream.InSlot(slot)].Name) })
		key := strings.Join(names, ", ")
		if key == "off" {
			key = `"off"`
		}
		return []string{"unique_key = " + sqlfront.QuoteLiteral(key), "unique_for = " + explain.Length(types.Timestamptz, unique.For)}
	}
}
