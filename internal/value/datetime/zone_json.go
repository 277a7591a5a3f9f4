package datetime

import "encoding/json"

// storedZone has the name of a zone that has rules, and all of one that has not.
type storedZone struct {
	Name   string `json:"Name"`
	Abbrev string `json:"Abbrev"`
	Fixed  bool   `json:"Fixed"`
	Offset int64  `json:"Offset"`
}

// MarshalJSON gives the form in which a zone is stored.
func (z *Zone) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedZone{Name: z.name, Abbrev: z.abbrev, Fixed: z.rules == nil, Offset: z.offset})
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (z *Zone) UnmarshalJSON(data []byte) error {
	var stored storedZone
	if err := json.Unmarshal(data, &stored); err != nil || stored.Fixed {
		*z = Zone{name: stored.Name, abbrev: stored.Abbrev, offset: stored.Offset}
		return err
	}
	loaded, err := LoadZone(stored.Name)
	if err == nil {
		*z = *loaded
	}
	return err
}
