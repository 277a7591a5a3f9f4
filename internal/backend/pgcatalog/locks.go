package pgcatalog

import (
	"slices"
	"strconv"

	"aurora-sql/catalog"
	"aurora-sql/exec/lock"
	"aurora-sql/internal/value/datetime"
)

// lockTypes has what pg_locks and wait_event call each kind of lock.
var lockTypes = [...]string{lock.OnRelation: "relation", lock.OnRow: "tuple", lock.OnKey: "tuple", lock.OnAdvisory: "advisory"}

// WaitEvent is what pg_stat_activity shows of a session that waits for a lock.
func WaitEvent(tag lock.Tag) string {
	if tag.Kind() == lock.OnRow || tag.Kind() == lock.OnKey {
		return "transactionid" // it waits for the end of the transaction that has the row
	}
	return lockTypes[tag.Kind()]
}

func lockSources() map[string]source {
	advisory := func(field func(lock.AdvisoryKey) any) func(*Catalog, lock.Status) any {
		return func(_ *Catalog, s lock.Status) any {
			if s.Tag.Kind() != lock.OnAdvisory {
				return nil
			}
			return field(s.Tag.AdvisoryKey())
		}
	}
	return map[string]source{"pg_locks": list(distinctLocks, fields[lock.Status]{
		"locktype": func(_ *Catalog, s lock.Status) any { return lockTypes[s.Tag.Kind()] },
		"relation": func(_ *Catalog, s lock.Status) any {
			return when(catalog.OID(s.Tag.ID()), s.Tag.Kind() != lock.OnAdvisory)
		},
		"classid":            advisory(func(key lock.AdvisoryKey) any { return key.High }),
		"objid":              advisory(func(key lock.AdvisoryKey) any { return key.Low }),
		"objsubid":           advisory(func(key lock.AdvisoryKey) any { return key.Arguments }),
		"virtualtransaction": func(_ *Catalog, s lock.Status) any { return strconv.Itoa(int(s.PID)) + "/0" },
		"pid":                func(_ *Catalog, s lock.Status) any { return orNull(s.PID) },
		"mode":               func(_ *Catalog, s lock.Status) any { return s.Mode.String() },
		"granted":            func(_ *Catalog, s lock.Status) any { return s.WaitingSince.IsZero() },
		"waitstart": func(_ *Catalog, s lock.Status) any {
			return when(datetime.FromTime(s.WaitingSince), !s.WaitingSince.IsZero())
		},
	}.with(constants{"database": databaseOID, "fastpath": false}))}
}

// distinctLocks shows as one the modes that PostgreSQL does not tell apart.
func distinctLocks(c *Catalog) []lock.Status {
	type shown struct {
		lock.Status
		mode string
	}
	seen := map[shown]bool{}
	return slices.DeleteFunc(c.Session.Locks(), func(s lock.Status) bool {
		row := shown{lock.Status{Tag: s.Tag, PID: s.PID, WaitingSince: s.WaitingSince}, s.Mode.String()}
		isRepeat := seen[row]
		seen[row] = true
		return isRepeat
	})
}
