package datetime

import "strings"

// OffsetCalled is the offset for which the zone itself uses an abbreviation, within half a year of an
// instant. That of IST differs between Asia/Kolkata, Europe/Dublin and Asia/Jerusalem.
func (z *Zone) OffsetCalled(abbreviation string, near int64) (offset int64, used bool) {
	for _, days := range [...]int64{0, -1, 1, -91, 91, -182, 182} {
		if called, offset := z.at(near + days*Day); strings.EqualFold(called, abbreviation) {
			return offset, true
		}
	}
	return 0, false
}
