package drawing

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate"
)

const commitTime = catalog.CommitTimeName

// checker type-checks the boxes of a drawing, each after those that it depends on, and gathers the definitions that
// would deploy them.
type checker struct {
	env      Env
	forecast *ddl.Forecast
	steppers [2]*translate.Stepper // by mode: live or history
	cache    *cache

	rootID string
	root   *linkedSheet
	sheets []*linkedSheet
	byID   map[string]*linkedSheet
	// definers has the box that defines each relation, and superboxes the sheet that defines each superbox.
	definers   map[string]*node
	superboxes map[string]*linkedSheet

	definitions []definition // each after those that it uses
	problems    []*Problem
	fatal       *Problem // the first problem that belongs to no box
	budget
}

// typing is what the checker finds out about a node.
type typing struct {
	visited visitState
	report  *BoxReport
	results []*result // one for each output, once it is typed
	sources []source  // what it reads
	// blocker is why the box cannot be deployed: a problem of its own or upstream, or an input that is unplugged.
	blocker *Problem
	// inText lists the relations and superboxes that the box's SQL fragments name.
	inText    *references
	signature signature // of a superbox
	// feedsStored says that the box is part of a persistent query, and feedsStream that it is part of one whose rows
	// must be final.
	feedsStored, feedsStream bool
	isPoint                  bool // it is a connection point: arcs read the stream that it defines
}

func newChecker(env Env, memo *Memo) *checker {
	env.Caller.SearchPath = catalog.SearchPath{catalog.PublicSchema} // a drawing means the same to every role
	forecast := env.Database.Forecast(env.Caller)
	c := &checker{
		env: env, forecast: forecast, cache: newCache(memo, env.Caller, forecast),
		byID: map[string]*linkedSheet{}, definers: map[string]*node{}, superboxes: map[string]*linkedSheet{},
	}
	for mode := range c.steppers {
		environment := c.forecast.Environment()
		environment.History = mode == history
		c.steppers[mode] = translate.NewStepper(environment)
	}
	return c
}

// check goes through a whole drawing.
func check(env Env, d *Drawing, memo *Memo) *checker {
	c := newChecker(env, memo)
	c.rootID = d.Root
	for i := range d.Sheets {
		if sheet := &d.Sheets[i]; c.byID[sheet.ID] != nil {
			c.failSheet(c.byID[sheet.ID], "", sqlerr.New(sqlerr.DuplicateObject, `two sheets have the ID "%s"`, sheet.ID))
		} else {
			c.sheets = append(c.sheets, c.link(sheet, sheet.ID == d.Root))
		}
	}
	if c.root = c.byID[d.Root]; c.root == nil {
		c.root = c.link(&Sheet{ID: d.Root}, true)
		c.failSheet(c.root, "", sqlerr.New(sqlerr.UndefinedObject, "the drawing has no root sheet"))
	}
	for _, l := range c.sheets {
		c.claimNames(l)
	}
	for _, l := range c.sheets {
		c.addPoints(l)
	}
	for _, n := range c.root.nodes {
		c.visit(n)
	}
	for _, l := range c.sheets {
		c.defineSheet(l)
	}
	return c
}

// claimNames records the names that a sheet defines, and reports any that is defined twice.
func (c *checker) claimNames(l *linkedSheet) {
	for _, n := range l.nodes {
		for _, name := range n.defines() {
			if c.definers[name] != nil || c.superboxes[name] != nil {
				c.stop(n, n.problem("name", errDefinedTwice(name)))
			} else if name != "" {
				c.definers[name] = n
			}
		}
	}
	for _, port := range l.signature().outputs {
		if c.definers[port.superbox] != nil || c.superboxes[port.superbox] != nil {
			l.blocker = c.fail(l.problem("name", errDefinedTwice(port.superbox)))
		} else {
			c.superboxes[port.superbox] = l
		}
	}
}

// defines lists the names of what a box creates.
func (n *node) defines() (names []string) {
	m := &n.Modifier
	if n.Kind == Sink || n.Kind == Output && m.As != AsQuery || n.definesStream() {
		names = append(names, n.Name)
	}
	if n.Kind == Input && m.Generator != nil {
		names = append(names, cmp.Or(m.Generator.Name, defaultGenerator(n.Name)))
	}
	return names
}

func (b *Box) definesStream() bool {
	return b.Kind == Input && (len(b.Modifier.Fields) > 0 || b.Modifier.RowType != "")
}

// maxProblems bounds the problems that are reported for one box.
const maxProblems = 20

// fail records a problem, once.
func (c *checker) fail(p *Problem) *Problem {
	if !c.charge(p.size()) {
		return c.fatal
	}
	if l := c.byID[p.Sheet]; l != nil && l.byID[p.Box] != nil {
		n := l.byID[p.Box]
		if len(n.report.Errors) == maxProblems || slices.Contains(n.report.Errors, *p) {
			return p
		}
		n.report.State, n.report.Errors, n.blocker = Wrong, append(n.report.Errors, *p), cmp.Or(n.blocker, p)
	}
	c.problems = append(c.problems, p)
	return p
}

// stop records the problems that keep a node from being typed or defined, and reports whether there are any.
func (c *checker) stop(n *node, problems ...*Problem) bool {
	for _, p := range problems {
		recorded := c.fail(p)
		n.blocker = cmp.Or(n.blocker, recorded)
	}
	return len(problems) > 0
}

