package drawing_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"aurora-sql/internal/editor/drawing"
)

// The scripts write a drawing with a line for each box:
//
//	kind name [<- input ...] [modifier as JSON]
//
// An input is the name of an earlier or later box, then perhaps :port and @name of the arc; - is none,
// and -type a port type. "sheet name [parameters as JSON]" begins a superbox, whose ID is its name.

func parseDrawing(t testing.TB, text string) *drawing.Drawing {
	d := &drawing.Drawing{Root: "root", Sheets: []drawing.Sheet{{ID: "root", Name: "network"}}}
	for line := range strings.Lines(text) {
		sheet, words, object := &d.Sheets[len(d.Sheets)-1], strings.Fields(line), ""
		if i := strings.IndexAny(line, "{["); i >= 0 {
			words, object = strings.Fields(line[:i]), line[i:]
		}
		if words[0] == "sheet" {
			d.Sheets = append(d.Sheets, drawing.Sheet{ID: words[1], Name: words[1]})
			decode(t, object, &d.Sheets[len(d.Sheets)-1].Parameters)
			continue
		}
		name, _, _ := strings.Cut(words[1], "#")
		box := drawing.Box{ID: words[1], Kind: drawing.Kind(words[0]), Name: name}
		decode(t, object, &box.Modifier)
		for port, input := range words[min(3, len(words)):] {
			rowType, unplugged := strings.CutPrefix(input, "-")
			if unplugged {
				box.PortTypes = append(append(box.PortTypes, make([]string, port-len(box.PortTypes))...), rowType)
				continue
			}
			input, point, _ := strings.Cut(input, "@")
			from, number, _ := strings.Cut(input, ":")
			fromPort, _ := strconv.Atoi(number)
			sheet.Arcs = append(sheet.Arcs, drawing.Arc{
				ID: fmt.Sprint(from, ">", box.ID), From: drawing.Port{Box: from, Port: fromPort}, To: drawing.Port{Box: box.ID, Port: port}, Name: point,
			})
		}
		sheet.Boxes = append(sheet.Boxes, box)
	}
	return d
}

func decode(t testing.TB, text string, into any) {
	if text != "" {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.DisallowUnknownFields()
		check(t, decoder.Decode(into))
	}
}

// formatDrawing gives the lines of each sheet.
func formatDrawing(d *drawing.Drawing) (sheets [][]string) {
	sheetNames := map[string]string{}
	for _, sheet := range d.Sheets {
		sheetNames[sheet.ID] = sheet.Name
	}
	for _, sheet := range d.Sheets {
		var lines []string
		if sheet.ID != d.Root {
			lines = append(lines, "sheet "+sheet.Name+encode(sheet.Parameters))
		}
		for _, box := range sheet.Boxes {
			box.Modifier.Sheet = sheetNames[box.Modifier.Sheet]
			lines = append(lines, fmt.Sprint(box.Kind, " ", box.Name, formatInputs(sheet, box.ID), encode(box.Modifier)))
		}
		sheets = append(sheets, lines)
	}
	return sheets
}

func formatInputs(sheet drawing.Sheet, id string) (text string) {
	for _, arc := range sheet.Arcs {
		if arc.To.Box != id {
			continue
		}
		if text == "" {
			text = " <-"
		}
		text += " " + sheet.Boxes[slices.IndexFunc(sheet.Boxes, func(b drawing.Box) bool { return b.ID == arc.From.Box })].Name
		if arc.From.Port > 0 {
			text += fmt.Sprint(":", arc.From.Port)
		}
		if arc.Name != "" {
			text += "@" + arc.Name
		}
	}
	return text
}

func encode(value any) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if _ = encoder.Encode(value); out.String() == "{}\n" || out.String() == "null\n" {
		return ""
	}
	return " " + strings.TrimSpace(out.String())
}

func listed(d *drawing.Drawing) string {
	return strings.Join(slices.Concat(formatDrawing(d)...), "\n") + "\n"
}

// sorted lists the boxes in no particular order.
func sorted(d *drawing.Drawing) string {
	var sheets []string
	for _, lines := range formatDrawing(d) {
		sheets = append(sheets, strings.Join(slices.Sorted(slices.Values(lines)), "\n"))
	}
	return strings.Join(slices.Sorted(slices.Values(sheets)), "\n\n")
}

func formatProblem(p drawing.Problem) string {
	text := fmt.Sprintf("ERROR %s at %s/%s", p.Code, p.Sheet, p.Box)
	for _, part := range []string{p.Arc, p.Field} {
		if part != "" {
			text += " " + part
		}
	}
	if p.Position > 0 {
		text += fmt.Sprint(":", p.Position)
	}
	if text += ": " + p.Message + "\n"; p.Hint != "" {
		text += "HINT: " + p.Hint + "\n"
	}
	return text
}

func formatReport(d *drawing.Drawing, report *drawing.Report) (text string) {
	for _, sheet := range d.Sheets {
		for _, box := range sheet.Boxes {
			r := report.Boxes[sheet.ID][box.ID]
			text += fmt.Sprint(box.ID, ": ", r.State)
			for _, port := range r.Outputs {
				text += formatColumns(port)
			}
			for _, word := range []string{map[bool]string{true: "endless"}[r.Endless], map[bool]string{true: "retracts"}[r.Retracts], string(r.As)} {
				if word != "" {
					text += " " + word
				}
			}
			text += "\n"
		}
	}
	for _, p := range report.Errors {
		text += formatProblem(p)
	}
	return text
}

// formatColumns marks a time column with *, and puts a hidden one in brackets.
func formatColumns(columns []drawing.Attribute) string {
	if columns == nil {
		return " ?"
	}
	var list []string
	for _, c := range columns {
		text := c.Name + " " + strings.Replace(c.Type, "timestamp with time zone", "timestamptz", 1) + map[bool]string{true: "*"}[c.IsTime]
		if c.Hidden {
			text = "[" + text + "]"
		}
		list = append(list, text)
	}
	return " (" + strings.Join(list, ", ") + ")"
}
