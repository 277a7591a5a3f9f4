package statement

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	ddloption "aurora-sql/internal/backend/ddl/option"
	"aurora-sql/internal/backend/session/settings"
	"aurora-sql/internal/backend/session/write"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/rowformat"
	"aurora-sql/sqlfront"
)

// loadOptions reads the options of a COPY FROM: streaming and on_error here, and those of the format in package rowformat.
func loadOptions(options []sqlfront.Option, columns []rowformat.Column) (parsed write.CopyOptions, err error) {
	for i, option := range options {
		switch option.Name {
		case "streaming":
			if parsed.Streaming = true; option.Value != nil {
				parsed.Streaming, err = settings.BoolOption(option.Name, option.Text)
			}
		case "on_error":
			var choice string
			choice, err = settings.EnumOption(option.Name, option.Text, "stop", "ignore")
			parsed.SkipBadRows = choice == "ignore"
		case ddloption.KeepGenerated: // see keepsGenerated
		default:
			continue
		}
		if err != nil {
			return parsed, sqlerr.From(err).At(option.Location)
		}
		if slices.ContainsFunc(options[:i], func(earlier sqlfront.Option) bool { return earlier.Name == option.Name }) {
			return parsed, sqlerr.New(sqlerr.SyntaxError, "conflicting or redundant options").At(option.Location)
		}
	}
	parsed.Format, err = rowformat.ParseOptions(formatOptions(options, "streaming", "on_error", ddloption.KeepGenerated), rowformat.From, columns)
	return parsed, err
}

// keepsGenerated reads the option that decides which columns a COPY FROM has, and so is needed before the others.
func keepsGenerated(options []sqlfront.Option) (bool, error) {
	at := slices.IndexFunc(options, func(o sqlfront.Option) bool { return o.Name == ddloption.KeepGenerated })
	if at < 0 || options[at].Value == nil {
		return at >= 0, nil
	}
	return settings.BoolOption(options[at].Name, options[at].Text)
}

// formatOptions converts the options of a COPY, except those named.
func formatOptions(options []sqlfront.Option, except ...string) []rowformat.Option {
	var converted []rowformat.Option
	for _, option := range options {
		if slices.Contains(except, option.Name) {
			continue
		}
		list, star := option.Value.GetList(), option.Value.GetAStar() != nil
		converted = append(converted, rowformat.Option{
			Name: option.Name, Value: option.Text, HasValue: option.Value != nil && list == nil && !star,
			Columns: columnNames(list.GetItems()), Star: star, Location: option.Location,
		})
	}
	return converted
}

func columnNames(nodes []*pg.Node) []string {
	var names []string
	for _, node := range nodes {
		names = append(names, node.GetString_().GetSval())
	}
	return names
}