func (c *checker) failArc(k *link, err *sqlerr.Error) {
	p := k.to.problem("", err)
	p.Arc = k.ID
	c.stop(k.to, p)
}

func (c *checker) failSheet(l *linkedSheet, arc string, err *sqlerr.Error) {
	p := l.problem("", err)
	p.Arc = arc
	c.fatal = cmp.Or(c.fatal, c.fail(p))
}

func (l *linkedSheet) problem(field string, err *sqlerr.Error) *Problem {
	p := newProblem(err)
	p.Sheet, p.Field = l.ID, field
	return p
}

// visit types a box, and defines what it stands for.
func (c *checker) visit(n *node) {
	if n.visited != unseen {
		return
	}
	n.visited = visiting
	defer func() { n.visited = finished }()
	if !c.chargeBox(n, boxSize) {
		return
	}
	info := n.Kind.info()
	if info == nil {
		c.stop(n, n.problem("", sqlerr.New(sqlerr.UndefinedObject, `unrecognized kind of box "%s"`, n.Kind)))
		return
	}
	inputs, outputs := len(info.Inputs), len(info.Outputs)
	switch {
	case n.Kind == Superbox:
		c.findSuperbox(n)
		inputs, outputs = len(n.signature.ports()), len(n.signature.outputs)
	case info.Variadic:
		inputs = min(maxPorts, max(inputs, len(n.inputs), len(n.Modifier.Aliases)))
	}
	if !c.chargeBox(n, inputs*portSize+n.signature.size()) {
		return
	}
	n.report.Outputs = make([][]Attribute, outputs)
	typed := c.resolveInputs(n, inputs)
	if c.stop(n, n.checkFields(info)...) || n.report.State == Wrong || !c.chargeBox(n, 0) {
		return
	}
	if c.typeBox(n, typed) && n.report.State != Wrong {
		n.report.State = Ready
	}
}

// maxItems bounds a list in a modifier.
const maxItems = 10_000

// checkFields checks that a box has the fields that its kind takes, and is allowed on its sheet.
func (n *node) checkFields(info *KindInfo) (problems []*Problem) {
	fail := func(field, format string, args ...any) {
		problems = append(problems, n.problem(field, sqlerr.New(sqlerr.InvalidObjectDefinition, format, args...)))
	}
	switch isPort := n.Kind == Inlet || n.Kind == Outlet; {
	case isPort && n.sheet.isRoot:
		fail("", "an %s belongs inside a superbox", n.Kind)
	case !n.sheet.isRoot && (n.Kind == Output || n.Kind == Sink):
		fail("", "a superbox sends its rows to outlets, and cannot have a box of kind %s", n.Kind)
	case !n.sheet.isRoot && n.Modifier.Since != "":
		fail("since", "SINCE covers a whole query, and cannot stand in a superbox")
	}
	modifier := reflect.ValueOf(&n.Modifier).Elem()
	for i, field := range modifierFields {
		switch empty := isEmpty(modifier.Field(i)); {
		case empty && slices.Contains(info.Required, field):
			fail(field, `this %s needs its "%s"`, info.Title, field)
		case !empty && !slices.Contains(info.Fields, field):
			fail(field, `"%s" does not apply to a box of kind %s`, field, n.Kind)
		case modifier.Field(i).Kind() == reflect.Slice && modifier.Field(i).Len() > maxItems:
			fail(field, `"%s" has more than %d items`, field, maxItems)
		}
	}
	return problems
}

// modifierFields has the name in JSON of each field of a Modifier.
var modifierFields = func() (names []string) {
	for field := range reflect.TypeFor[Modifier]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		names = append(names, name)
	}
	return names
}()

func isEmpty(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.String:
		return isBlank(v.String())
	case reflect.Slice, reflect.Map:
		return v.Len() == 0
	default:
		return v.IsZero()
	}
}

// require checks the drawing's own definition of a name, if there is one, before the box n that uses it. It reports
// whether n can go on.
func (c *checker) require(n *node, field, name string) bool {
	var state visitState
	var blocker *Problem
	if definer := c.definers[name]; definer != nil && definer != n {
		c.visit(definer)
		state, blocker = definer.visited, definer.blocker
	} else if l := c.superboxes[name]; l != nil {
		c.defineSheet(l)
		state, blocker = l.visited, l.blocker
	}
	if state == visiting {
		return !c.stop(n, n.problem(field, sqlerr.New(sqlerr.InvalidRecursion, `"%s" would depend on itself`, name).WithHint("%s", errCycle.Hint)))
	}
	n.blocker = cmp.Or(n.blocker, blocker)
	return blocker == nil
}

func (c *checker) lookup(name string) *catalog.Relation { return c.forecast.Lookup(name) }

func (c *checker) isSuperbox(name string) bool {
	return c.superboxes[name] != nil || isSuperbox(c.lookup(name))
}

func (c *checker) newText(n *node) *sqlText { return &sqlText{cache: c.cache, node: n} }

func (c *checker) result() *Report {
	report := &Report{Boxes: map[string]map[string]*BoxReport{}, Errors: make([]Problem, len(c.problems))}
	for i, p := range c.problems {
		report.Errors[i] = *p
	}
	for _, l := range c.sheets {
		report.Boxes[l.ID] = make(map[string]*BoxReport, len(l.nodes))
		for _, n := range l.nodes {
			report.Boxes[l.ID][n.ID] = n.report
		}
	}
	return report
}
