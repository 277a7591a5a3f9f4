package script

func (g *Generator) control() Step {
	if g.session == Idle {
		g.savepoints = 0
		if g.percent(70) {
			g.planned = append(g.planned, g.savepoint())
		}
		return write("BEGIN%s", g.sometimes(20, " ISOLATION LEVEL REPEATABLE READ"))
	}
	return g.weighted([]option{
		{3, g.savepoint}, {2, g.rollBack}, {5, func() Step { return define("COMMIT").overRows() }},
		{1, func() Step { return write("RELEASE p%d", g.between(1, max(g.savepoints, 1))) }},
		{2, func() Step { return write("SET CONSTRAINTS ALL %s", g.oneOf("DEFERRED", "IMMEDIATE")).overRows() }},
	})
}

func (g *Generator) savepoint() Step {
	g.savepoints++
	return write("SAVEPOINT p%d", g.savepoints)
}

func (g *Generator) rollBack() Step {
	if g.savepoints == 0 || g.percent(20) {
		return define("%s", g.oneOf("ROLLBACK", "ROLLBACK", "COMMIT")).overRows()
	}
	if g.percent(25) {
		g.savepoints = g.between(1, g.savepoints)
	}
	return define("ROLLBACK TO p%d", g.savepoints)
}

// batch is a message of several statements, which outside a block are one transaction.
func (g *Generator) batch() Step {
	steps := []Step{g.write(), g.weighted([]option{{3, g.alterTable}, {1, g.createIndex}, {1, g.write}}), g.write()}
	batch := define("%s; %s; %s", steps[0].SQL, steps[1].SQL, steps[2].SQL)
	batch.AnyError, batch.Transient, batch.Orphans = true, true, true
	return batch
}
