package differential

import (
	"encoding/json"
	"fmt"
	"iter"
	"testing"

	"aurora-sql/conformance/differential/script"
	"aurora-sql/internal/base/tuning"
	"aurora-sql/internal/base/vfs"
)

// replay is one run of a script, on PostgreSQL and on a new server of ours.
type replay struct {
	t        *testing.T
	postgres connection
	subject  *subject
	settings string
	tally    *tally

	steps      []script.Step
	transcript []string        // what our server has been sent, for psql
	known      *script.Catalog // or nil, if it may have changed
	drifted    bool            // the two may have drawn different numbers of values from a sequence

	reader   connection // has the snapshot of the old reads
	oldReads []oldRead
}

const emptyDatabase = `DROP SCHEMA IF EXISTS public, s1, s2, s3 CASCADE; CREATE SCHEMA public`

// refreshViews goes in the order of creation, in which each view comes after those that it reads.
const refreshViews = `DO $$ DECLARE v regclass; BEGIN
  FOR v IN SELECT oid FROM pg_class WHERE oid >= 16384 AND relkind = 'm' ORDER BY oid LOOP EXECUTE 'REFRESH MATERIALIZED VIEW ' || v; END LOOP;
END $$`

func newReplay(t *testing.T, postgres connection, settings string, counts *tally) *replay {
	r := &replay{t: t, postgres: postgres, settings: settings, tally: counts, transcript: []string{settings}}
	r.resetPostgres()
	r.must(postgres, emptyDatabase)
	r.subject = startSubject(t, &vfs.Memory{}, startOfTrial, tuning.Options{})
	r.must(r.subject.connection, settings)
	return r
}

// resetPostgres makes PostgreSQL's session as good as new.
func (r *replay) resetPostgres() {
	for _, sql := range []string{"ROLLBACK", "DISCARD ALL", r.settings, "PREPARE catalog AS " + script.CatalogQuery} {
		r.must(r.postgres, sql)
	}
}

func (r *replay) must(c connection, sql string) result {
	r.t.Helper()
	o := c.exec(sql)
	if o.err != nil {
		r.t.Fatalf("%s: %v\n%s", sql, o.err, r.script())
	}
	return o.result
}

// play takes steps until one shows a fault, and then stops our server.
func (r *replay) play(steps iter.Seq[script.Step]) error {
	defer func() { r.subject.stop(r.t) }()
	defer r.dropSnapshot()
	for step := range steps {
		r.steps = append(r.steps, step)
		if fault := r.take(step); fault != nil {
			return fault
		}
	}
	return nil
}

func (r *replay) session() script.Session { return script.Session(r.postgres.TxStatus()) }

func (r *replay) catalog() *script.Catalog {
	if r.known == nil && r.session() != script.Aborted {
		r.known = &script.Catalog{}
		check(r.t, json.Unmarshal([]byte(r.must(r.postgres, "EXECUTE catalog").rows[0]), r.known))
	}
	return r.known
}

func (r *replay) take(step script.Step) error {
	if r.session() != script.Aborted {
		if err := r.alignSequences(); err != nil {
			return err
		}
	}
	if step.Refresh && r.session() == script.Idle {
		r.must(r.postgres, refreshViews)
	}
	switch step.Kind {
	case script.Audit:
		return r.audit()
	case script.Restart, script.Crash:
		r.restart(step.Kind == script.Crash)
	case script.Upkeep:
		if r.session() == script.Idle && r.reader.PgConn == nil {
			return r.send(step.SQL).err
		}
	case script.OldRead:
		r.postpone(step)
	case script.CatchUp:
		return r.catchUp()
	default:
		return r.both(step)
	}
	return nil
}

func (r *replay) send(sql string) outcome {
	r.transcript = append(r.transcript, sql)
	return r.subject.exec(sql)
}

func (r *replay) both(step script.Step) error {
	want := r.postgres.exec(step.SQL)
	if step.Kind == script.Define {
		r.known = nil
	}
	r.drifted = r.drifted || want.err != nil && step.Kind != script.Read
	if isRefusedOnlyThere(step, want) {
		r.send("SELECT 1 / 0") // so that a transaction fails here too
		return nil
	}
	r.transcript = append(r.transcript, step.SQL)
	return r.ask(r.subject.connection, step, want)
}

// ask holds a statement to PostgreSQL's outcome, and counts it.
func (r *replay) ask(c connection, step script.Step, want outcome) error {
	isRead := want.err == nil && (step.Kind == script.Read || step.Kind == script.OldRead)
	const indexScans = "SELECT sum(idx_scan) FROM pg_stat_user_indexes"
	var before outcome
	if isRead {
		before = c.exec(indexScans)
	}
	if fault := compareOutcomes(step, c.exec(step.SQL), want); fault != nil {
		return fault
	}
	if r.tally.statements++; want.err != nil {
		r.tally.failed++
	}
	if isRead {
		r.tally.reads++
		r.tally.withRows += min(len(want.rows), 1)
		if compare(c.exec(indexScans).result, before.result, true) != nil {
			r.tally.byIndex++
		}
	}
	return nil
}

// alignSequences follows a failed statement or a crash, after which a sequence may have any gap.
func (r *replay) alignSequences() error {
	if !r.drifted {
		return nil
	}
	r.drifted = false
	for _, name := range r.catalog().Sequences {
		state := "SELECT last_value || ', ' || is_called FROM " + name
		want := r.must(r.postgres, state)
		if compare(r.subject.exec(state).result, want, true) == nil {
			continue
		}
		if err := r.send(fmt.Sprintf("SELECT setval('%s', %s)", name, want.rows[0])).err; err != nil {
			return fmt.Errorf("a sequence cannot be set\n%w", err)
		}
	}
	return nil
}

func (r *replay) restart(crash bool) {
	r.dropSnapshot()
	disk, note := r.subject.disk, "-- The server restarts"
	if crash {
		disk, note = disk.Crash(nil), "-- The server crashes and restarts"
	}
	r.subject.stop(r.t)
	r.subject = startSubject(r.t, disk, startOfTrial, tuning.Options{})
	r.transcript = append(r.transcript, note)
	check(r.t, r.send(r.settings).err)
	r.resetPostgres()
	r.known, r.drifted = nil, r.drifted || crash
}
