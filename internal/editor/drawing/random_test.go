package drawing_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"aurora-sql/internal/editor/drawing"
)

// Whatever is drawn gets a report for each box, and either a plan that runs or a problem that has a place.
func TestRandomDrawings(t *testing.T) {
	planned := 0
	for seed := range uint64(4) {
		env, random := as(t, openDatabase(t), "aurora"), rand.New(rand.NewPCG(seed, 0))
		check(t, define(t, env, "CREATE TYPE r AS (ts timestamptz, v int); CREATE STREAM s OF r; CREATE STREAM c (v int)"))
		for i := range 100 {
			d := &drawing.Drawing{Root: "root", Sheets: []drawing.Sheet{randomSheet(t, random, "root", i), randomSheet(t, random, fmt.Sprint("inner", i), i)}}
			report := drawing.Check(env, d)
			for _, sheet := range d.Sheets {
				if len(report.Boxes[sheet.ID]) != len(sheet.Boxes) {
					t.Fatalf("seed %d, drawing %d: a box has no report", seed, i)
				}
			}
			statements, err := drawing.Plan(env, d)
			if problem, ok := errors.AsType[*drawing.Problem](err); err != nil && (!ok || problem.Sheet == "") {
				t.Fatalf("seed %d, drawing %d: %v", seed, i, err)
			}
			if err := define(t, env, scriptOf(statements)); err != nil {
				t.Fatalf("%s%v", scriptOf(statements), err)
			}
			planned += min(len(statements), 1)
		}
	}
	if planned < 20 {
		t.Errorf("only %d drawings could be deployed", planned)
	}
}

func randomSheet(t *testing.T, random *rand.Rand, id string, round int) drawing.Sheet {
	inner := fmt.Sprint("inner", round)
	boxes := parseDrawing(t, `filter f {"predicate":"v > 0"}
		filter f {"predicate":"random() < 0.5 AND _time IS NOT NULL"}
		map s {"columns":[{"expression":"v"}]}
		union u
		restream c
		tumble t {"size":"1 s","columns":[{"expression":"count(*)","name":"v"}]}
		join j {"within":"1 s"}
		distinct d {"keys":["v"],"order":["v ("]}
		topn t {"limit":"1"}
		sql q {"sql":"TABLE input"}
		superbox b {"sheet":"`+inner+`"}
		input s
		inlet i
		sink k {"into":"c"}`).Sheets[0].Boxes
	first, last := drawing.Box{Kind: drawing.Inlet}, drawing.Box{Kind: drawing.Outlet}
	if id == "root" {
		first, last = drawing.Box{Kind: drawing.Input, Name: []string{"s", "c"}[random.IntN(2)]}, drawing.Box{Kind: drawing.Output, Name: fmt.Sprint("o", round)}
	}
	sheet := drawing.Sheet{ID: id, Name: id, Boxes: []drawing.Box{first}}
	for range random.IntN(4) {
		sheet.Boxes = append(sheet.Boxes, boxes[random.IntN(len(boxes))])
	}
	sheet.Boxes = append(sheet.Boxes, last)
	for i := range sheet.Boxes {
		box := &sheet.Boxes[i]
		if box.ID = fmt.Sprint(i); box.Kind == drawing.Sink {
			box.Name = fmt.Sprint("k", round)
		}
		for port := range map[bool]int{false: min(i, 1), true: 2}[box.Kind == drawing.Join || box.Kind == drawing.Union] {
			arc := drawing.Arc{From: drawing.Port{Box: fmt.Sprint(i - 1)}, To: drawing.Port{Box: box.ID, Port: port}}
			switch random.IntN(16) {
			case 0:
				arc.From.Box = fmt.Sprint(random.IntN(6))
			case 1:
				arc.From.Port = random.IntN(4) - 1
			case 2:
				arc.To.Port = random.IntN(4) - 1
			case 3, 4:
				arc.Name = fmt.Sprint([]string{"o", "p"}[random.IntN(2)], round)
			}
			sheet.Arcs = append(sheet.Arcs, arc)
		}
	}
	return sheet
}
