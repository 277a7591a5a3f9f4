package datetime

import (
	"strings"
	"time"
)

// abbreviations lists those whose meaning has never changed, by minutes east of Greenwich.
//
//nolint:misspell // one is Tahiti's
var abbreviations = byWord(map[int64]string{
	-600: "hst taht", -570: "mart", -540: "akst gamt", -480: "akdt pst", -420: "mst pdt", -360: "cst galt mdt",
	-300: "act cdt cot est pet", -240: "amt ast bot edt", -210: "nft nst", -180: "adt bra brt clst gft pmst pyst uyt wgt",
	-150: "ndt", -120: "brst fnt pmdt uyst wgst", -60: "azot egt fnst", 0: "azost egst gmt uct ut utc wet z zulu",
	60: "bst cet met mez wat wetdst", 120: "bdst cest cetdst eet ist mest mesz metdst sast", 180: "eat eest eetdst fet idt",
	210: "irt", 240: "msd mut ret sct", 270: "aft", 300: "must mvt pkt tft tjt uzt", 345: "npt",
	360: "almt bdt btt kgst pkst uzst xjt yekst", 390: "mmt", 420: "almst cxt ict wast",
	480: "awst bnt bort cct hkt myt pht wadt", 525: "acwst", 540: "awsst jayt jst kst pwt ulast wdt", 570: "acst cast",
	600: "aest chut ddut kdt ligt mpt pgt trut yapt", 630: "acdt acsst cadt lhst sadt", 660: "aedt aesst pont vut",
	720: "fjt gilt mht nzst nzt tvt wakt wft", 765: "chast", 780: "fjst nzdt tot", 825: "chadt",
})

// summerAbbreviations are those of them that mean daylight saving time.
var summerAbbreviations = strings.Fields(`acdt acsst adt aedt aesst akdt almst awsst azost bdst brst bst cadt cdt cest cetdst chadt clst edt eest eetdst
	egst fjst fnst idt kdt kgst mdt mest mesz metdst msd must ndt nzdt pdt pkst pmdt pyst sadt ulast uyst uzst
	wadt wdt wetdst wgst yekst`)

// variableAbbreviations lists the abbreviations whose offset has changed, by the zone whose rules give it.
var variableAbbreviations = byWord(map[string]string{
	"America/Argentina/Buenos_Aires": "art arst", "America/Asuncion": "pyt", "America/Caracas": "vet",
	"America/Guyana": "gyt", "America/Santiago": "clt", "Antarctica/Davis": "davt", "Antarctica/Mawson": "mawt",
	"Asia/Anadyr": "anast anat", "Asia/Ashgabat": "tmt", "Asia/Baku": "azst azt", "Asia/Bishkek": "kgt",
	"Asia/Colombo": "lkt", "Asia/Irkutsk": "irkst irkt", "Asia/Kamchatka": "petst pett", "Asia/Krasnoyarsk": "krast krat",
	"Asia/Magadan": "magst magt", "Asia/Novosibirsk": "novst novt", "Asia/Omsk": "omsst omst", "Asia/Singapore": "sgt",
	"Asia/Tbilisi": "gest get", "Asia/Ulaanbaatar": "ulat", "Asia/Vladivostok": "vlast vlat", "Asia/Yakutsk": "yakst yakt",
	"Asia/Yekaterinburg": "yekt", "Asia/Yerevan": "amst", "Atlantic/Stanley": "fkst fkt", "Australia/Lord_Howe": "lhdt",
	"Europe/Moscow": "msk", "Europe/Volgograd": "volt", "Indian/Chagos": "iot", "Pacific/Easter": "easst east",
	"Pacific/Fakaofo": "tkt", "Pacific/Kiritimati": "lint", "Pacific/Kosrae": "kost", "Pacific/Niue": "nut",
	"Pacific/Rarotonga": "ckt",
})

func abbreviatedZone(lower string) (*Zone, bool) {
	if name, follows := variableAbbreviations[lower]; follows {
		zone, ok := namedZone(name)
		if ok {
			zone = &Zone{name: lower, rules: zone.rules, abbrev: strings.ToUpper(lower)}
		}
		return zone, ok
	}
	minutes, ok := abbreviations[lower]
	if minutes == 0 {
		return nil, ok
	}
	return &Zone{name: lower, offset: minutes * Minute}, true
}

// inUse is the last time up to a given one at which the zone used its abbreviation, or else the first
// after it, or else the given one.
func (z *Zone) inUse(at time.Time) time.Time {
	const maxChanges = 300 // more than any zone has made, and rules for the future never end
	for _, forward := range [...]bool{false, true} {
		for t, i := at, 0; i < maxChanges; i++ {
			if name, _ := t.Zone(); name == z.abbrev {
				return t
			}
			start, end := t.ZoneBounds()
			if t = start.Add(-time.Second); forward {
				start, t = end, end
			}
			if start.IsZero() {
				break
			}
		}
	}
	return at
}

// AbbreviationOffset is the offset for which the zone itself uses an abbreviation, within half a year of an
// instant. That of IST differs between Asia/Kolkata, Europe/Dublin and Asia/Jerusalem.
func (z *Zone) AbbreviationOffset(abbreviation string, near int64) (offset int64, used bool) {
	for _, days := range [...]int64{0, -1, 1, -91, 91, -182, 182} {
		if called, offset := z.at(near + days*Day); strings.EqualFold(called, abbreviation) {
			return offset, true
		}
	}
	return 0, false
}
