package translate

import (
	"maps"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// Functions, aggregates and superboxes are stored as the statements that made them, and are translated
// again wherever they are used.

// Block checks the definition of a function, an aggregate or a superbox. Its plan has no graph. The
// routine is nil for a superbox.
func Block(block *sqlfront.CreateBlock, env *Env) (*Plan, *catalog.Routine, error) {
	return checkBlock(block, func() binder { return newTranslator(env, fromHistory).binder(block.Query) })
}

// storedBlock checks that a block still makes sense.
func storedBlock(stored *catalog.Relation, env *Env) (*Plan, error) {
	b, block := newTranslator(env, fromHistory).openBlock(stored)
	if b.failed() {
		return nil, b.err
	}
	plan, routine, err := checkBlock(block, func() binder {
		b, _ := newTranslator(env, fromHistory).openBlock(stored)
		b.text = block.Query
		return b
	})
	if err == nil && routine != nil && routine.Result != stored.Routine.Result {
		err = errResultChanged
	}
	return plan, err
}

var errResultChanged = sqlerr.New(sqlerr.InvalidFunctionDefinition, "its result type would change")

func checkBlock(block *sqlfront.CreateBlock, open func() binder) (*Plan, *catalog.Routine, error) {
	if len(block.Parameters) > maxArguments {
		return nil, nil, sqlerr.New(sqlerr.TooManyArguments, "functions cannot have more than %d arguments", maxArguments)
	}
	for i, p := range block.Parameters {
		if p.Name != "" && slices.ContainsFunc(block.Parameters[:i], func(other sqlfront.Parameter) bool { return other.Name == p.Name }) {
			return nil, nil, sqlerr.New(sqlerr.InvalidFunctionDefinition, "parameter name %q used more than once", p.Name)
		}
		if i > 0 && p.Default == nil && block.Parameters[i-1].Default != nil {
			return nil, nil, sqlerr.New(sqlerr.InvalidFunctionDefinition, "input parameters after one with a default value must also have defaults")
		}
	}
	if block.Kind == sqlfront.Superbox {
		plan, err := checkSuperbox(block, open)
		return plan, nil, err
	}
	b := open()
	routine := &catalog.Routine{Name: block.Name.Relname}
	for _, p := range block.Parameters {
		routine.Parameters = append(routine.Parameters, catalog.Parameter{Name: p.Name, Type: b.routineType(p.Type), Default: p.DefaultText})
	}
	if block.Kind == sqlfront.Function {
		b.checkFunction(block, routine)
	} else {
		_, routine.Result = b.foldOf(block, routine)
	}
	return b.blockPlan(), routine, b.err
}

func (t *translator) blockPlan() *Plan {
	return &Plan{Catalog: t.env.Catalog, Uses: slices.Sorted(maps.Keys(t.seen)), Seen: t.seen}
}

// openBlock readies the translation of a stored block.
func (t *translator) openBlock(stored *catalog.Relation) (binder, *sqlfront.CreateBlock) {
	block := &sqlfront.CreateBlock{}
	if statements, err := sqlfront.Parse(stored.Query.SQL); t.check(err, nowhere) {
		block = statements[0].(*sqlfront.CreateBlock)
	}
	return t.reopen(stored.Query, block.Query), block
}

// inBlock translates a part of a stored block, apart from all the names around its use.
func (b binder) inBlock(stored *catalog.Relation, location int32, translate func(inside binder, block *sqlfront.CreateBlock)) {
	if b.spendBox(len(stored.Query.SQL)); b.failed() {
		return
	}
	outer := b.enter(Mention{b.place(location), stored})
	inside, block := b.openBlock(stored)
	if inside.inView = true; !b.failed() {
		b.depth += blockDepth
		translate(inside, block)
		b.depth -= blockDepth
	}
	if b.literals = outer; b.failed() {
		fault := sqlerr.From(b.err).Elsewhere()
		if fault.Where == "" {
			fault = fault.WithWhere("%s %s", stored.Kind, stored.Name)
		}
		b.err = fault
	}
}

// blockDepth is what a block inside a block counts towards maxDepth.
const blockDepth = maxDepth / 100

// use notes that the text names a block.
func (b binder) use(block *catalog.Relation) {
	if _, noted := b.seen[block.ID]; !noted && !b.inView {
		b.seen[block.ID] = nil
	}
}

// canSee reports whether a name may mean a block. A stored text sees only those that it has always
// used, so that no new one changes its meaning.
func (b binder) canSee(words []string, block *catalog.Relation) bool {
	if b.defined != nil && !slices.Contains(b.defined.Uses, block.ID) {
		return false
	}
	if len(words) == 1 {
		return slices.Contains(b.searchPath().Searched(), catalog.PublicSchema)
	}
	return words[len(words)-2] == catalog.PublicSchema && (len(words) == 2 || len(words) == 3 && words[0] == "aurora")
}
