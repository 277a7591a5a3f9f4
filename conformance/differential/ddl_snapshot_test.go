package differential

import (
	"fmt"

	"aurora-sql/conformance/differential/script"
)

// oldRead is a read that waits under a snapshot, with the answer that PostgreSQL gave at the time.
type oldRead struct {
	script.Step
	want outcome
}

// postpone has PostgreSQL answer at once, since an old snapshot there would block DDL, and see through TRUNCATE.
func (r *replay) postpone(step script.Step) {
	if r.session() != script.Idle {
		return // shrinking has removed a COMMIT
	}
	if r.reader.PgConn == nil {
		const begin = "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1; SAVEPOINT reading"
		r.reader = connectTo(r.t, r.subject.server)
		r.must(r.reader, r.settings+"; COMMIT; "+begin)
		r.transcript = append(r.transcript, "-- In a second session: "+begin)
	}
	r.oldReads = append(r.oldReads, oldRead{step, r.postgres.exec(step.SQL)})
}

func (r *replay) catchUp() error {
	defer r.dropSnapshot()
	for _, read := range r.oldReads {
		if isRefusedOnlyThere(read.Step, read.want) {
			continue
		}
		r.transcript = append(r.transcript, "-- In the second session: "+read.SQL)
		if fault := r.ask(r.reader, read.Step, read.want); fault != nil {
			return fmt.Errorf("under an old snapshot, %w", fault)
		}
		r.must(r.reader, "ROLLBACK TO reading")
	}
	return nil
}

func (r *replay) dropSnapshot() {
	if r.reader.PgConn != nil {
		r.reader.close()
	}
	r.reader, r.oldReads = connection{}, nil
}
