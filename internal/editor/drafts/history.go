package drafts

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"aurora-sql/catalog/document"
	"aurora-sql/internal/editor/drawing"
)

// A sheet's history keeps at most so many saves, and so many differences for each.
const (
	maxHistory     = 50
	maxDifferences = 100
)

// Entry is what one save did to a sheet.
type Entry struct {
	Version int64        `json:"version"`
	By      string       `json:"by"`
	At      time.Time    `json:"at"`
	Changes []Difference `json:"changes"`
	More    int          `json:"more,omitempty"` // counts those that are not listed
}

// Difference is what became of a box, of an arc, or of the sheet's own name and parameters.
type Difference struct {
	What   string `json:"what"`
	ID     string `json:"id"`
	Name   string `json:"name"`
	Change string `json:"change"`
}

const (
	ofSheet, ofBox, ofArc          = "sheet", "box", "arc"
	added, removed, changed, moved = "added", "removed", "changed", "moved"
)

func entryFor(saved *document.Document, differences []Difference) Entry {
	listed := min(len(differences), maxDifferences)
	return Entry{saved.Version, saved.SavedBy, saved.SavedAt, differences[:listed], len(differences) - listed}
}

func latest[T any](list []T, n int) []T { return list[max(0, len(list)-n):] }

// compare lists the differences, moves last. It gives none only for equal sheets.
func compare(old, sheet drawing.Sheet) []Difference {
	differences := compareParts(ofBox, boxesOf(old), boxesOf(sheet))
	differences = append(differences, compareParts(ofArc, arcsOf(old), arcsOf(sheet))...)
	if old.Name != sheet.Name || !same(drawing.Sheet{Parameters: old.Parameters}, drawing.Sheet{Parameters: sheet.Parameters}) ||
		len(differences) == 0 && !same(old, sheet) {
		differences = append(differences, Difference{ofSheet, sheet.ID, excerpt(sheet.Name), changed})
	}
	var edits, moves []Difference
	for _, difference := range differences {
		if difference.Change == moved {
			moves = append(moves, difference)
		} else {
			edits = append(edits, difference)
		}
	}
	return append(edits, moves...)
}

// part is a box or an arc.
type part struct {
	id, name       string
	content, place any
}

func boxesOf(sheet drawing.Sheet) (parts []part) {
	for _, box := range sheet.Boxes {
		place := [2]*float64{box.X, box.Y}
		box.X, box.Y = nil, nil
		parts = append(parts, part{box.ID, cmp.Or(box.Name, string(box.Kind)), box, place})
	}
	return parts
}

func arcsOf(sheet drawing.Sheet) (parts []part) {
	names := map[string]string{}
	for _, box := range sheet.Boxes {
		names[box.ID] = excerpt(cmp.Or(box.Name, string(box.Kind)))
	}
	for _, arc := range sheet.Arcs {
		parts = append(parts, part{arc.ID, cmp.Or(arc.Name, names[arc.From.Box]+" → "+names[arc.To.Box]), arc, nil})
	}
	return parts
}

func compareParts(what string, before, after []part) (differences []Difference) {
	note := func(p part, change string) {
		differences = append(differences, Difference{what, excerpt(p.id), excerpt(p.name), change})
	}
	unmatched := map[string]part{}
	for _, p := range before {
		unmatched[p.id] = p
	}
	for _, p := range after {
		switch old, existed := unmatched[p.id]; {
		case !existed:
			note(p, added)
		case !same(old.content, p.content):
			note(p, changed)
		case !same(old.place, p.place):
			note(p, moved)
		}
		delete(unmatched, p.id)
	}
	for _, p := range before {
		if _, isGone := unmatched[p.id]; isGone {
			note(p, removed)
		}
	}
	return differences
}

// same compares parts of drawings as they are stored, where an empty list is the same as none.
func same(a, b any) bool {
	first, _ := json.Marshal(a) // they came from JSON
	second, _ := json.Marshal(b)
	return bytes.Equal(first, second)
}

func excerpt(text string) string {
	if len(text) <= maxName {
		return text
	}
	return strings.ToValidUTF8(text[:maxName], "") + "…"
}
