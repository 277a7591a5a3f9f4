package mirror

import "strings"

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
		item := c.String()
		if mirror := renamed(c.mirror); mirror != c.Table {
			item += " AS " + quote(mirror)
		}
		items = append(items, item)
	}
	for _, c := range o.textColumns {
		items = append(items, quote(renamed(c.mirror))+"."+quote(c.column))
	}
	return strings.Join(items, ", ")
}
