package mirror

import (
	"context"

	"github.com/jackc/pglogrepl"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/postgres/connect"
)

// lsn is a place in PostgreSQL's WAL. In JSON it is a number of bytes.
type lsn = pglogrepl.LSN

// slotState describes a server, and the source's slot there.
type slotState struct {
	System    string `json:"system"`
	Flushed   lsn    `json:"flushed"` // the end of the WAL
	Exists    bool   `json:"exists"`
	IsHere    bool   `json:"is_here"` // it belongs to the session's database
	IsLost    bool   `json:"is_lost"`
	User      int    `json:"user"` // the process that has it, or 0
	Confirmed lsn    `json:"confirmed"`
}

// releaseChecks is how often a slot that is in use is looked at again, 20 ms apart.
const releaseChecks = 250

// idleSlot describes the slot once nothing uses it. The process that served our last connection takes a moment to end.
func (s *session) idleSlot(ctx context.Context) (state slotState, err error) {
	for range releaseChecks {
		state, err = queryOne[slotState](ctx, s, `SELECT json_build_object('system', system_identifier::text,
			'flushed', pg_current_wal_flush_lsn() - '0/0', 'exists', slot_name IS NOT NULL, 'is_here', database = current_database(),
			'is_lost', wal_status = 'lost', 'user', active_pid, 'confirmed', confirmed_flush_lsn - '0/0')
			FROM pg_control_system() LEFT JOIN pg_replication_slots ON slot_name = `+connect.Literal(s.slot))
		if err != nil || state.User == 0 {
			return state, err
		}
		if err := s.exec(ctx, "SELECT pg_sleep(0.02)"); err != nil {
			return state, err
		}
	}
	return state, sqlerr.New(sqlerr.ObjectInUse, `replication slot "%s" is in use by PostgreSQL's process %d`, s.slot, state.User).
		WithHint("If that served a connection which has been lost, it ends within a minute. Otherwise a copy of this server is reading the slot.")
}

// checkContinuity makes sure that the slot will send all that has happened since a place, and nothing else.
func (s *session) checkContinuity(ctx context.Context, source string, saved place) error {
	state, err := s.idleSlot(ctx)
	gap := func(format string, args ...any) *sqlerr.Error {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, format, args...).WithHint("To copy all the tables afresh, run ALTER SOURCE %s REFRESH.", quote(source))
	}
	switch {
	case err != nil:
		return err
	case state.System != saved.System:
		return gap("the source has mirrored the PostgreSQL cluster %s, and this one is %s", saved.System, state.System)
	case !state.Exists:
		return gap(`replication slot "%s" no longer exists, so changes may have been lost`, s.slot)
	case !state.IsHere:
		return gap(`replication slot "%s" belongs to another database`, s.slot)
	case state.IsLost:
		return gap(`replication slot "%s" has been invalidated, so changes have been lost`, s.slot).
			WithDetail("PostgreSQL removes the WAL that a slot needs once it exceeds max_slot_wal_keep_size.")
	case state.Confirmed > saved.LSN:
		return gap(`replication slot "%s" is at %s, past the changes that the mirrors need from %s on`, s.slot, state.Confirmed, saved.LSN).
			WithDetail("Either this server has been restored from a backup, or something else has read the slot.")
	case state.Flushed < saved.LSN:
		return gap("PostgreSQL's WAL ends at %s, and the mirrors already have its changes up to %s", state.Flushed, saved.LSN).
			WithDetail("It may have been restored from a backup.")
	}
	return nil
}

// dropSlot drops the slot if there is one, and names the cluster.
func (s *session) dropSlot(ctx context.Context) (system string, err error) {
	state, err := s.idleSlot(ctx)
	if err == nil && state.Exists {
		err = s.exec(ctx, "SELECT pg_drop_replication_slot("+connect.Literal(s.slot)+")")
	}
	return state.System, err
}

func clean(ctx context.Context, spec *driver.Spec) error {
	s, err := open(ctx, spec, ordinary)
	if sqlerr.Is(err, sqlerr.InvalidCatalogName) { // they have gone with the database
		return nil
	} else if err != nil {
		return err
	}
	defer s.close()
	if _, err := s.dropSlot(ctx); err != nil || !s.publishes {
		return err
	}
	return s.exec(ctx, "DROP PUBLICATION IF EXISTS "+connect.Identifier(s.publication))
}
