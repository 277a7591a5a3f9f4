package exec

// Timeline tells the server from the one whose backup it was restored from, and from all other copies.
func (e *Engine) Timeline() int64 { return e.log.Timeline() }

// Head is the position of the newest durable commit.
func (e *Engine) Head() int64 { return e.log.Head().Position }
