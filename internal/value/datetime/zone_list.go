package datetime

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
)

// zoneNames are those of the database in package time/tzdata, which has no way to list them.
//
//go:generate sh -c "unzip -Z1 $GOROOT/lib/time/zoneinfo.zip | LC_ALL=C sort > zone_names.txt"
//go:embed zone_names.txt
var zoneNames string

// ZoneState is what a zone or an abbreviation means at some instant.
type ZoneState struct {
	Name, Abbreviation string
	Offset             int64
	IsSummer           bool
}

// Zones lists the named zones.
func Zones(instant int64) (list []ZoneState) {
	for name := range strings.FieldsSeq(zoneNames) {
		if zone, ok := namedZone(name); ok {
			abbrev, offset := zone.at(instant)
			list = append(list, ZoneState{name, abbrev, offset, zone != nil && zone.rules != nil && ToTime(instant).In(zone.rules).IsDST()})
		}
	}
	return list
}

// Abbreviations lists the zone abbreviations that input may use.
func Abbreviations(instant int64) (list []ZoneState) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(abbreviations)), maps.Keys(variableAbbreviations))
	slices.Sort(names)
	for _, name := range names {
		if zone, ok := abbreviatedZone(name); ok {
			isSummer := slices.Contains(summerAbbreviations, name)
			if zone != nil && zone.rules != nil {
				isSummer = zone.inUse(ToTime(instant).In(zone.rules)).IsDST()
			}
			list = append(list, ZoneState{Abbreviation: strings.ToUpper(name), Offset: zone.Offset(instant), IsSummer: isSummer})
		}
	}
	return list
}
