package database

import (
	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
)

// positionSinks says where the new sinks begin that do not begin with a stream's history.
func (c *commit) positionSinks(changed []*catalog.Relation, position int64) {
	for _, sink := range changed {
		if sink.Kind != catalog.Sink || !c.change.IsNew(sink) {
			continue
		}
		switch from := c.change.Catalog().ByID(sink.Connector.From); {
		case sink.Connector.SinceNow:
			sink.Query.Starts[from.ID] = position
		case from.HasContents():
			sink.Query.Starts[from.ID] = position + 1
		}
	}
}

// awaitConnectors waits for the commit to take effect in other systems. It stands whatever happens there, so a failure is a warning.
func (c *commit) awaitConnectors() {
	changed, dropped := c.change.Catalog().Since(c.change.Before())
	await := func(relations []*catalog.Relation, warning string) {
		for _, r := range relations {
			if !r.IsConnector() || !r.Connector.ReachesOut() {
				continue
			}
			if err := c.db.connectors.Await(c.ctx, r.ID); err != nil {
				c.change.Notice(sqlerr.New(sqlerr.Warning, warning, r.Kind, r.Name, err).
					WithDetail("The server keeps trying.").WithHint("%s", sqlerr.From(err).Hint))
			}
		}
	}
	for _, r := range dropped {
		if r.IsConnector() && r.Connector.ReachesOut() && r.Connector.Timeline != c.db.engine.Timeline() {
			c.change.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, `%s "%s" came from another server, so nothing of it has been removed from %s`, r.Kind, r.Name, r.Connector.Driver).
				WithHint("If that server is gone, remove what has %s in its name, such as a replication slot.", r.Connector.Identity))
		}
	}
	await(changed, `%s "%s" is not yet working: %w`)
	await(dropped, `%s "%s" has been dropped, but what it left in the other system has not: %w`)
}
