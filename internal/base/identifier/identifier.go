// Package identifier writes names as SQL has them.
package identifier

import (
	"bytes"
	"slices"
	"strings"
)

// Append appends a name, in double quotes unless it would be read back the same without.
func Append(dst, name []byte) []byte {
	unusual := func(r rune) bool { return r != '_' && (r < 'a' || r > 'z') && (r < '0' || r > '9') }
	_, reserved := slices.BinarySearch(keywords, string(name))
	if len(name) > 0 && name[0] > '9' && !reserved && !bytes.ContainsFunc(name, unusual) {
		return append(dst, name...)
	}
	return AppendQuoted(dst, name)
}

// AppendQuoted appends a name in double quotes.
func AppendQuoted(dst, name []byte) []byte {
	dst = append(dst, '"')
	for _, b := range name {
		if b == '"' {
			dst = append(dst, b)
		}
		dst = append(dst, b)
	}
	return append(dst, '"')
}

// keywords has, in order, the words that cannot serve as a name in every place.
var keywords = strings.Fields(`
	all analyse analyze and any array as asc asymmetric authorization between bigint binary bit boolean both case
	cast char character check coalesce collate collation column concurrently constraint create cross
	current_catalog current_date current_role current_schema current_time current_timestamp current_user dec
	decimal default deferrable desc distinct do else end except exists extract false fetch float for foreign
	freeze from full grant greatest group grouping having ilike in initially inner inout int integer intersect
	interval into is isnull join lateral leading least left like limit localtime localtimestamp national natural
	nchar none normalize not notnull null nullif numeric offset on only or order out outer overlaps overlay
	placing position precision primary real references returning right row select session_user setof similar
	smallint some substring symmetric table tablesample then time timestamp to trailing treat trim true union
	unique user using values varchar variadic verbose when where window with xmlattributes xmlconcat xmlelement
	xmlexists xmlforest xmlnamespaces xmlparse xmlpi xmlroot xmlserialize xmltable
`)
