package datetime

import (
	"strings"
	"testing"
)

func TestEveryListedZoneLoadsUnderItsOwnName(t *testing.T) {
	for name := range strings.FieldsSeq(zoneNames) {
		if zone, err := LoadZone(strings.ToLower(name)); err != nil || zone.Name() != name {
			t.Errorf("%s loads as %s: %v", name, zone.Name(), err)
		}
	}
}
