package graph

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// A kind that is missing from storedKinds would run until its first checkpoint, and fail there.
func TestEveryKindHasAStoredName(t *testing.T) {
	known := lists.Map(append(Specs(), &Shed{}), func(spec Spec) string { return reflect.TypeOf(spec).Elem().Name() })
	paths, _ := filepath.Glob("spec_*.go")
	found := 0
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			if method, ok := declaration.(*ast.FuncDecl); ok && method.Name.Name == "Kind" {
				found++
				if name := method.Recv.List[0].Type.(*ast.StarExpr).X.(*ast.Ident).Name; !slices.Contains(known, name) {
					t.Errorf("%s is not in storedKinds", name)
				}
			}
		}
	}
	if found != len(known) {
		t.Errorf("the files spec_*.go declare %d kinds, and %d are known", found, len(known))
	}
}

func TestStoredFieldsHaveDeclaredNames(t *testing.T) {
	var check func(reflect.Type)
	check = func(stored reflect.Type) {
		for stored.Kind() == reflect.Pointer || stored.Kind() == reflect.Slice {
			stored = stored.Elem()
		}
		if _, ownForm := reflect.PointerTo(stored).MethodByName("MarshalJSON"); ownForm || stored.Kind() != reflect.Struct {
			return
		}
		for field := range stored.Fields() {
			if tag := field.Tag.Get("json"); !field.Anonymous && (tag == "" || tag[0] == ',') {
				t.Errorf("%s.%s has no name in a json tag", stored.Name(), field.Name)
			} else if tag != "-" {
				check(field.Type)
			}
		}
	}
	check(reflect.TypeFor[storedBox]())
	for _, spec := range Specs() {
		check(reflect.TypeOf(spec))
	}
}

func boxOf(spec Spec, width int, inputWidths ...int) *Box {
	box := &Box{Spec: spec, Schema: Schema{Columns: make([]Column, width), Endless: true}}
	for _, width := range inputWidths {
		box.Inputs = append(box.Inputs, Port{Box: boxOf(&Scan{}, width)})
	}
	return box
}

func TestRenumberingAJoinFollowsBothInputs(t *testing.T) {
	column := func(index int) *expr.Expr { return expr.NewColumn(index, types.Bool.Type()) }
	join := &Join{Keep: []int{2, 5}, Match: Match{Keys: []JoinKey{{Left: 1, Right: 3}}, Bound: &TimeBound{Left: 2, Right: 2}, Other: column(6)}}
	// Each input loses its first column.
	got := join.Renumber(Renumbering{OldLeftWidth: 3, NewLeftWidth: 2, To: func(_, column int) int { return column - 1 }})
	want := &Join{Keep: []int{1, 3}, Match: Match{Keys: []JoinKey{{Left: 0, Right: 2}}, Bound: &TimeBound{Left: 1, Right: 1}, Other: column(4)}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if join.Keep[0] != 2 || join.Keys[0].Left != 1 || join.Bound.Left != 2 {
		t.Error("the original has been changed")
	}
}

func TestNarrow(t *testing.T) {
	count, total := AggregateCall{Name: "count"}, AggregateCall{Name: "sum"}
	for name, c := range map[string]struct {
		box             *Box
		wanted, outputs []int
		want            Spec
	}{
		"a window keeps its keys and bounds": {
			boxOf(&Session{Grouping: Grouping{Keys: []int{0}, Calls: []AggregateCall{count, total}}}, 5, 2), []int{4}, []int{0, 1, 2, 4},
			&Session{Grouping: Grouping{Keys: []int{0}, Calls: []AggregateCall{total}}},
		},
		"a top-N drops a place that is not read": {boxOf(&TopN{Numbered: true}, 3, 2), []int{1}, nil, &TopN{}},
		"a top-N keeps a place that is read":     {boxOf(&TopN{Numbered: true}, 3, 2), []int{2}, []int{2}, &TopN{Numbered: true}},
		"a series keeps its calls": {
			boxOf(&Series{Keep: []int{0, 1}, Calls: []SeriesCall{{Columns: []string{"n"}}}, Ordinality: true}, 4, 2), []int{1}, []int{1, 2},
			&Series{Keep: []int{1}, Calls: []SeriesCall{{Columns: []string{"n"}}}},
		},
	} {
		if got, outputs := c.box.Spec.Narrow(c.box, c.wanted); !reflect.DeepEqual(got, c.want) || !slices.Equal(outputs, c.outputs) {
			t.Errorf("%s: got %+v with the outputs %v", name, got, outputs)
		}
	}
}

func TestHorizon(t *testing.T) {
	over := func(unit FrameUnit) Spec {
		start := FrameBound{Kind: Preceding, Offset: train.Value{Type: types.Int8.Type(), Int: 30}}
		return &Over{Pace: ByOrder, Calls: []OverCall{{Frame: Frame{Unit: unit, Start: start, End: FrameBound{Kind: CurrentRow}}}}}
	}
	for name, c := range map[string]struct {
		spec Spec
		want Horizon
	}{
		"a filter":                  {&Filter{}, Horizon{Bounded: true}},
		"an aggregate":              {&Aggregate{}, forever},
		"a join of two streams":     {&Join{}, forever},
		"a lookup":                  {&Join{Lookup: true}, Horizon{Bounded: true}},
		"a join with a time bound":  {&Join{Match: Match{Bound: &TimeBound{Low: -5, High: 10}}}, within(16)},
		"ASOF with no lower bound":  {&AsOfJoin{Match: Match{Bound: &TimeBound{Low: NoLowerBound}}}, forever},
		"a frame of time":           {over(Range), within(31)},
		"a frame of rows":           {over(Rows), forever},
		"a sliding window":          {&TimeWindow{Grouping: Grouping{Slack: 3}, Windows: Windows{Size: 10, Advance: 2}}, within(23)},
		"a window of a whole month": {&TimeWindow{Windows: Windows{Size: 1, Advance: 1, Calendar: &Calendar{Months: true}}}, within(64 * datetime.Day)},
	} {
		if got := c.spec.Horizon(boxOf(c.spec, 1, 1, 1)); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
