package api_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"aurora-sql/internal/server"
)

func withLittleMemory(config *server.Config) { config.Memory = 64 << 20 }

func TestBodiesThatSwell(t *testing.T) {
	s := start(t, "", withLittleMemory)
	boxes := func(item string, count int) []byte {
		return []byte(`{"sheets": [{"boxes": [` + strings.Repeat(item+",", count) + "{}]}]}")
	}
	for _, route := range []string{"POST /check", "POST /drafts"} {
		for _, item := range []string{"{}", "null"} {
			s.refused("413 54000", route, boxes(item, 500_000))
			s.refused("503 53200", route, boxes(item, 100_000))
		}
	}
	expect(t, s.run("SELECT length('"+strings.Repeat(`{n\"`, 200_000)+"')"), "[[800000]]")
	s.refused("400 22P02", "PUT /layouts/deep", []byte(`{"a":`+strings.Repeat("[", 100_000)))
}

// doubling has a superbox that uses the one before it twice, and so on.
func doubling(levels int) []object {
	sheets := []object{chain("level0", box("in", "inlet", nil), box("keep", "filter", object{"predicate": "n > 0"}), box("out", "outlet", nil))}
	for i := range levels {
		use := object{"sheet": fmt.Sprint("level", i)}
		sheets = append(sheets, chain(fmt.Sprint("level", i+1), box("in", "inlet", nil), box("a", "superbox", use), box("b", "superbox", use), box("out", "outlet", nil)))
	}
	return sheets
}

// row is a root in which many boxes of one kind follow an input.
func row(input string, count int, kind string, modifier object) object {
	boxes := []object{box(input, "input", nil)}
	for i := range count {
		boxes = append(boxes, box(fmt.Sprint("b", i), kind, modifier))
	}
	return chain("main", append(boxes, box("result", "output", nil))...)
}

func TestDrawingsThatSwell(t *testing.T) {
	var columns []string
	for i := range 1000 {
		columns = append(columns, fmt.Sprintf("c%d int", i))
	}
	s := start(t, counted+"CREATE STREAM wide ("+strings.Join(columns, ", ")+")", withLittleMemory)
	for name, drawn := range map[string]object{
		"nested superboxes": drawingOf(append(doubling(40), row("s", 1, "superbox", object{"sheet": "level40"}))...),
		"many uses":         drawingOf(append(doubling(7), row("s", 1000, "superbox", object{"sheet": "level7"}))...),
		"many columns":      drawingOf(row("wide", 2000, "restream", nil)),
	} {
		if codes := s.must("POST /check", drawn).at("errors.*.code").String(); !strings.Contains(codes, "53200") {
			t.Errorf("%s: got the errors %s, want one for memory", name, codes)
		}
		s.refused("503 53200", "POST /plan", drawn)
	}
	s.must("POST /plan", drawingOf(row("s", 200, "restream", nil)))
}

func TestFaultsOfOneBoxAreBounded(t *testing.T) {
	s := start(t, counted)
	for keys, want := range map[int]string{5000: "20", 50_000: "1"} {
		report := s.must("POST /check", drawingOf(row("s", 1, "aggregate", object{"keys": slices.Repeat([]string{""}, keys)})))
		expect(t, len(report.at("errors").value.([]any)), want)
	}
}
