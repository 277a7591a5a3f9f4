package mirror

import (
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/lists"
)

// renameMirror implements driver.Source.RenameMirror.
func renameMirror(option, text, from, to string) string {
	if text == "" || option != "tables" && option != "text_columns" {
		return text
	}
	var items []string
	o, renamed := &options{}, func(mirror string) string {
		if mirror == from {
			return to
		}
		return mirror
	}
	if option == "tables" {
		eachItem(text, o.addTable)
	} else {
		eachItem(text, o.addTextColumn)
	}
	for _, c := range o.tables {
		items = append(items, choice{c.name, renamed(c.mirror)}.item())
	}
	for _, c := range o.textColumns {
		items = append(items, quote(renamed(c.mirror))+"."+quote(c.column))
	}
	return strings.Join(items, ", ")
}

// listMirrors implements driver.Source.ListMirrors.
func listMirrors(mirrors []*catalog.Relation) (option, text string) {
	return "tables", strings.Join(lists.Map(mirrors, func(m *catalog.Relation) string { return choice{nameOf(m), m.Name}.item() }), ", ")
}

// item writes a choice as the option tables has it.
func (c choice) item() string {
	if c.mirror == c.Table {
		return c.String()
	}
	return c.String() + " AS " + quote(c.mirror)
}
