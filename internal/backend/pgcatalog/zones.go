package pgcatalog

import (
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
)

func zoneSources() map[string]source {
	f := fields[datetime.ZoneState]{
		"abbrev": func(_ *Catalog, z datetime.ZoneState) any { return z.Abbreviation },
		"utc_offset": func(_ *Catalog, z datetime.ZoneState) any {
			return train.Value{Interval: datetime.Interval{Micros: z.Offset}}
		},
		"is_dst": func(_ *Catalog, z datetime.ZoneState) any { return z.IsSummer },
	}
	return map[string]source{
		"pg_timezone_abbrevs": list(func(c *Catalog) []datetime.ZoneState { return datetime.Abbreviations(c.Session.Now()) }, f),
		"pg_timezone_names": list(func(c *Catalog) []datetime.ZoneState { return datetime.Zones(c.Session.Now()) },
			f.plus(fields[datetime.ZoneState]{"name": func(_ *Catalog, z datetime.ZoneState) any { return z.Name }})),
	}
}
