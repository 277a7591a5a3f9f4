package staging

import (
	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/deparse"
	"aurora-sql/internal/base/lists"
)

// premises is what held when a statement's tasks were run. They run only once, so it has to hold at each later staging.
type premises struct {
	tasks     int
	functions []*catalog.Relation // the committed ones that its indexes call. No lock keeps them from being replaced.
}

// NotePremises is called for the statement that was staged last, on top of some definitions, before its tasks are run.
func (c *Change) NotePremises(st *Statement, before *catalog.Snapshot) {
	st.premises = premises{tasks: len(c.needs.Tasks)}
	changed, _ := c.catalog.Since(before)
	computed := lists.Filter(changed, func(r *catalog.Relation) bool { return r.Kind == catalog.Index && len(r.Texts()) > 0 })
	for id := range c.catalog.Upstream(computed) {
		if used := c.before.ByID(id); used != nil && used.Routine != nil {
			st.premises.functions = append(st.premises.functions, used)
		}
	}
}

// CheckPremises fails if the tasks that were run for a statement do not suffice for it as it has just been staged again.
func (c *Change) CheckPremises(st *Statement) error {
	if len(c.needs.Tasks) > st.premises.tasks {
		return Conflict("A statement would now have to check rows that it has not checked.")
	}
	for _, function := range st.premises.functions {
		if c.before.ByID(function.ID) != function {
			return Conflict("Another transaction has changed %s since this one built an index.", deparse.List([]*catalog.Relation{function}))
		}
	}
	return nil
}
